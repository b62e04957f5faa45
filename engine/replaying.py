"""Stored traces: recomputing one, with its own rules or with others."""

import os
from dataclasses import dataclass, replace

from .errors import RuleError
from .explain.reports import html, markdown
from .explain.reports.blocks import Report, Section
from .explain.reports.report import report
from .explain.traces import releases
from .explain.traces.about import About, for_report
from .explain.traces.cases import Trace, restore_case
from .explain.traces.comparing import changed_conclusions, differences, edits
from .explain.traces.document import TraceError, checksum, record, sources
from .explain.traces.files import read_trace
from .language.syntax.words import fold
from .result import Result
from .rulebase import Rulebase, from_sources
from .version import VERSION


@dataclass(frozen=True, repr=False)
class Replay:
    trace: Trace
    """The document, as stored."""
    result: Result | None
    """What its answers give now. None if the rules in it do not load."""
    rules: Rulebase | None
    """The rulebase stored in it."""
    differences: tuple[str, ...] = ()
    """The first step that differs, then each goal that does. Empty if the trace holds."""
    edited: bool = False
    """Whether it is not as a release wrote it."""
    notes: tuple[str, ...] = ()
    """What else differs, and changes no conclusion."""
    release: str | None = None
    """The release that wrote it, if it is intact and this release works it out otherwise."""

    def __repr__(self) -> str:
        return "\n".join(self.differences) or "no differences"

    def beside_record(self) -> tuple[Section, Section]:
        """What was recorded, beside what `result` is: the goals and the steps that differ, and then all the steps."""
        return releases.sections(self.trace, self.result)

    def _report(self, about: About | None) -> Report:
        if self.edited:
            raise TraceError(f"the trace was changed after it was saved: {self.differences[0]}")
        notes = for_report(self.trace.get("about", {}), about)
        if self.result:
            own = report(self.result, notes)
        else:
            own = Report(self.trace["rules"]["files"][-1]["name"], list(notes.items()), [], None, [], "")
        if self.trace["engine"] != VERSION:
            own = replace(own, provenance=f"{own.provenance} Hedgerow {self.trace['engine']} wrote the trace.")
        if self.release is None:
            return own
        first, last = self.beside_record()
        return replace(own, opening=[first, *own.opening], details=[*own.details, last])

    def html(self, about: About | None = None) -> str:
        """The report. Where another release recorded something else, it shows both."""
        return html.page(self._report(about))

    def markdown(self, about: About | None = None) -> str:
        return markdown.document(self._report(about))


def _rerun(book: Rulebase, trace: Trace, own: Rulebase) -> tuple[Result, list[str]]:
    case, faults = restore_case(book.model, trace, own.model)
    result = book.engine.evaluate(case, defaults=trace.get("finished", True))
    return result, [f"an answer does not fit: {fault}" for fault in faults]


def _with_own_rules(trace: Trace) -> Replay:
    is_another = trace["engine"] != VERSION and trace["checksum"] == checksum(trace)
    release = trace["engine"] if is_another else None
    try:
        own = from_sources(sources(trace))
    except RuleError as error:
        first = error.diagnostics[0]
        fault = f"its rules do not load: {first.file}:{first.line}: {first.message}"
        return Replay(trace, None, None, (fault,), edited=not is_another, release=release)
    result, found = _rerun(own, trace, own)
    fresh = record(result, prunes=trace["version"] >= 3)
    if not is_another:
        found += edits(trace, fresh)
        return Replay(trace, result, own, tuple(found), edited=bool(found))
    pairs = releases.pair_steps(trace, fresh)
    found += [releases.describe(trace, pair) for pair in pairs if pair.differs][:1]
    found += changed_conclusions(trace, fresh)
    notes = [releases.describe(trace, pair) for pair in pairs if pair.fresh is None][:1]
    return Replay(trace, result, own, tuple(found), notes=tuple(notes), release=release if found or notes else None)


def replay(path: str | os.PathLike[str], rules: Rulebase | None = None) -> Replay:
    """Recompute a trace with the rules stored in it; and then, unless it was edited, with `rules`."""
    own = _with_own_rules(trace := read_trace(path))
    if rules is None or own.edited or own.result is None or own.rules is None:
        return own
    earlier = {fold(conclusion.goal): conclusion.verdict for conclusion in own.result.conclusions()}
    result, faults = _rerun(rules, trace, own.rules)
    step, goals = differences(trace, record(result, prunes=False))
    goals = goals or [  # the same figure can come to mean something else: another unit, or a veto
        f"`{new.goal}` was {was}, and is now {new.verdict}"
        for new in ([] if own.differences else result.conclusions())
        if fold(was := earlier.get(fold(new.goal), new.verdict)) != fold(new.verdict)
    ]
    steps = [step] if step else []
    if goals or faults:
        return Replay(trace, result, own.rules, (*steps, *faults, *goals), release=own.release)
    return Replay(trace, result, own.rules, notes=tuple(steps), release=own.release)
