"""The rows of a table whose conclusions an edit changed, and what is responsible for each."""

from collections.abc import Collection, Container, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple, assert_never

import numpy as np
from numpy.typing import NDArray

from ...calculus.program.primitives import TOLERANCE
from ...errors import InputError
from ...explain.figures import number
from ...inference.advice import Recommendation
from ...inference.atoms import GroundAtom, find_subject
from ...inference.columns.cells import Coded
from ...inference.columns.result_names import advice_names
from ...inference.planning import steps as st
from ...inference.planning.plan import Plan
from ...inference.planning.steps import Step, descend
from ...language.model import Clause, Symbol
from ...language.syntax.formatter import format_conclusion
from ...language.syntax.words import fold, quote
from ...result import Result
from ...rulebase import Rulebase
from ...tables.batches import Batch
from ...tables.files import TableFile
from ...tables.names import input_columns
from ...tables.scoring import Scorer
from ..testing.case_tables import outcome_columns
from .edits import Edits, Key

_MOST_CAUSES = 6


class Effect(NamedTuple):
    goal: str
    before: str
    after: str
    causes: Sequence[str]


def _differ(old: NDArray[Any], new: NDArray[Any]) -> NDArray[np.bool_]:
    if old.dtype == object or new.dtype == object:
        return np.asarray(old != new)
    return np.asarray(~np.isclose(old, new, rtol=TOLERANCE, atol=TOLERANCE, equal_nan=True))


def _same(old: Sequence[float], new: Sequence[float]) -> bool:
    """The same rules in another order may round differently."""
    pairs = zip(old, new, strict=True)
    return all(a == b or (a != a and b != b) or abs(a - b) <= TOLERANCE * (1 + abs(b)) for a, b in pairs)


def _concludes(results: Mapping[str, NDArray[Any]], goal: str, symbol: Symbol) -> NDArray[np.bool_]:
    """The rows for which a goal is anything but a settled 0, or settled with no value."""
    values = results[goal]
    known = values == values
    given = known if symbol.type.is_quantity else known & values.astype(bool)
    return np.asarray(given | ~results[f"{goal}_settled"])


class _GoalOutcome(NamedTuple):
    """What one rulebase concludes of a goal. The certainty of a yes/no is its `value`."""

    value: str | float | None
    certainty: float
    tie: bool
    settled: bool
    applies: bool | None
    is_concluded: bool
    """Whether it is anything but a 0, or has a value."""

    @classmethod
    def of(cls, result: Result, atom: GroundAtom) -> "_GoalOutcome":
        value = result.value(goal := str(atom))
        certainty = 1.0 if result.plan.model.symbols[atom.name].type.is_condition else result.certainty(goal)
        tie = isinstance(value, str) and bool(result.values[result.plan.ties[atom]])
        is_concluded = value is not None and (result.plan.model.symbols[atom.name].type.is_quantity or bool(value))
        return cls(value, certainty, tie, result.settled(goal), result.applies(goal), is_concluded)

    def figures(self) -> tuple[float, float]:
        return self.value if isinstance(self.value, float) else 0.0, self.certainty

    def exact_part(self) -> object:
        """What has no tolerance. Any support differs from none, however faint it is."""
        value = fold(self.value) if isinstance(self.value, str) else self.value and np.sign(self.value)
        return value, self.tie, self.settled, self.applies

    def text(self, digits: int) -> str:
        if self.applies is False:
            return "does not apply"
        certainty = number(self.certainty, digits=digits)
        if isinstance(self.value, str):
            text = f"{self.value} ({certainty}){', in a tie' if self.tie else ''}"
        else:
            text = "no value" if self.value is None else number(self.value, digits=digits)
            text += "" if self.certainty == (0 if self.value is None else 1) else f" (certainty {certainty})"
        return text if self.settled else f"{text}, not settled"


class _Influence(NamedTuple):
    """One way in which an item bears on a goal."""

    key: Key
    words: str
    holds_back: bool = False


def _digits(old: Sequence[float], new: Sequence[float]) -> int:
    """As many as show every figure that changed to have done so."""
    changed = [(a, b) for a, b in zip(old, new, strict=True) if not _same([a], [b])]
    return next((n for n in (4, *range(6, 15)) if all(f"{a:.{n}g}" != f"{b:.{n}g}" for a, b in changed)), 15)


def _own(by_input: Mapping[str, Any], book: Rulebase, other: Rulebase) -> dict[str, Any]:
    """Without the keys that name an input of the other rulebase only. One that neither has is left to be refused."""

    def has(book: Rulebase, key: str) -> bool:
        return (found := find_subject(book.model, key)) is not None and found[0].role == "input"

    return {key: value for key, value in by_input.items() if has(book, key) or not has(other, key)}


class _Side:
    """One of the two rulebases."""

    def __init__(
        self, book: Rulebase, keys: Mapping[Clause, Key], mapping: Mapping[str, str], given: Mapping[str, Any] | None
    ) -> None:
        self.book, self._keys, self.mapping, self.given = book, keys, mapping, given
        self.notes: dict[str, None] = {}
        self._uses: dict[tuple[Plan, GroundAtom], dict[_Influence, list[Step]]] = {}

    def columns(self, table: TableFile) -> set[int]:
        """The positions of the columns that are about this rulebase."""
        model = self.book.model
        return {*input_columns(model, table.names, self.mapping).values(), *outcome_columns(model, table.names)}

    def score(self, table: TableFile, batch: Batch, read: Collection[int]) -> tuple[Scorer, dict[str, NDArray[Any]]]:
        scorer = Scorer(self.book, replace(table, batches=iter([batch])), self.mapping, self.given, read=read)
        parts = [scored.results for scored in scorer.score(False, None)]
        self.notes |= dict.fromkeys(scorer.notes())

        def plain(cells: Any) -> Any:
            if isinstance(cells, Coded):
                return cells._replace(labels=[fold(x) if isinstance(x, str) else x for x in cells.labels]).decode()
            return cells

        return scorer, {fold(name): np.concatenate([plain(part[name]) for part in parts]) for name in parts[0]}

    def _use(self, step: Step) -> _Influence | None:
        match step:
            case st.Unmatched():
                return _Influence(self._keys[step.clause], "holds back later rules by", holds_back=True)
            case st.Hedge():
                return _Influence(("hedge", step.name), "gives")
            case st.Firing():
                claim = format_conclusion(replace(step.conclusion, cf=None), step.context.binding)
                return _Influence(self._keys[step.clause], f"for `{claim}`")
            case st.Membership():
                return _Influence(("term", fold(step.atom.name), fold(step.atom.value or "")), f"gives `{step.atom}`")
            case st.Input() | st.Let() | st.Belief() | st.Choice() | st.NumberGoal():
                return _Influence(("name", fold(step.atom.name)), f"gives `{step.atom}`")
            case st.Not() | st.And() | st.Or() | st.Xor() | st.In() | st.AtLeast() | st.Bindings() | st.Earlier():
                return None
            case _ if isinstance(
                step, st.Predicate | st.Constant | st.Formula | st.Count | st.Positive | st.Aggregation | st.Member
            ):
                return None
            case _:
                assert_never(step)

    def uses_below(self, result: Result, goal: GroundAtom | None) -> dict[_Influence, list[Step]]:
        if goal is None:
            return {}
        if (steps := self._uses.get((result.plan, goal))) is None:
            steps = self._uses[result.plan, goal] = {}
            for step in descend([result.plan.steps[goal]]):
                if use := self._use(step):
                    steps.setdefault(use, []).append(step)
        return steps


def _figures(result: Result, steps: Sequence[Step]) -> tuple[float, ...]:
    """A degree or value, the high end of a degree, and what a firing rule's formula gave. Nothing reads as 0."""
    values, readings = result.values, []
    for step in steps:
        value, low, high = (values[slot] for slot in step.lanes[:3])
        formula = step.formula if isinstance(step, st.Firing) and value > 0 else None
        given = values[formula.lanes[0]] if formula else 0.0
        readings.append((1 - value, 1 - low, 0.0) if isinstance(step, st.Unmatched) else (value, high, given))
    return max(readings, default=(0.0, 0.0, 0.0))


def _move(old: Sequence[float], new: Sequence[float]) -> str:
    """How the first of the `_figures` that changed did so, if any did."""
    for words, a, b in zip(("", "at most ", "gives "), old, new, strict=True):
        if not _same([a], [b]):
            return words + " → ".join(number(x, digits=_digits([a], [b])) for x in (a, b))
    return ""


class Effects:
    """Iterate over `changed_rows` first; the counts are whole when it ends."""

    def __init__(
        self,
        old: Rulebase,
        new: Rulebase,
        edits: Edits,
        mapping: Mapping[str, str],
        given: Mapping[str, Any] | None = None,
    ) -> None:
        self.edits = edits
        old_keys = {clause: edits.renamed.get(key, key) for clause, key in edits.old.keys.items()}
        self.sides = (
            _Side(old, old_keys, _own(mapping, old, new), given and _own(given, old, new)),
            _Side(new, edits.new.keys, _own(mapping, new, old), given and _own(given, new, old)),
        )
        self.rows = self.changed = 0
        self.unfit: list[int] = []
        """The rows that neither rulebase can read."""

    def changed_rows(self, table: TableFile, most: int | None) -> Iterator[tuple[int, list[Effect]]]:
        """Rows count from 1. Those past the `most` are only counted."""
        read = self.sides[0].columns(table) | self.sides[1].columns(table)
        for batch in table.batches:
            (first, old), (second, new) = (side.score(table, batch, read) for side in self.sides)
            faulty = [results.pop("error").astype(bool) for results in (old, new)]
            changed = faulty[0] != faulty[1]
            # Where lists make a goal's subjects one column, only a row's own results show how sure each is.
            by_row = first.has_lists or second.has_lists
            alone = {} if by_row else self._mark_changes(changed, (first, second), (old, new))
            changed &= ~(faulty[0] & faulty[1])
            self.unfit += (np.flatnonzero(faulty[0] & faulty[1]) + self.rows + 1).tolist()
            for index in np.flatnonzero(~(faulty[0] & faulty[1]) if by_row else changed).tolist():
                is_listed = most is None or self.changed < most
                quiet = {name for name, concludes in alone.items() if not concludes[index]}
                effects = list(self._effects(first, second, batch, index, quiet)) if by_row or is_listed else []
                if effects or not by_row:
                    self.changed += 1
                    yield from [(self.rows + index + 1, effects)] if is_listed else []
            self.rows += len(batch)

    def _mark_changes(
        self, changed: NDArray[np.bool_], scorers: Sequence[Scorer], results: Sequence[Mapping[str, NDArray[Any]]]
    ) -> dict[str, NDArray[np.bool_]]:
        """Mark the rows whose columns differ. For each goal that only one rulebase has, give where it concludes."""
        old, new = results
        for name in old.keys() & new.keys():
            changed |= _differ(old[name], new[name])
        goals = [{fold(str(goal)): goal for goal in scorer.plan.goals} for scorer in scorers]
        for name, goal in goals[0].items():  # any support differs from none, however faint it is
            is_belief = isinstance(scorers[0].plan.goals[goal], st.Belief)
            if is_belief and name in goals[1] and new[name].dtype != object:
                changed |= _differ(np.sign(old[name]), np.sign(new[name]))
        alone = {}
        for scorer, columns, others, own, other in zip(
            scorers, results, results[::-1], goals, goals[::-1], strict=True
        ):
            for name in own.keys() - other:
                alone[name] = _concludes(columns, name, scorer.book.model.symbols[own[name].name])
                changed |= alone[name]
            for name in (name for name in own.keys() & other if f"{name}_applies" in columns.keys() - others):
                changed |= np.not_equal(columns[f"{name}_applies"], True)
            if (advice := fold(advice_names(scorer.book.model)[0])) in columns.keys() - others:
                changed |= columns[advice].astype(bool)
        return alone

    def notes(self) -> Iterator[str]:
        """The inputs that were taken by default, and the names that no rule knows."""
        old, new = (side.notes for side in self.sides)
        yield from (line if line in new else f"in the old rulebase, {line}" for line in old)
        yield from (f"in the new rulebase, {line}" for line in new if line not in old)

    def _effects(
        self, first: Scorer, second: Scorer, batch: Batch, index: int, quiet: Container[str]
    ) -> Iterator[Effect]:
        results: list[Result] = []
        for scorer in (first, second):
            try:
                results.append(scorer.book.run(scorer.case(batch, index)))
            except InputError as error:
                before, after = (f"refused ({error})" if side is scorer else "accepted" for side in (first, second))
                yield Effect("the case", before, after, ())
                return
        old, new = results
        goals = [{fold(str(goal)): goal for goal in result.plan.goals} for result in results]
        for was, goal in (
            (goals[0].get(name), goals[1].get(name)) for name in goals[1] | goals[0] if name not in quiet
        ):
            a, b = was and _GoalOutcome.of(old, was), goal and _GoalOutcome.of(new, goal)
            if (only := None if a and b else a or b) and only.settled and not only.is_concluded:
                continue
            if not a or not b or a.exact_part() != b.exact_part() or not _same(a.figures(), b.figures()):
                digits = _digits(a.figures(), b.figures()) if a and b else 4
                before, after = (side.text(digits) if side else "not a goal" for side in (a, b))
                yield Effect(str(goal or was), before, after, self._causes(old, new, was, goal))
        yield from self._advice(old, new)

    def _advice(self, old: Result, new: Result) -> Iterator[Effect]:
        """Each sentence that only one rulebase gives, or gives so strongly."""

        def worded(advice: Recommendation) -> str:
            certainty = "" if advice.certainty == 1 else f" (certainty {number(advice.certainty, digits=4)})"
            return f"{'urgent ' if advice.urgent else ''}{quote(advice.text)}{certainty}"

        before, after = ({worded(advice): advice for advice in result.advice()} for result in (old, new))
        for was, now in zip_longest(*([x for x in a if x not in b] for a, b in ((before, after), (after, before)))):
            atoms = (
                x.atom(own[text].statement) if text else None
                for x, own, text in ((old, before, was), (new, after, now))
            )
            yield Effect("advice", was or "not given", now or "not given", self._causes(old, new, *atoms))

    def _causes(self, old: Result, new: Result, was: GroundAtom | None, goal: GroundAtom | None) -> list[str]:
        """The edits below a goal that gave something else. Where none is a rule, the rules that carried them follow."""
        below = self.sides[0].uses_below(old, was), self.sides[1].uses_below(new, goal)
        uses, meaningful = list(below[0] | below[1]), self.edits.meaningful

        def moves(chosen: Iterator[_Influence]) -> dict[Key, str]:
            """That a rule holds back others is said only if nothing else is."""
            found: dict[Key, dict[_Influence, str]] = {}
            for use in chosen:
                if move := _move(_figures(old, below[0].get(use, ())), _figures(new, below[1].get(use, ()))):
                    found.setdefault(use.key, {})[use] = f"{use.words} {move}"
            return {
                key: "; ".join(own[x] for x in own if len(own) == 1 or not x.holds_back) for key, own in found.items()
            }

        edited = moves(use for use in uses if use.key in meaningful)
        # What has no step of its own: a setting, or the shape of a term that a firing rule concludes.
        edited |= {key: "" for key in sorted(meaningful) if key[0] == "set"}
        edited |= dict.fromkeys(self._concluded_terms(new, below[1]), "")
        # Failing all else, a declaration: the order of a choice's values decides a tie.
        edited = edited or {key: "" for key, *_ in uses if key in meaningful and key[0] == "name"}
        lines = [f"{self._name(key)} ({self.edits.by_key[key].verb}) {said}".rstrip() for key, said in edited.items()]
        if not any(key[0] == "rule" for key in edited):
            carried = moves(use for use in uses if use.key[0] == "rule")
            lines += [f"through {self._name(key)} {said}" for key, said in carried.items()]
        return (
            [*lines[:_MOST_CAUSES], f"and {len(lines) - _MOST_CAUSES:,} more"] if len(lines) > _MOST_CAUSES else lines
        )

    def _concluded_terms(self, result: Result, below: Mapping[_Influence, list[Step]]) -> Iterator[Key]:
        for step in (step for steps in below.values() for step in steps if isinstance(step, st.Firing)):
            conclusion = step.conclusion
            key = "term", fold(conclusion.subject.name), fold(getattr(conclusion.value, "text", ""))
            if key in self.edits.meaningful and result.values[step.lanes[0]] > 0:
                yield key

    def _name(self, key: Key) -> str:
        return (self.edits.new.items.get(key) or self.edits.old.items[key]).label
