"""What users get for one case. Explanations are imported and worked out only when they are asked for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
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
    from .explain.why_not import WhyNot


class Result(Evaluation):
    """The conclusions of one case: `certainty`, `range`, `value` and `settled`, and the reasons for them."""

    __slots__ = ()

    def __repr__(self) -> str:
        lines = [f"{conclusion.goal}: {conclusion}" for conclusion in self.conclusions()]
        if self.unrecognised:
            lines.append(f"not named in the rules: {', '.join(self.unrecognised)}")
        return "\n".join(lines)

    def __reduce__(self) -> tuple[Any, ...]:
        """A result is pickled as its rules' text and its answers."""
        from .explain.traces.document import record_case

        return _unpickle, (self.engine.model.texts, record_case(self.engine.model, self.case), self.defaults)

    def conclusions(self) -> list[GoalResult]:
        """Each goal with its value, its range, and the unknown inputs that could change it."""
        from .explain.conclusions import conclusions
        from .explain.explainer import Explainer

        return conclusions(Explainer(self))

    def as_json(self, sensitivity: float = 0) -> dict[str, Any]:
        """The conclusions as a document for `json.dump`. The `sensitivity` narrows each choice's `ranked` values."""
        goals = {conclusion.goal: conclusion.as_json() for conclusion in self.conclusions()}
        for name, goal in goals.items():
            if "values" in goal:
                goal["ranked"] = [value for value, _ in self.ranked(name, sensitivity)]
        return {"goals": goals, "unrecognised": self.unrecognised}

    def how(self, statement: str | None = None, depth: int | None = None) -> Explanation:
        """The proof tree of a statement, or of every goal. With `depth`, deeper statements are folded."""
        from .explain.explainer import Explainer
        from .explain.lines import Explanation
        from .explain.proof import Proof

        holder, step = (self, None) if statement is None else self.locate(statement)
        return Explanation(Proof(Explainer(holder), depth).trees([step] if step else self.plan.goals.values()))

    def why_not(self, statement: str) -> WhyNot:
        """Each rule that could have concluded a statement, with what blocked it and by how much."""
        from .explain.explainer import Explainer
        from .explain.why_not import why_not

        holder, step = self.locate(statement)
        return why_not(Explainer(holder), step)

    def what_if(self, answers: Mapping[str, Any] | None = None, /, **more: Any) -> WhatIf:
        """The conclusions before and after changing some answers. This result stays as it is."""
        from .explain.conclusions import compare

        case = read_case(self.engine.model, {**(answers or {}), **more}, self.case)
        other = self.engine.evaluate(case, self.defaults)
        return compare(self.conclusions(), other.conclusions(), other)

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

    def save(self, path: str | os.PathLike[str], never_over: Iterable[str] = ()) -> None:
        """Write the trace to a file, atomically, and never over a rule file."""
        from .explain.traces.document import refuse_rule_file, trace_text
        from .saving import save_text

        refuse_rule_file(path, self.engine.model.sources)
        save_text(path, trace_text(self.trace()), [*never_over, *(source.file for source in self.engine.model.sources)])

    def trace(self) -> dict[str, Any]:
        """The rules, the answers and every step, as a document for `json.dump`."""
        from .explain.traces.document import record

        return record(self)

    def html(self) -> str:
        """A report for a reviewer, as one self-contained page."""
        from .explain.reports.html import page
        from .explain.reports.report import report

        return page(report(self))

    def markdown(self) -> str:
        """The same report, as Markdown."""
        from .explain.reports.markdown import document
        from .explain.reports.report import report

        return document(report(self))


@lru_cache(4)
def engine_of(texts: tuple[tuple[str, str], ...]) -> Engine[Result]:
    """For a `Model.texts` that was sent to this process. It is loaded once, however often it comes."""
    return Engine(check([parse_file(Source(*text)) for text in texts]), Result)


def _unpickle(texts: tuple[tuple[str, str], ...], recorded: dict[str, Any], defaults: bool) -> Result:
    from .explain.traces.document import restore_case

    engine = engine_of(texts)
    case = restore_case(engine.model, recorded, engine.model)[0]
    return engine.run_case(case) if defaults else engine.evaluate(case, defaults)
