"""From what a learner found to a whole rule file: header, inputs, goal, rules and tests."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import printable
from ..language.syntax import tree as s
from ..language.syntax.formatter import WIDTH, format_file
from ..language.syntax.words import fold
from ..language.types.whole_number import WholeNumber
from ..rulebase import loads
from .features import Feature, Floats, categories_of
from .intake import Examples
from .kinds import is_grade
from .privacy import HANDFUL, disguised, headcount, once_each
from .scores import class_certainties
from .writing import choice_goal

Sections: TypeAlias = Sequence[Sequence[s.Statement | str]]
_MOST_TESTS = 6
_TIE = "check: ignore not-exhaustive (only an exact tie leaves it with no value)"


@dataclass(frozen=True)
class Draft:
    """What a learner found. Its rules conclude `examples.goal`, and name features as their inputs."""

    method: str
    """Completes "Learned by …"."""
    sections: Sections
    """Settings, rules and comments, with a blank line between sections."""
    terms: Mapping[str, Sequence[s.Term]] = field(default_factory=dict)
    """By the name of their feature."""
    certainties: Callable[[Sequence[Feature], int], Floats] | None = None
    """What the engine would make of some rows of features, as rows × classes. It spares a fit the planning."""
    remarks: Mapping[str, str] = field(default_factory=dict)
    """Comments to stand above inputs, by the name of their feature."""
    exclusive: bool = False
    """Whether evidence for one class counts against the others."""

    @cached_property
    def names(self) -> set[str]:
        """All that its rules read."""
        return {part.name for node in _expressions(self) for part in s.walk(node) if isinstance(part, s.Ref)}


class Wording(NamedTuple):
    """How an input or a goal is put to a person."""

    ask: str = ""
    unit: str = ""
    range: tuple[float, float] | None = None
    cost: float | None = None
    label: str = ""
    help: str = ""
    whole: bool | None = None
    """Whether a number refuses fractions. If None, a grade does."""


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

    def wording(self, name: str) -> Wording:
        return self.wordings.get(fold(name), Wording())


def export(draft: Draft, examples: Examples, heading: Heading, seed: int) -> str:
    """The text of the rule file. It declares only the inputs that its rules read."""
    features = [_typed(f, heading.wording(f.name)) for f in examples.features if f.name in draft.names]
    inputs: list[s.Statement | str] = []
    for feature in features:
        inputs += filter(None, [draft.remarks.get(feature.name)])
        inputs.append(declare_input(feature, heading.wording(feature.name)))
        inputs += draft.terms.get(feature.name, ())
    exclusive = [s.Option("exclusive")] if draft.exclusive else []
    goal = choice_goal(examples.goal, examples.classes, *exclusive, *naming_options(heading.wording(examples.goal)))
    title = s.Title(heading.title or f"{examples.goal}, learned from {len(examples.labels)} rows")
    sections: list[Sequence[s.Statement | str]] = [[*_header(draft, examples, heading, seed), title], inputs]
    sections.append([_TIE, goal] if draft.exclusive else [goal])
    sections += draft.sections
    tests = _typical_cases(draft, examples, features, sections)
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


def _typed(feature: Feature, wording: Wording) -> Feature:
    whole = is_grade(feature) if wording.whole is None else wording.whole and feature.type.is_quantity
    return replace(feature, type=WholeNumber(unit=feature.type.unit)) if whole else feature


def naming_options(wording: Wording) -> list[s.Option]:
    """The part of a wording that suits a goal too."""
    return [s.Option(name, text) for name, text in (("label", wording.label), ("help", wording.help)) if text]


def declare_input(feature: Feature, wording: Wording) -> s.Declaration:
    """A number has a range only if the user gives one, so that no value is refused for lying beyond the data."""
    bounds = wording.range if feature.type.is_quantity else None
    cost = None if wording.cost is None else s.Number(wording.cost)
    given = {"unit": wording.unit or feature.type.unit, "label": wording.label, "cost": cost}
    given |= {"ask": wording.ask, "help": wording.help}
    options = [s.Option(name, value) for name, value in given.items() if value]
    if feature.type.open:
        options.insert(0, s.Option("open"))
    type_ = s.Type(feature.type.kind, tuple(map(s.Word, feature.type.values)), bounds)
    return s.Declaration("input", s.Ref(feature.name), type_, tuple(options))


def _typical(feature: Feature, rows: NDArray[np.intp], people: Floats) -> float:
    """A cell near the median of some rows, or their commonest."""
    if headcount(people[rows][~np.isnan(feature.cells[rows])]) <= HANDFUL:
        return np.nan
    known = feature.take(rows).known
    if not feature.type.is_quantity:
        return float(np.bincount(known.astype(np.intp)).argmax())
    low, middle, high = np.sort(known)[[(len(known) - 1) * quarter // 4 for quarter in (1, 2, 3)]].tolist()
    if feature.type.is_whole:  # there is no value between two grades to hide in
        return float(middle) if headcount(people[feature.cells == middle]) > HANDFUL else np.nan
    return disguised(middle, once_each(feature.cells, people), (high - low or float(feature.known.std())) / 8)


def _given(feature: Feature, cell: float) -> s.Given:
    if np.isnan(cell):
        return s.Given(s.Ref(feature.name), None)
    words = categories_of(feature.type)
    return s.Given(s.Ref(feature.name), s.Word(words[int(cell)]) if words else s.Number(float(cell)))


def _typical_cases(draft: Draft, examples: Examples, features: Sequence[Feature], rules: Sections) -> Iterator[s.Test]:
    """For the commonest classes, a case near the class's medians, if the rules give it that class."""
    certainties = draft.certainties or partial(class_certainties, loads(format_file(rules)))
    counts, people = np.bincount(examples.labels), examples.people
    for label in np.argsort(-counts, kind="stable")[:_MOST_TESTS]:
        rows, name = np.flatnonzero(examples.labels == label), examples.classes[label]
        case = [replace(feature, cells=np.array([_typical(feature, rows, people)])) for feature in features]
        alike = np.ones(len(examples.labels), bool)
        for feature, typical in zip(features, case, strict=True):
            alike &= np.isclose(feature.cells, typical.cells, rtol=0, atol=0, equal_nan=True)
        if headcount(people[rows]) <= HANDFUL or 0 < headcount(people[alike]) <= HANDFUL:
            continue
        if (found := certainties(case, 1)[0]).argmax() == label and found[label] > 0:
            given = tuple(_given(typical, typical.cells[0]) for typical in case)
            yield s.Test(f"a typical case of {name}", given, (s.Expectation(s.Ref(examples.goal), s.Word(name)),))
