"""Running a program on one case as machine code."""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import Any, NamedTuple

from .instructions import Program, Slot
from .payback import Payback


class Accepted(NamedTuple):
    """What may stand as one input with no reading: a number within `bounds`, and perhaps True and False."""

    bounds: tuple[float, float] | None = None
    truths: bool = True
    fractions: bool = True


class NativeCase(NamedTuple):
    """`unpack(run(inputs))` gives the outputs, and last whether every input that has bounds was within them.

    `run` takes a tuple, and raises `TypeError` for an input of another type than is accepted. Each case has a frame of
    its own, so threads share nothing.
    """

    run: Callable[[tuple[Any, ...]], bytes]
    unpack: Callable[[bytes], tuple[float, ...]]

    def outputs(self, inputs: Sequence[float]) -> Sequence[float]:
        try:
            return self.unpack(self.run(tuple(inputs)))
        except TypeError:
            return self.unpack(self.run(tuple(map(float, inputs))))


def compile_case(
    program: Program, outputs: Sequence[Slot], inputs: Sequence[Accepted], payback: Payback
) -> NativeCase | None:
    program, outputs = program.extract(outputs, {})
    tests = []
    for index, (bounds, _, fractions) in enumerate(inputs):
        if bounds:
            low, x, high = program.constant(bounds[0]), program.leaf("input", index), program.constant(bounds[1])
            tests += [program.emit("le", low, x), program.emit("le", x, high)]
            if not fractions:
                tests.append(program.emit("le", x, program.emit("floor", x)))
    outputs.append(program.fold("min", tests))
    truths = [accepted.truths for accepted in inputs]
    if (compiled := payback.compile(lambda compiler: compiler.for_a_case(program, outputs, truths))) is None:
        return None
    after = compiled.size - len(inputs) - len(outputs)
    return NativeCase(compiled.run, Struct(f"{8 * len(inputs)}x{len(outputs)}d{8 * after}x").unpack)
