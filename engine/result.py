"""What users get for one case. Explanations are imported and worked out only when they are asked for."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any

from .errors import Source
from .inference.cases.reading import read_case
from .inference.engine import Engine
from .inference.evaluation import Evaluation
from .language.checking.checker import check
from .language.syntax.files import parse_file

if TYPE_CHECKING:
    from .explain.conclusions import GoalResult, WhatIf
    from .explain.flips.search import Flips
    from .explain.lines import Explanation
    from .explain.reasons.answers import Finding
    from .explain.reasons.missing import Missing
    from .explain.reasons.overview import Overview
    from .explain.traces.about import About
    from .explain.why_not import WhyNot


class Result(Evaluation):
    """The conclusions of one case: `certainty`, `range`, `value` and `settled`, and the reasons for them."""

    __slots__ = ()

    def __repr__(self) -> str:
        from .explain.explainer import Explainer
        from .explain.lines import one_line
        from .explain.reasons.alerts import alerts

        results, advice = self.conclusions(), self.advice()
        lines = [f"{alert.heading}: {alert.text}" for alert in alerts(Explainer(self), results, advice)]
        lines += [f"Advice: {given}" for given in advice if not given.urgent]
        lines += [f"{result.goal}: {result}" for result in results]
        if self.unrecognised:
            lines.append(f"not named in the rules: {', '.join(self.unrecognised)}")
        return "\n".join(map(one_line, lines))

    def __reduce__(self) -> tuple[Any, ...]:
        """A result is pickled as its rules' text and its answers."""
        from .explain.traces.cases import record_case

        return _unpickle, (self.engine.model.texts, record_case(self.engine.model, self.case), self.defaults)

    def conclusions(self) -> list[GoalResult]:
        """Each goal that may apply, with its value, its range, and the unknown inputs that could change it."""
        from .explain.conclusions import conclusions
        from .explain.explainer import Explainer

        return conclusions(Explainer(self))

    def as_json(self, sensitivity: float = 0, findings: bool = False) -> dict[str, Any]:
        """The advice and conclusions, for `json.dump`. The `sensitivity` narrows each choice's `ranked` values.

        With `findings`, it also has each goal's findings and what to find out next, which take many runs of the case.
        """
        return _document()(self, sensitivity, findings)

    def overview(self) -> Overview:
        """What every view shows before the proof: alerts, advice, conclusions with their reasons, and what is next."""
        from .explain.reasons.gathering import overview

        return overview(self)

    def summary(self) -> str:
        """The overview as a few plain sentences."""
        from .explain.reasons.summary import summary

        return summary(self.overview())

    def findings(self, statement: str, against: str | None = None) -> list[Finding]:
        """The answers that made a statement's certainty, or its lead over another, with the largest effect first."""
        from .explain.reasons.findings import findings

        return findings(self, statement, against)

    def missing(self, goal: str) -> list[Missing]:
        """The unknown inputs that could move a goal: the decisive ones first, then by swing for their cost."""
        from .explain.reasons.missing import missing

        return missing(self, goal)

    def why(self, statement: str, rather_than: str) -> Explanation:
        """Why one statement, or one value of a choice, and not another."""
        from .explain.reasons.contrast import contrast

        return contrast(self, statement, rather_than)

    def how(self, statement: str | None = None, depth: int | None = None) -> Explanation:
        """The proof tree of a statement, or of all advice and goals. With `depth`, deeper statements are folded."""
        from .explain.explainer import Explainer
        from .explain.lines import Explanation
        from .explain.proof import Proof

        holder, step = (self, None) if statement is None else self.locate(statement)
        explainer = Explainer(holder)
        return Explanation(Proof(explainer, depth).trees([step] if step else explainer.reported()))

    def why_not(self, statement: str) -> WhyNot:
        """Each rule that could have concluded a statement, with what blocked it and by how much."""
        from .explain.explainer import Explainer
        from .explain.why_not import why_not

        holder, step = self.locate(statement)
        return why_not(Explainer(holder), step)

    def what_if(self, answers: Mapping[str, Any] | None = None, /, **more: Any) -> WhatIf:
        """The conclusions before and after changing some answers. This result stays as it is."""
        from .explain.what_if import compare

        case = read_case(self.engine.model, {**(answers or {}), **more}, self.case)
        return compare(self, self.engine.evaluate(case, self.defaults))

    def flip(self, goal: str | None = None) -> Flips:
        """The smallest changes of one answer, else two, that change a goal's leading conclusion."""
        from .explain.flips.search import flip

        return flip(self, goal)

    def plot(self, name: str, width: int = 72) -> str:
        """A number's terms drawn in text, with its value marked."""
        from .explain.explainer import Explainer
        from .explain.plots import plot, plot_text

        holder, step = self.locate(name)
        return plot_text(plot(Explainer(holder), step), width)

    def save(self, path: str | os.PathLike[str], never_over: Iterable[str] = (), about: About | None = None) -> None:
        """Write the trace to a file, atomically, and never over a rule file."""
        from .explain.traces.document import save_trace

        save_trace(self, path, never_over, about)

    def trace(self, about: About | None = None) -> dict[str, Any]:
        """The rules, the answers and every step, for `json.dump`. `about` names a patient, clinician or site."""
        from .explain.traces.document import record

        return record(self, about)

    def html(self, about: About | None = None) -> str:
        """A report for a reviewer, as one self-contained page."""
        from .explain.reports.html import page
        from .explain.reports.report import report
        from .explain.traces.about import stamped

        return page(report(self, stamped(about)))

    def markdown(self, about: About | None = None) -> str:
        """The same report, as Markdown."""
        from .explain.reports.markdown import document
        from .explain.reports.report import report
        from .explain.traces.about import stamped

        return document(report(self, stamped(about)))


@cache
def _document() -> Callable[[Evaluation, float, bool], dict[str, Any]]:
    """An import statement in `as_json` would cost a service more than running a small case does."""
    from .explain.reasons.document import document

    return document


@lru_cache(4)
def engine_of(texts: tuple[tuple[str, str], ...]) -> Engine[Result]:
    """For a `Model.texts` that was sent to this process. It is loaded once, however often it comes."""
    return Engine(check([parse_file(Source(*text)) for text in texts]), Result)


def _unpickle(texts: tuple[tuple[str, str], ...], recorded: dict[str, Any], defaults: bool) -> Result:
    from .explain.traces.cases import restore_case

    engine = engine_of(texts)
    case = restore_case(engine.model, recorded, engine.model)[0]
    return engine.run_case(case) if defaults else engine.evaluate(case, defaults)
