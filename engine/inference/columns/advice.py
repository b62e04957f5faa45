"""The advice columns: what is advised, whether any of it is urgent, and the urgent advice that is undetermined."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, islice
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...calculus.degrees import Degree, is_point
from ...calculus.program.instructions import Slot
from ...calculus.program.primitives import TOLERANCE
from ...calculus.program.vector import Column
from ...language.model import Model, Symbol
from ..advice import Lack, Shown, sentence_text
from ..atoms import GroundAtom
from ..planning import steps as st
from ..planning.plan import Plan
from .cells import Cells, Coded
from .result_names import advice_names

BETWEEN = " | "
"""What parts the sentences of one cell."""
_MOST_UNDETERMINED = 3
_NO_VALUE, _TIE = np.inf, -np.inf
_LACKS = {_NO_VALUE: Lack.NO_VALUE, _TIE: Lack.TIE}


def in_order(model: Model) -> list[str]:
    """The names of the pieces of advice: urgent first, and otherwise in the order of the rules."""
    return sorted(model.advice, key=lambda name: not model.advice[name].urgent)


def as_advised(text: str, is_urgent: bool, certainty: float) -> str:
    doubt = "" if is_point(certainty, 1.0) else f" (certainty {min(certainty, 0.99):.2g})"
    return f"{'URGENT: ' if is_urgent else ''}{text}{doubt}"


def as_undetermined(symbol: Symbol, texts: Iterator[str]) -> str:
    """An unknown list leaves a sentence open for every subject, so many are given as the one that the rule has."""
    first = list(islice(texts, _MOST_UNDETERMINED + 1))
    return symbol.caption if len(first) > _MOST_UNDETERMINED else BETWEEN.join(first)


def advice_slots(plan: Plan) -> list[Slot]:
    """For each piece of advice, its degree, and then three slots for each value that it shows."""
    slots: list[Slot] = []
    for atom, step in plan.advice.items():
        slots += step.degree
        for named in plan.named[atom]:
            if isinstance(named, st.Choice):
                slots += named.leader.position, named.leader.settled, named.leader.tied
            elif isinstance(named, st.NumberGoal):
                slots += named.lanes[0], named.combined.settled, named.combined.settled
            else:
                slots += named.lanes[:3]
    return slots


def _shown(step: st.AtomStep, value: Column, low: Any, high: Any) -> tuple[Column, Any]:
    """From a statement's three slots: what a sentence shows of it, or a code in `_LACKS`, and whether it is settled."""
    if isinstance(step, st.Choice | st.NumberGoal):
        is_settled = low > 0
    elif isinstance(step.lanes, Degree):
        is_settled = is_point(low, high)
    else:
        is_settled = high - low <= TOLERANCE * np.maximum(1.0, abs(high))
    has_value = value == value
    if isinstance(step, st.Choice):
        has_value, value = value >= 0, np.where(high > 0, _TIE, value)
    return np.where(is_settled & has_value, value, _NO_VALUE), is_settled


class _Texts:
    """A column of lists of texts that grow. A list that several rows have is held once."""

    def __init__(self, rows: int) -> None:
        self.codes = np.zeros(rows, np.intp)
        self.lists: list[tuple[tuple[str, str], ...]] = [()]
        """Each text is with the name of its advice."""

    def extend(self, rows: NDArray[np.intp], name: str, own: NDArray[np.intp], texts: Sequence[str]) -> None:
        pairs, codes = np.unique(self.codes[rows] * len(texts) + own, return_inverse=True)
        self.codes[rows] = len(self.lists) + codes
        earlier, added = (part.tolist() for part in np.divmod(pairs, len(texts)))
        self.lists += [(*self.lists[old], (name, texts[new])) for old, new in zip(earlier, added, strict=True)]

    def column(self, join: Callable[[Sequence[tuple[str, str]]], str]) -> Coded:
        is_used = np.bincount(self.codes, minlength=1) > 0
        is_used[0] = False
        codes = np.where(is_used, is_used.cumsum() - 1, -1).astype(np.int32)
        return Coded(codes.take(self.codes), [join(self.lists[code]) for code in np.flatnonzero(is_used)])


def _distinct(columns: Sequence[Column]) -> tuple[NDArray[np.intp], list[tuple[float, ...]]]:
    """The distinct rows of some columns, and the index of each row among those."""
    codes, firsts = np.zeros(len(columns[0]), np.intp), np.zeros(1, np.intp)
    for column in (column for column in columns if column.min() != column.max()):
        own = np.unique(column, return_inverse=True)[1]
        _, firsts, codes = np.unique(codes * len(column) + own, return_index=True, return_inverse=True)
    return codes, list(zip(*(column[firsts].tolist() for column in columns), strict=True))


def _value(symbol: Symbol, number: float) -> Shown:
    if number in _LACKS:
        return _LACKS[number]
    if symbol.values:
        return symbol.values[int(number)]
    return symbol.type.text(number) if symbol.type.is_date else number


def advice_columns(plan: Plan, computed: Sequence[Column], good: NDArray[np.bool_]) -> dict[str, Cells]:
    """From the numbers in the `advice_slots`."""
    model, each = plan.model, iter(computed)
    numbers: dict[GroundAtom, Any] = {atom: list(islice(each, 3 + 3 * len(plan.named[atom]))) for atom in plan.advice}
    given, undetermined = _Texts(len(good)), _Texts(len(good))
    urgent, settled = np.zeros(len(good), bool), good.copy()
    places = {name: place for place, name in enumerate(in_order(model))}
    for atom in sorted(numbers, key=lambda atom: (places[atom.name], atom.arguments)):
        (certainty, low, high, *rest), steps = numbers[atom], plan.named[atom]
        shown = [_shown(step, *rest[3 * index : 3 * index + 3]) for index, step in enumerate(steps)]
        is_urgent, is_given = model.advice[atom.name].urgent, certainty > 0
        urgent |= is_given & is_urgent
        settled &= is_point(low, high) | (high <= 0)
        for _, is_settled in shown:
            settled &= ~is_given | is_settled
        for column, where in (given, is_given), (undetermined, (high > 0) & ~is_given & is_urgent):
            if not len(rows := np.flatnonzero(where)):
                continue
            codes, distinct = _distinct([certainty[rows], *(value[rows] for value, _ in shown)])
            texts = []
            for degree, *row in distinct:
                values = {x.atom: _value(model.symbols[x.atom.name], n) for x, n in zip(steps, row, strict=True)}
                text = sentence_text(model, atom, values)
                texts.append(as_advised(text, is_urgent, degree) if column is given else text)
            column.extend(rows, atom.name, codes, texts)

    def open_text(pairs: Sequence[tuple[str, str]]) -> str:
        groups = groupby(pairs, itemgetter(0))
        return BETWEEN.join(as_undetermined(model.symbols[name], (x for _, x in group)) for name, group in groups)

    advised = given.column(lambda pairs: BETWEEN.join(text for _, text in pairs))
    return dict(zip(advice_names(model), (advised, urgent, undetermined.column(open_text), settled), strict=True))
