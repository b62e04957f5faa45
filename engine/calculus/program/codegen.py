"""Running a program on one case: straight-line Python, written from slot numbers and floats alone.

Most rules of a fuzzy system do not fire. So the terms of a long max or sum are put under `if`s on their guards:
slots that are often 0, and that make the term 0 when they are.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from .instructions import LEAVES, Program, Slot, operands
from .primitives import NAMESPACE, PRIMITIVES

_OFTEN_ZERO = ("trapezoid", "rise", "fall", "lt", "le", "option")
_TOTALS = ("max", "add", "probsum")
_ZERO_IF = {"min": 2, "scale": 2, "cut": 1, "hedge": 1, "weight": 1}  # how many leading operands pass a 0 on
_MOST_GUARDS = 6
_FEWEST_TERMS = 2
_MOST_TERMS = 500  # under one outermost `if`, which cannot be parted
_LONGEST_INLINED = 300
_PART_LINES = 15_000  # Python's compiler needs some 5 kB for each line of a function
_SLOT_NAME = re.compile(r"\bs(\d+)")


class _SourceWriter:
    def __init__(self, program: Program, outputs: Sequence[Slot], input_form: str = "inputs[{:d}]") -> None:
        self.program, self.outputs, self.input_form = program, outputs, input_form
        self.instructions = program.instructions
        self.order = program.needed(outputs)
        self.namespace = dict(NAMESPACE)
        self.lines: list[str] = []
        self.guards: dict[Slot, tuple[Slot, ...]] = {}
        for slot in self.order:
            op, *rest = self.instructions[slot]
            if op in _OFTEN_ZERO or (op in ("fmax", "cut") and self.guards.get(rest[0]) == (rest[0],)):
                self.guards[slot] = (slot,)
            elif found := [guard for operand in rest[: _ZERO_IF.get(op, 0)] for guard in self.guards.get(operand, ())]:
                self.guards[slot] = tuple(dict.fromkeys(found))[:_MOST_GUARDS]
        self.totals = self._find_totals()
        self.inlined = self._find_inlined()

    def _find_inlined(self) -> dict[Slot, str]:
        """The slots that are read once, and so need no name. Their expressions are filled in as they are written."""
        reads = Counter([*self.outputs, *self.outputs])
        for slot in self.order:
            op = (instruction := self.instructions[slot])[0]
            for index, operand in enumerate(operands(instruction)):
                reads[operand] += PRIMITIVES[op].scalar.count(f"{{{index}}}") if isinstance(op, str) else 1
        once = (slot for slot, count in reads.items() if count == 1 and self.guards.get(slot) != (slot,))
        return {slot: "" for slot in once if slot not in self.totals}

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
            self.namespace[f"c{slot}"] = value
            return f"c{slot}"
        return self.inlined.get(slot) or f"s{slot}"

    def assign(self, slot: Slot, depth: int) -> None:
        op, *rest = self.instructions[slot]
        if op == "constant":
            return
        if op in LEAVES:
            expression = self.input_form.format(rest[0])
        elif isinstance(op, str):
            expression = PRIMITIVES[op].scalar.format(*map(self.name, rest))
        else:
            self.namespace[f"f{slot}"] = (op.prepared if hasattr(op, "prepared") else op).scalar
            expression = f"f{slot}({', '.join(map(self.name, rest))})"
        if slot in self.inlined and len(expression) < _LONGEST_INLINED:
            self.inlined[slot] = f"({expression})"
        else:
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
            op, names = self.instructions[total][0], (f"s{total}", self.name(term))
            form = "if {1} > {0}: {0} = {1}" if op == "max" else "{0} = " + PRIMITIVES[op].scalar
            self.lines.append(indent + form.format(*names))
        for guard, group in groups.items():
            for first in range(0, len(group), _MOST_TERMS):
                self.lines.append(f"{indent}if s{guard}:")
                self._add_terms(group[first : first + _MOST_TERMS], plain, set(ready), tested + 1)

    def write(self) -> set[Slot]:
        """Write the function's lines. Returns the slots that are assigned outside any `if`."""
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
        self.lines.append(f" return ({returned})")
        return plain


def _parts(lines: Sequence[str]) -> Iterator[str]:
    start = 0
    for index, line in enumerate(lines):
        if index - start >= _PART_LINES and line[1] != " ":
            yield "\n".join(lines[start:index])
            start = index
    yield "\n".join(lines[start:])


def define(parameters: str, body: str, namespace: dict[str, Any]) -> Callable[..., Any]:
    """A function with an indented body, which may use the names in `namespace`."""
    defined: dict[str, Callable[..., Any]] = {}
    exec(compile(f"def run({parameters}):\n{body}", "<rulebase>", "exec"), namespace, defined)
    return defined["run"]


def generate(program: Program, outputs: Sequence[Slot]) -> Callable[[Sequence[float]], tuple[float, ...]]:
    """A function from the inputs to the outputs."""
    writer = _SourceWriter(program, outputs)
    plain = writer.write()
    bodies = list(_parts(writer.lines))
    if len(bodies) == 1:
        return define("inputs", bodies[0], writer.namespace)

    # A long program is cut into several functions, which hand on the slots that they share in a list.
    named = [sorted(plain.intersection(map(int, _SLOT_NAME.findall(body)))) for body in bodies]
    last = {slot: index for index, slots in enumerate(named) for slot in slots}
    places: dict[Slot, int] = {}
    parts = []
    for index, (body, slots) in enumerate(zip(bodies, named, strict=True)):
        taken = [f" s{slot} = held[{places[slot]}]" for slot in slots if slot in places]
        changed = (slot for slot in slots if last[slot] > index and (slot not in places or slot in writer.totals))
        left = [f" held[{places.setdefault(slot, len(places))}] = s{slot}" for slot in changed]
        parts.append(define("inputs, held", "\n".join([*taken, body, *left]), writer.namespace))
    width = len(places)

    def run(inputs: Sequence[float]) -> tuple[float, ...]:
        held = [0.0] * width
        for part in parts:
            outputs: tuple[float, ...] = part(inputs, held)
        return outputs

    return run


def generate_function(program: Program, inputs: int, output: Slot) -> Callable[..., float]:
    """A function of one number for each input, for a program that is short and has one output."""
    writer, parameters = _SourceWriter(program, [output], "x{:d}"), ", ".join(f"x{index}" for index in range(inputs))
    writer.write()
    return define(parameters, "\n".join([*writer.lines[:-1], f" return {writer.name(output)}"]), writer.namespace)
