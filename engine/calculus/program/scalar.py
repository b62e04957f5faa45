"""Running a program on one case: by interpreting it, or as machine code once that will be repaid."""

from collections.abc import Callable, Sequence
from struct import Struct
from typing import NamedTuple

from .instructions import INPUTS, Program, Slot
from .payback import Payback


class NativeCase(NamedTuple):
    """`unpack(frame)` gives the outputs, after `run(frame)` on a `frame = pack(*inputs)`.

    Each case has a frame of its own, so threads share nothing. One more output comes last: whether every input that
    has bounds was within them.
    """

    pack: Callable[..., bytes]
    run: Callable[[bytes], None]
    unpack: Callable[[bytes], tuple[float, ...]]

    def outputs(self, inputs: Sequence[float]) -> Sequence[float]:
        self.run(frame := self.pack(*inputs))
        return self.unpack(frame)


def compile_case(
    program: Program, outputs: Sequence[Slot], bounds: Sequence[tuple[float, float] | None], payback: Payback
) -> NativeCase | None:
    """`bounds` has an item for each input."""
    program, outputs = program.extract(outputs, {})
    reads = {rest[0]: slot for slot, (op, *rest) in enumerate(program.instructions) if op in INPUTS}
    tests = []
    for index, ends in enumerate(bounds):
        if ends:
            x = reads.get(index) or program.leaf("input", index)
            tests += [
                program.emit("le", program.constant(ends[0]), x),
                program.emit("le", x, program.constant(ends[1])),
            ]
    outputs.append(program.fold("min", tests))
    if (compiled := payback.compile(program, outputs, range(len(bounds)))) is None:
        return None
    rest = compiled.size - len(bounds)
    unpack = Struct(f"{8 * len(bounds)}x{len(outputs)}d{8 * (rest - len(outputs))}x").unpack
    return NativeCase(Struct(f"{len(bounds)}d{8 * rest}x").pack, compiled.run, unpack)
