"""Commands whose cost could grow faster than their job, each on synthetic rulebases of two sizes.

    python benchmarks/growth.py [CASE ...] [--limit SECONDS]

Each runs as a process of its own, and its time includes starting and loading. Exits 1 if four times the size takes more
than six times as long, or if a command is stopped at the limit on its time or memory.
"""

import argparse
import resource
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from timing import Usage, hardware, usage

HEDGEROW = [sys.executable, "-m", "hedgerow"]
TARGET = 6
SHARED_RULES = 100
MOST_BYTES = 4 * 1024**3


class Call(NamedTuple):
    words: list[str]
    typed: str = ""


def write(path: Path, lines: Iterable[str]) -> None:
    path.write_text("\n".join(lines) + "\n")


def answer(size: int, folder: Path) -> Call:
    """One answer in a consultation, at which the first rule of a long list matches and holds back all the others."""
    rules = (f"rule r{index}: if x < {index + 1} then g is {'abc'[index % 3]}" for index in range(size))
    write(folder / "a.rules", ["input x: number goal g: one of a, b, c first match", *rules, "end"])
    return Call(["consult", "a.rules"], "0\n")


def _report(size: int, folder: Path, head: str, premise: str, given: str) -> Call:
    values = ", ".join(f"v{index}" for index in range(size))
    rules = (f"rule r{index}: if {premise.format(index)} then g is v{index}" for index in range(size))
    write(folder / "a.rules", [head.format(values), f"goal g: one of {values}", *rules])
    usage([*HEDGEROW, "run", "a.rules", "--set", given, "--trace", "t.json"], cwd=folder)
    return Call(["explain", "t.json", "--html", "report.html"])


def report_of_codes(size: int, folder: Path) -> Call:
    """A report on a choice of many values, each concluded from one value of an input."""
    return _report(size, folder, "input code: one of {}", "code is v{}", "code=v7")


def report_of_numbers(size: int, folder: Path) -> Call:
    """The same, each concluded from one value of a number."""
    return _report(size, folder, "input x: number", "x = {}", "x=7")


def _flip(size: int, folder: Path, kind: str, condition: str, answers: tuple[str, str]) -> Call:
    inputs = (f"input p{index}: {kind} default {answers[index % 2]}" for index in range(size))
    conditions = ", ".join(condition.format(index) for index in range(size))
    write(folder / "a.rules", [*inputs, f"goal g rule r: if at least {size // 2 + 2} of ({conditions}) then g"])
    return Call(["-c", "import hedgerow; print(hedgerow.load('a.rules').run().flip())"])


def flip_of_signs(size: int, folder: Path) -> Call:
    """`flip` on an `at least` of many yes/no inputs, which is two short of its count."""
    return _flip(size, folder, "yes/no", "p{}", ("yes", "no"))


def flip_of_numbers(size: int, folder: Path) -> Call:
    """The same, of many comparisons."""
    return _flip(size, folder, "number 0..10", "p{} > 5", ("7", "3"))


def _shared(command: str, *options: str) -> Callable[[int, Path], Call]:
    def prepare(size: int, folder: Path) -> Call:
        """Many small files that include one, which has `SHARED_RULES` rules and as many inputs."""
        inputs = (f"input x{index}: number 0..100" for index in range(SHARED_RULES))
        rules = (f"rule s{index}: if x{index} > 50 then risk cf 0.1" for index in range(SHARED_RULES))
        write(folder / "shared.rules", [*inputs, "goal risk", *rules])
        for index in range(size):
            name = f"x{index % SHARED_RULES}"
            own = [
                "goal g",
                f"rule r: if risk and {name} > 70 then g",
                'test "t":',
                f"  given {name} = 80",
                "  expect g",
            ]
            write(folder / f"{index}.rules", ['include "shared.rules"', *own])
        return Call([command, ".", *options])

    return prepare


CASES: dict[str, tuple[Callable[[int, Path], Call], int]] = {
    "answer": (answer, 10_000),
    "report_of_codes": (report_of_codes, 12_000),
    "report_of_numbers": (report_of_numbers, 12_000),
    "flip_of_signs": (flip_of_signs, 5_000),
    "flip_of_numbers": (flip_of_numbers, 5_000),
    "check": (_shared("check"), 500),
    "test": (_shared("test"), 500),
    "fmt": (_shared("fmt", "--check"), 500),
}


def measure(name: str, size: int) -> Usage:
    with tempfile.TemporaryDirectory() as folder:
        words, typed = CASES[name][0](size, Path(folder))
        used = usage([*([sys.executable] if words[0] == "-c" else HEDGEROW), *words], typed, Path(folder))
    outcome = "" if used.status == 0 else f"  failed with status {used.status}"
    print(f"{name:<20}{size:>7,}{used.seconds:8.2f} s{used.megabytes:7,.0f} MB{outcome}", flush=True)
    return used


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=list(CASES), help=", ".join(CASES))
    parser.add_argument("--limit", type=int, default=30, help="the processor seconds that one command may take")
    arguments = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_CPU, (arguments.limit, arguments.limit))
    resource.setrlimit(resource.RLIMIT_AS, (MOST_BYTES, MOST_BYTES))
    print(hardware())
    pairs = [(measure(name, CASES[name][1] // 4), measure(name, CASES[name][1])) for name in arguments.cases]
    return int(any(small.status or large.status or large.seconds > TARGET * small.seconds for small, large in pairs))


if __name__ == "__main__":
    sys.exit(main())
