"""A plan whose inputs each lie within bounds, and the case that some numbers for them stand for."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from ...calculus import dates, quantities
from ...calculus.program.instructions import INPUTS, NONE, Slot
from ...inference.atoms import GroundAtom
from ...inference.grounding.instances import Grounding
from ...inference.planning.planner import Planner
from ...inference.planning.steps import Context, Step
from ...language.model import Symbol
from ...language.syntax import tree as s
from ...language.types.choice import WHOLE
from ...language.types.date import date_text, read_date
from ...language.types.value_type import Answer
from .bounds import DEGREE, FLAG, YES, Bounds, Elapsed

LARGEST = 1e100
"""How large an answer is taken to be, if it has no range. The product of three is still a float."""
_ALL_TIME = read_date("0001-01-01"), read_date("9999-12-31 23:59:59") + 1
_SHARES = Bounds(0.0, WHOLE + 1e-13, True)
"""What the degrees of an exclusive choice add up to, in whatever order they are added."""


class Grain(NamedTuple):
    """Which answers are tried."""

    by_degree: bool
    tick: float = 0.0
    """The seconds of which a date is a multiple, or 0 for any moment."""
    past: tuple[float, float] = _ALL_TIME
    present: tuple[float, float] = _ALL_TIME
    """The range of a date that is `today` by default."""
    graded: frozenset[str] = frozenset()
    """The inputs that are answered by degree, even if the others are not."""
    several: bool = False
    """Whether a choice that is not `exclusive` may have values that add up to more than 100%."""


_LIFETIME, _THESE_YEARS = ((read_date(start), read_date("2030-01-01")) for start in ("1920-01-01", "2025-01-01"))
PLAIN, FINE = Grain(False, 86400, _LIFETIME, _THESE_YEARS), Grain(True, 3600, _LIFETIME, _THESE_YEARS)
_FEW_DAYS = read_date("2025-03-01"), read_date("2025-03-11")
NEAR = Grain(False, 3600, _FEW_DAYS, _FEW_DAYS)
"""The dates of a series mostly matter to each other only when they are close."""
FINEST, EVERY = Grain(True, 1), Grain(True, several=True)


@dataclass
class Asked:
    """The slots of one answer: one for each value of a choice, and whether it is unknown, if it may be."""

    slots: Sequence[Slot]
    unknown: Slot | None


class BoundedPlanner(Planner):
    """Only the `optional` inputs can be unknown. The `stand_ins` are subjects of which only the name is fixed."""

    def __init__(self, grounding: Grounding, grain: Grain, optional: Sequence[s.Ref], stand_ins: Sequence[str]) -> None:
        super().__init__(grounding, known=True)
        self.grain, self.stand_ins, self._optional = grain, stand_ins, optional
        self.inputs: dict[int, Bounds] = {}
        self._asked: dict[GroundAtom, Asked] = {}
        self._owners: dict[int, GroundAtom] = {}
        self._dates: dict[str, Slot] = {}

    def free(self, bounds: Bounds) -> Slot:
        """A new input of the program."""
        self.inputs[index := len(self.inputs)] = bounds
        return self.program.leaf("input", index)

    def _free_date(self, low: float, high: float) -> Slot:
        if not (tick := self.grain.tick):
            return self.free(Bounds(float(low), float(high)))
        ticks = self.free(Bounds(low // tick + 0.0, high // tick - 1.0, whole=True))
        return self.program.emit("mul", ticks, self.program.constant(tick))

    def _free_answer(self, symbol: Symbol) -> Slot:
        if symbol.type.is_date:
            return self._free_date(*self.grain.present if symbol.reads_clock else self.grain.past)
        if not symbol.type.is_quantity:
            return self.free(DEGREE if self.grain.by_degree or symbol.name in self.grain.graded else FLAG)
        low, high = symbol.range or (-LARGEST, LARGEST)
        if symbol.type.is_whole:
            return self.free(Bounds(float(math.ceil(low)), high // 1.0, whole=True))
        return self.free(Bounds(low, high))

    def _is_known(self, symbol: Symbol) -> bool:
        return all(ref.name != symbol.name for ref in self._optional)

    def _may_be_unknown(self, atom: GroundAtom) -> bool:
        rows = (zip(ref.arguments, atom.arguments, strict=True) for ref in self._optional if ref.name == atom.name)
        return any(all(not isinstance(word, s.Word) or word.text == own for word, own in row) for row in rows)

    def _ask(self, symbol: Symbol, atom: GroundAtom) -> Asked:
        slots = [self._free_answer(symbol) for _ in range(symbol.type.width)]
        return Asked(slots, self.free(FLAG) if self._may_be_unknown(atom) else None)

    def _answer_to(self, symbol: Symbol, atom: GroundAtom) -> Asked:
        if atom not in self._asked:
            start, self._asked[atom] = len(self.inputs), self._ask(symbol, atom)
            self._owners |= dict.fromkeys(range(start, len(self.inputs)), atom)
        return self._asked[atom]

    def _input_slot(self, symbol: Symbol, atom: GroundAtom) -> Slot:
        asked = self._answer_to(symbol, atom.subject)
        slot = asked.slots[symbol.positions[atom.value] if symbol.values and atom.value else 0]
        return slot if asked.unknown is None else self.program.emit("select", asked.unknown, NONE, slot)

    def _date(self, constant: str) -> quantities.Quantity:
        if constant not in self.stand_ins:
            return super()._date(constant)
        if constant not in self._dates:
            self._dates[constant] = self._free_date(*self.grain.past)
        return quantities.point(self._dates[constant], _ALL_TIME[1])

    def formula(self, node: s.Expression, context: Context) -> Step:
        """The calendar's arithmetic becomes one instruction, since bounds on each of its steps would say little."""
        step = super().formula(node, context)
        if isinstance(node, s.Call) and node.function in ("years", "months"):
            start, end = (operand.lanes[0] for operand in step.operands)
            if (slot := dates.span(self.program, node.function, start, end)) not in self.program.constants:
                self.program.instructions[slot] = Elapsed(node.function), start, end
        return step

    def read_by(self, slots: Sequence[Slot]) -> list[GroundAtom]:
        """The inputs of the rulebase that some slots depend on."""
        instructions = (self.program.instructions[slot] for slot in sorted(self.program.needed(slots)))
        places = (rest[0] for operation, *rest in instructions if operation in INPUTS)
        return list(dict.fromkeys(self._owners[place] for place in places if place in self._owners))

    def one_value_each(self, atoms: Sequence[GroundAtom]) -> dict[Slot, Bounds]:
        """That the values of a choice share one whole between them, unless it may have `several`."""
        total, required = _SHARES if self.grain.by_degree else YES, {}
        for atom in atoms:
            symbol = self.model.symbols[atom.name]
            if symbol.values and (symbol.exclusive or not self.grain.several):
                required[self.program.fold("add", self._asked[atom].slots)] = total
        return required

    def dates_in_order(self) -> dict[Slot, Bounds]:
        """That the dates which stand in are different, and in the order of their names."""
        slots = [self._dates[name] for name in sorted(self._dates)]
        return {self.program.emit("lt", *pair): YES for pair in pairwise(slots)}

    def at_random(self, chance: random.Random) -> dict[int, float]:
        """A number for each input: often an end of its range, and else a round one."""

        def pick(bounds: Bounds) -> float:
            reach = 10 ** chance.uniform(0, 4)
            low, high = (
                (bounds.low if bounds.low > -LARGEST else -reach),
                (bounds.high if bounds.high < LARGEST else reach),
            )
            number = chance.choice((low, high)) if chance.random() < 0.3 else chance.uniform(low, high)
            return min(max(round(number, 0) if bounds.whole else float(f"{number:.2g}"), bounds.low), bounds.high)

        def index(slot: Slot) -> int:
            return int(self.program.instructions[self.program.needed([slot])[0]][1])

        numbers = {place: pick(bounds) for place, bounds in self.inputs.items()}
        for atom, asked in self._asked.items():
            if self.model.symbols[atom.name].values:
                chosen = chance.choice(asked.slots)
                numbers |= {index(slot): float(slot == chosen) for slot in asked.slots}
        places = [index(self._dates[name]) for name in sorted(self._dates)]
        return numbers | dict(zip(places, sorted(numbers[place] for place in places), strict=True))

    def names(self, values: Sequence[float]) -> dict[str, str]:
        """The date that each stand-in has come to be."""
        return {name: date_text(values[slot]) for name, slot in self._dates.items()}

    def answers(self, atoms: Sequence[GroundAtom], values: Sequence[float]) -> Mapping[GroundAtom, Answer]:
        """From the value of every slot."""
        found, names = dict[GroundAtom, Answer](), self.names(values)
        for atom in atoms:
            asked, choices = self._asked[atom], self.model.symbols[atom.name].values
            numbers = [values[slot] for slot in asked.slots]
            answer: Answer = numbers[0]
            if asked.unknown is not None and values[asked.unknown]:
                answer = None
            elif choices:
                answer = tuple(x for x in zip(choices, numbers, strict=True) if x[1]) or ((choices[0], 0.0),)
            found[atom._replace(arguments=tuple(names.get(word, word) for word in atom.arguments))] = answer
        return found
