"""Running a program on one case: straight-line Python, written from slot numbers and floats alone.

Most rules of a fuzzy system do not fire. So the terms of a long max or sum are put under `if`s on their guards:
slots that are often 0, and that make the term 0 when they are.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from .primitives import NAMESPACE, PRIMITIVES
from .program import LEAVES, Program, Slot, operands

_OFTEN_ZERO = ("trapezoid", "rise", "fall", "lt", "le", "option")
_TOTALS = ("max", "add", "probsum")
_ZERO_IF = {"min": 2, "scale": 2, "cut": 1, "hedge": 1, "weight": 1}  # how many leading operands pass a 0 on
_MOST_GUARDS = 6
_FEWEST_TERMS = 2


class _Writer:
    def __init__(self, program: Program, outputs: Sequence[Slot]) -> None:
        self.program, self.outputs = program, outputs
        self.instructions = program.instructions
        self.order = program.needed(outputs)
        self.namespace = dict(NAMESPACE)
        self.lines: list[str] = []
        self.guards: dict[Slot, tuple[Slot, ...]] = {}
        for slot in self.order:
            op, *rest = self.instructions[slot]
            if op in _OFTEN_ZERO or (op == "fmax" and rest[0] in self.guards):
                self.guards[slot] = (slot,)
            elif found := [guard for operand in rest[: _ZERO_IF.get(op, 0)] for guard in self.guards.get(operand, ())]:
                self.guards[slot] = tuple(dict.fromkeys(found))[:_MOST_GUARDS]
        self.totals = self._find_totals()

    def _find_totals(self) -> dict[Slot, list[Slot]]:
        """The runs of one max or sum that have guarded terms, each with all its terms."""
        uses = Counter(operand for slot in self.order for operand in operands(self.instructions[slot]))
        uses.update(self.outputs)
        runs: dict[Slot, list[Slot]] = {}
        for slot in self.order:
            op, *rest = self.instructions[slot]
            if op in _TOTALS:
                continues = rest[0] in runs and uses[rest[0]] == 1 and self.instructions[rest[0]][0] == op
                runs[slot] = runs.pop(rest[0]) if continues else [rest[0]]
                runs[slot].append(rest[1])
        return {slot: terms for slot, terms in runs.items() if sum(map(self._is_guarded, terms)) >= _FEWEST_TERMS}

    def _is_guarded(self, slot: Slot) -> bool:
        return self.guards.get(slot, (slot,)) != (slot,)

    def name(self, slot: Slot) -> str:
        value = self.program.constants.get(slot)
        if isinstance(value, float):
            return f"({value!r})"
        if value is not None:
            self.namespace[f"s{slot}"] = value
        return f"s{slot}"

    def assign(self, slot: Slot, depth: int) -> None:
        op, *rest = self.instructions[slot]
        if op == "constant":
            return
        if op in LEAVES:
            expression = f"inputs[{rest[0]:d}]"
        elif isinstance(op, str):
            expression = PRIMITIVES[op].scalar.format(*map(self.name, rest))
        else:
            self.namespace[f"f{slot}"] = (op.prepared if hasattr(op, "prepared") else op).scalar
            expression = f"f{slot}({', '.join(map(self.name, rest))})"
        self.lines.append(f"{' ' * depth}s{slot} = {expression}")

    def _stages(self) -> tuple[dict[Slot, int], set[Slot]]:
        """For each slot, how many totals lie before it in a row; and the slots needed outside any `if`."""
        stage: dict[Slot, int] = {}
        for slot in self.order:
            before = self.totals.get(slot) or operands(self.instructions[slot])
            stage[slot] = max((stage[operand] for operand in before), default=0) + (slot in self.totals)
        plain, inner = set(self.outputs), set[Slot]()
        for slot in reversed(self.order):
            if slot in plain and slot not in self.totals:
                plain.update(operands(self.instructions[slot]))
            elif slot in plain or slot in inner:
                for operand in self.totals.get(slot) or operands(self.instructions[slot]):
                    (inner if self._is_guarded(operand) else plain).add(operand)
        # A slot that many terms share is computed once, outside.
        shared = Counter(operand for slot in inner - plain for operand in operands(self.instructions[slot]))
        shared.update(term for terms in self.totals.values() for term in terms)
        size: dict[Slot, int] = {}
        for slot in self.order:
            if slot in inner and slot not in plain:
                size[slot] = 1 + sum(size.get(operand, 0) for operand in operands(self.instructions[slot]))
                if size[slot] > 12 and shared[slot] > 1:
                    plain.update(self._missing(slot, plain, set()))
                    size[slot] = 0
        return stage, plain

    def _missing(self, slot: Slot, plain: set[Slot], ready: set[Slot]) -> list[Slot]:
        """What must still be computed for a slot, in order."""
        found, pending = set(), [slot]
        while pending:
            if (slot := pending.pop()) not in plain and slot not in ready and slot not in found:
                found.add(slot)
                pending += operands(self.instructions[slot])
        return sorted(found)

    def _add_terms(self, terms: list[tuple[Slot, Slot]], plain: set[Slot], ready: set[Slot], tested: int) -> None:
        """Add each term to its total, under one `if` for all that share their next guard."""
        groups: dict[Slot, list[tuple[Slot, Slot]]] = defaultdict(list)
        indent = " " * (tested + 1)
        for total, term in terms:
            guards = () if term in plain else self.guards[term]
            if len(guards) > tested:
                groups[guards[tested]].append((total, term))
                continue
            for slot in self._missing(term, plain, ready):
                self.assign(slot, tested + 1)
                ready.add(slot)
            form = PRIMITIVES[self.instructions[total][0]].scalar
            self.lines.append(f"{indent}s{total} = {form.format(f's{total}', self.name(term))}")
        for guard, group in groups.items():
            self.lines.append(f"{indent}if s{guard}:")
            self._add_terms(group, plain, set(ready), tested + 1)

    def source(self) -> str:
        stage, plain = self._stages() if self.totals else (dict.fromkeys(self.order, 0), set(self.order))
        staged: dict[int, list[Slot]] = defaultdict(list)
        for slot in self.order:
            if slot in plain:
                staged[stage[slot]].append(slot)
        for _, slots in sorted(staged.items()):
            totals = [slot for slot in slots if slot in self.totals]
            self.lines += [f" s{total} = 0.0" for total in totals]
            self._add_terms([(total, term) for total in totals for term in self.totals[total]], plain, set(), 0)
            for slot in slots:
                if slot not in self.totals:
                    self.assign(slot, 1)
        returned = "".join(f"{self.name(slot)}, " for slot in self.outputs)
        return "\n".join(["def run(inputs):", *self.lines, f" return ({returned})"])


def generate(program: Program, outputs: Sequence[Slot]) -> Callable[[Sequence[float]], tuple[float, ...]]:
    """A function from the inputs to the outputs."""
    writer = _Writer(program, outputs)
    exec(compile(writer.source(), "<rulebase>", "exec"), writer.namespace)
    function: Callable[[Sequence[float]], tuple[Any, ...]] = writer.namespace["run"]
    return function
