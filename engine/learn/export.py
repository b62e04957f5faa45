"""From what a learner found to a whole rule file: header, inputs, goal, rules and tests."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import printable
from ..language.syntax import tree as s
from ..language.syntax.formatter import WIDTH, format_file
from ..language.syntax.words import fold
from ..rulebase import loads
from .features import Feature, Floats
from .intake import Examples
from .privacy import HANDFUL, disguised

_MOST_TESTS = 6


@dataclass(frozen=True)
class Draft:
    """What a learner found. Its rules conclude `examples.goal`, and name features as their inputs."""

    method: str
    """Completes "Learned by …"."""
    sections: Sequence[Sequence[s.Statement | str]]
    """Settings, rules and comments, with a blank line between sections."""
    terms: Mapping[str, Sequence[s.Term]] = field(default_factory=dict)
    """By the name of their feature."""
    certainties: Callable[[Sequence[Feature], int], Floats] | None = None
    """What the engine would make of some rows of features, as rows × classes. It spares a fit the planning."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """Comments to stand above inputs, by the name of their feature."""

    @cached_property
    def names(self) -> set[str]:
        """All that its rules read."""
        return {part.name for node in _expressions(self) for part in s.walk(node) if isinstance(part, s.Ref)}


class Wording(NamedTuple):
    """How an input is put to a person."""

    ask: str = ""
    unit: str = ""
    range: tuple[float, float] | None = None
    cost: float | None = None


@dataclass(frozen=True)
class Heading:
    """All in a rule file that is not learned."""

    command: str = ""
    """What makes the file again."""
    data: str = ""
    """The table's name and hash."""
    title: str = ""
    notes: Sequence[str] = ()
    wordings: Mapping[str, Wording] = field(default_factory=dict)
    """By folded column name."""


def export(draft: Draft, examples: Examples, heading: Heading, seed: int) -> str:
    """The text of the rule file. It declares only the inputs that its rules read."""
    features = [feature for feature in examples.features if feature.name in draft.names]
    inputs: list[s.Statement | str] = []
    for feature in features:
        inputs += filter(None, [draft.remarks.get(feature.name)])
        inputs.append(declare_input(feature, heading.wordings.get(fold(feature.name), Wording())))
        inputs += draft.terms.get(feature.name, ())
    goal = s.Declaration("goal", s.Ref(examples.goal), s.Type("choice", tuple(map(s.Word, examples.classes))))
    title = s.Title(heading.title or f"{examples.goal}, learned from {len(examples.labels)} rows")
    sections: list[Sequence[s.Statement | str]] = [[*_header(draft, examples, heading, seed), title], inputs, [goal]]
    sections += draft.sections
    tests = _typical_cases(_judge(draft, examples, features, sections), examples, features)
    return format_file([*sections, *([test] for test in tests)])


def _expressions(draft: Draft) -> Iterator[s.Expression]:
    for statement in (statement for section in draft.sections for statement in section):
        if isinstance(statement, s.Let):
            yield statement.formula
        for rule in statement.rules if isinstance(statement, s.FirstMatch) else [statement]:
            if isinstance(rule, s.Rule) and rule.premise is not None:
                yield rule.premise


def _header(draft: Draft, examples: Examples, heading: Heading, seed: int) -> list[str]:
    prose = [f"Learned by {draft.method} from {len(examples.labels)} rows.", *heading.notes]
    prose += [f"For privacy, {note}." for note in examples.withheld]
    lines = [line for paragraph in prose for line in textwrap.wrap(paragraph, WIDTH - 2)]
    lines += [f"data: {heading.data or 'sha256 ' + examples.digest()}", f"seed: {seed}", f"command: {heading.command}"]
    return list(map(printable, lines))


def declare_input(feature: Feature, wording: Wording) -> s.Declaration:
    """A number has a range only if the user gives one, so that no value is refused for lying beyond the data."""
    bounds = wording.range if feature.kind == "number" else None
    cost = None if wording.cost is None else s.Number(wording.cost)
    given = ("unit", wording.unit or feature.unit), ("ask", wording.ask), ("cost", cost)
    options = [s.Option(name, value) for name, value in given if value]
    if feature.open:
        options.insert(0, s.Option("open"))
    type_ = s.Type(feature.kind, tuple(map(s.Word, feature.values)), bounds)
    return s.Declaration("input", s.Ref(feature.name), type_, tuple(options))


def _typical(feature: Feature, rows: NDArray[np.intp]) -> s.Number | s.Word | None:
    if len(known := feature.take(rows).known) <= HANDFUL:
        return None
    if feature.kind == "number":
        low, middle, high = np.sort(known)[[(len(known) - 1) * quarter // 4 for quarter in (1, 2, 3)]].tolist()
        return s.Number(disguised(middle, feature.known, (high - low or float(feature.known.std())) / 8))
    return s.Word((feature.values or ("no", "yes"))[np.bincount(known.astype(np.intp)).argmax()])


def _judge(
    draft: Draft, examples: Examples, features: Sequence[Feature], sections: Sequence[Sequence[s.Statement | str]]
) -> Callable[[list[dict[str, Any]]], Sequence[object]]:
    """From some cases to the goal's value on each."""
    if (certainties := draft.certainties) is None:
        book = loads(format_file(sections))
        return lambda cases: [book.run(case).value(examples.goal) for case in cases]

    def values(cases: list[dict[str, Any]]) -> list[str]:
        rows = [replace(f, cells=np.array([_cell(f, case[f.name]) for case in cases])) for f in features]
        return [examples.classes[label] for label in certainties(rows, len(cases)).argmax(axis=1)]

    return values


def _cell(feature: Feature, answer: float | str | None) -> float:
    if isinstance(answer, str):
        return float((feature.values or ("no", "yes")).index(answer))
    return np.nan if answer is None else answer


def _is_a_record(case: Mapping[str, Any], features: Sequence[Feature]) -> bool:
    """Whether a made-up case happens to be that of a handful of rows."""
    alike = [np.isnan(f.cells) if case[f.name] is None else f.cells == _cell(f, case[f.name]) for f in features]
    return bool(features) and 0 < np.all(alike, axis=0).sum() <= HANDFUL


def _typical_cases(
    judge: Callable[[list[dict[str, Any]]], Sequence[object]], examples: Examples, features: Sequence[Feature]
) -> Iterator[s.Test]:
    """For the commonest classes, a case near the class's medians, and what the rules make of it today."""
    counts, goal = np.bincount(examples.labels), s.Ref(examples.goal)
    labels = [label for label in np.argsort(-counts, kind="stable")[:_MOST_TESTS] if counts[label] > HANDFUL]
    members = [np.flatnonzero(examples.labels == label) for label in labels]
    givens = [[s.Given(s.Ref(f.name), _typical(f, rows)) for f in features] for rows in members]
    cases = [
        {g.subject.name: g.value.value if isinstance(g.value, s.Number) else g.value and g.value.text for g in given}
        for given in givens
    ]
    for label, given, case, value in zip(labels, givens, cases, judge(cases), strict=True):
        if value == (name := examples.classes[label]) and not _is_a_record(case, features):
            yield s.Test(f"a typical case of {name}", tuple(given), (s.Expectation(goal, s.Word(name)),))
