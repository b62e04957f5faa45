"""Rules that can never fire: by their own premise, or because earlier rules of a decision list take every case."""

from collections.abc import Iterator, Sequence
from typing import assert_never

from ...inference.atoms import GroundAtom
from ...language.checking.clauses import WHEN
from ...language.model import Clause, DecisionList
from ...language.syntax import tree as s
from ...language.syntax.formatter import format_expression
from ...language.syntax.words import number_text
from ...phrases import listed
from .. import spans as sp
from .boxes import Box, Budget, Cover, OutOfBudget, Region
from .extents import is_numeral
from .findings import Finding, about, cite
from .regions import CERTAIN, Regions, flattened, free, intersection

_MOST_WEIGHED = 12
_STEPS_FOR_A_RULE = 6
_STEPS_FOR_ANY = 200_000


def _is_empty(regions: Regions, region: Region) -> bool:
    """An input that is unknown has no value to meet any other condition, and a whole number is no fraction."""

    def is_absurd(box: Box) -> bool:
        unknown = (regions.unknowns[axis] for axis in box if axis in regions.unknowns and box[axis][0][0] > 0)
        if any(not sp.whole(box[axis]) for axis in regions.whole.intersection(box)):
            return True
        return any(subject in box and box[subject] != regions.domains[subject] for subject in unknown)

    return not region or (bool(regions.unknowns or regions.whole) and all(map(is_absurd, region)))


def can_fire(regions: Regions, clause: Clause) -> bool:
    """False is proof."""
    return any(x.factor for x in clause.conclusions) and not _is_empty(regions, regions.premise(clause))


def _limits(regions: Regions, node: s.Expression) -> str:
    """Why one condition cannot hold, as far as the things that it names show that."""
    match node:
        case s.Hedged():
            return _limits(regions, node.operand)
        case s.Connective() | s.AtLeast():
            return ""
        case s.Ref() | s.Is():
            symbol = regions.model.symbols[(node if isinstance(node, s.Ref) else node.subject).name]
            denies = isinstance(node, s.Is) and node.negated != (
                symbol.type.is_condition and node.value == s.Word("no")
            )
            if symbol.role != "input" and not symbol.type.is_quantity and not denies:
                return ", since no rule can conclude it"
        case _ if isinstance(node, s.Formula | s.In | s.IsUnknown | s.Compare | s.Not):
            pass
        case _:
            assert_never(node)
    refs = [part for part in s.walk(node) if isinstance(part, s.Ref)]
    if len(refs) != 1 or not is_numeral(regions.model.symbols[refs[0].name]):
        return ""
    if not (spans := regions.extents.of(refs[0])) or spans == sp.EVERYTHING:
        return ""
    if len(spans) == 1:
        return f", since `{refs[0].name}` is from {sp.span_text(spans[0])}"
    values = [sp.end_text(span[0]) if sp.is_narrow(span) else sp.span_text(span) for span in spans]
    return f", since `{refs[0].name}` is {listed(values, 10, 'or')}"


def _reason(regions: Regions, clause: Clause) -> str:
    premise, binding, threshold = clause.premise, free(clause), regions.model.threshold
    if premise is None or not any(x.factor for x in clause.conclusions):
        return "its cf is 0"
    if threshold and not _is_empty(regions, regions.where(premise, binding, sp.FAINT)):
        return f"its premise never rises above the threshold of {number_text(threshold)}"
    parts = list(flattened(premise, "and"))
    each = {id(part): regions.where(part, binding, sp.FAINT) for part in parts}
    for part in reversed(parts.copy() if len(parts) <= _MOST_WEIGHED else []):
        others = [other for other in parts if other is not part]
        if (rest := intersection(each[id(other)] for other in others)) is not None and _is_empty(regions, rest):
            parts = others
    texts = [f"`{format_expression(part)}`" for part in parts]
    if len(parts) == 1:
        return f"{texts[0]} cannot hold{_limits(regions, parts[0])}"
    axes = {axis for part in parts for box in each[id(part)] for axis in box if isinstance(axis, GroundAtom)}
    graded = any(not regions.model.symbols[axis.name].type.is_quantity for axis in axes)
    return f"{listed(texts)} exclude each other{', unless an answer is given by degree' if graded else ''}"


def never_firing(regions: Regions) -> Iterator[Finding]:
    for clause in regions.model.clauses:
        if not can_fire(regions, clause):
            message = f"{clause.label} can never fire: {_reason(regions, clause)}"
            if clause.label == WHEN:
                goal = next(x for x in regions.model.symbols.values() if x.when == clause.conclusions[0].subject.name)
                message = f"`{goal.name}` can never apply: {_reason(regions, clause)}"
            yield about(clause, "never-fires", message, "correct it, or remove it")


class _Shadows:
    """The places where each rule of a decision list is certain, and so shuts out the rules below it."""

    def __init__(self, regions: Regions, rules: DecisionList) -> None:
        self.regions, self.rules = regions, rules
        owned = [(clause, box) for clause in rules.clauses for box in self._region(clause, CERTAIN)]
        owned.reverse()
        owned.sort(key=lambda pair: -len(pair[1]))  # the cover tries the last first: the widest, then the earliest
        self.owners = [clause for clause, _ in owned]
        self.places: dict[Clause, list[int]] = {clause: [] for clause in rules.clauses}
        for index, clause in enumerate(self.owners):
            self.places[clause].append(index)
        # A list that skips unknown reaches a rule whenever an input that the rule does not read is unknown.
        usual = (lambda _: None) if rules.skipping_unknown else regions.usual
        self.cover = Cover([box for _, box in owned], regions.domains, usual)

    def _region(self, clause: Clause, level: float) -> Region:
        """Variables that the list concludes about are the same in all its rules. Any other is a rule's own."""
        own = {name: f"?{name} of {clause.label}" for name in clause.variables if name not in self.rules.subjects}
        return self.regions.premise(clause, level, {**free(clause), **own} if own else None)

    def hiding(self, clause: Clause, among: int, budget: Budget) -> Sequence[Clause]:
        """Rules that between them take every case of another, if there are such."""
        used: set[int] = set()
        for box in self._region(clause, 0.0):
            if self.rules.skipping_unknown:  # what holds over an input's whole range holds while it is unknown too
                box = {axis: spans for axis, spans in box.items() if spans != self.regions.domains[axis]}
            if (whole := self.cover.enclosing(box, among)) is not None:
                used.add(whole)
            elif self.rules.skipping_unknown and not all(isinstance(axis, GroundAtom) for axis in box):
                return ()  # a score may be known to lie in this box, and not in which part of it
            elif self.cover.escape(box, among, budget, used) is not None:
                return ()
        return sorted({self.owners[index] for index in used}, key=lambda clause: clause.written.at)


def hidden(regions: Regions) -> Iterator[Finding]:
    waiting = sum(len(rules.clauses) for rules in regions.model.lists)
    budget = Budget(_STEPS_FOR_ANY // (1 + waiting // 2000) + _STEPS_FOR_A_RULE * waiting)
    for rules in regions.model.lists:
        shadows, among, undecided = _Shadows(regions, rules), 0, []
        for clause in rules.clauses:
            try:
                with budget.share(waiting, least=60) as share:
                    hiders = shadows.hiding(clause, among, share) if among and can_fire(regions, clause) else ()
            except OutOfBudget:
                hiders = ()
                undecided.append(clause)
            waiting -= 1
            if hiders:
                names = listed([cite(hider, clause) for hider in hiders], 4)
                takes = "takes" if len(hiders) == 1 else "between them take"
                message = f"{clause.label} can never fire: {names} {takes} all its cases first"
                advice = "move it up, or remove it" if clause.premise else "remove it"
                yield about(clause, "hidden-rule", message, advice)
                continue
            for index in shadows.places[clause]:
                among |= 1 << index
        if undecided:
            others = f", or {len(undecided) - 1:,} more rules of its list," if len(undecided) > 1 else ""
            message = f"the search stopped before it showed whether {undecided[0].label}{others} can ever be reached"
            yield about(undecided[0], "hidden-rule", message, sure=False)
