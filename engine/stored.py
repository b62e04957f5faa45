"""Stored traces: recomputing one, with its own rules or with others."""

import os
from dataclasses import dataclass

from .errors import RuleError
from .explain.replay import differences, edits
from .explain.trace import Trace, checksum, record, restore_case, sources
from .explain.trace_files import read_trace
from .language.words import fold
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
    """Whether it fails with its own rules."""
    notes: tuple[str, ...] = ()
    """What differs under other rules without changing a conclusion."""

    def __repr__(self) -> str:
        return "\n".join(self.differences) or "no differences"


def _rerun(book: Rulebase, trace: Trace, own: Rulebase) -> tuple[Result, list[str]]:
    case, faults = restore_case(book.model, trace, own.model)
    return book.engine.evaluate(case), [f"an answer does not fit: {fault}" for fault in faults]


def replay(path: str | os.PathLike[str], rules: Rulebase | None = None) -> Replay:
    """Recompute a trace with the rules stored in it; and then, if it holds, with `rules`."""
    trace = read_trace(path)
    try:
        own = from_sources(sources(trace))
    except RuleError as error:
        first = error.diagnostics[0]
        fault = f"its rules do not load: {first.file}:{first.line}: {first.message}"
        return Replay(trace, None, None, (fault,), True)
    result, found = _rerun(own, trace, own)
    if trace["engine"] == VERSION or trace["checksum"] != checksum(trace):
        found += edits(trace, record(result))
    else:  # another release may take other steps to the same results
        step, goals = differences(trace, record(result))
        found += [step, *goals] if step and goals else goals
    if found or rules is None:
        return Replay(trace, result, own, tuple(found), bool(found))
    earlier = {fold(conclusion.goal): conclusion.verdict for conclusion in result.conclusions()}
    result, faults = _rerun(rules, trace, own)
    step, goals = differences(trace, record(result))
    goals = goals or [  # the same figure can come to mean something else: another unit, or a veto
        f"`{new.goal}` was {was}, and is now {new.verdict}"
        for new in result.conclusions()
        if fold(was := earlier.get(fold(new.goal), new.verdict)) != fold(new.verdict)
    ]
    steps = [step] if step else []
    if goals or faults:
        return Replay(trace, result, own, (*steps, *faults, *goals))
    return Replay(trace, result, own, notes=tuple(steps))
