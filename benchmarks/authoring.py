"""`check` and `fmt` beside loading the same file, on synthetic rulebases of five kinds and three sizes.

    python benchmarks/authoring.py [KIND ...] [--sizes 1000 10000] [--seed N]

Exits 1 if either takes more than three times as long as loading, on 10,000 rules or more.
"""

import argparse
import itertools
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator

from timing import hardware, seconds

import hedgerow
from hedgerow.authoring.checks.inspection import inspect
from hedgerow.authoring.formatting.layout import lay_out
from hedgerow.authoring.reading import read
from hedgerow.errors import Source

TARGET = 3


def layers(count: int, draw: random.Random) -> Iterator[str]:
    """Five layers of yes/no conclusions, two rules for each, and a comment on every rule."""
    width = count // 10
    yield from (f"input p{index}: yes/no" for index in range(width))
    yield from (f"goal p{index}" for index in range(5 * width, 6 * width))
    for head, copy in itertools.product(range(width, 6 * width), "ab"):
        below = [f"p{(head // width - 1) * width + index}" for index in draw.sample(range(width), 3)]
        premise = draw.choice([" and ", " and ", " or "]).join(below)
        yield f"rule r{head}{copy}: if {premise} then p{head} cf {draw.uniform(0.3, 0.95):.2f}  # synthetic"


def grid(count: int, draw: random.Random) -> Iterator[str]:
    """A fuzzy controller with a rule for each combination of terms, but for one."""
    sizes = [10, 10, 10, count // 1000]
    for name, size in zip(("x0", "x1", "x2", "x3", "y"), [*sizes, 10], strict=True):
        yield f"{'goal' if name == 'y' else 'input'} {name}: number 0..{max(1, size - 1)}"
        yield from (f"term t{k} = triangle({k - 1}, {k}, {k + 1})" for k in range(size))
    missing = draw.randrange(count)
    for index, cell in enumerate(itertools.product(*map(range, sizes))):
        if index != missing:
            premise = " and ".join(f"x{axis} is t{term}" for axis, term in enumerate(cell))
            yield f"rule r{index}: if {premise} then y is t{draw.randrange(10)}"


def _limits(draw: random.Random, count: int) -> str:
    starts = ((axis, draw.randrange(90)) for axis in draw.sample(range(30), count))
    return " and ".join(f"{low} <= x{axis} < {low + draw.randrange(5, 30)}" for axis, low in starts)


def _measurements() -> Iterator[str]:
    yield from (f"input x{axis}: number 0..100" for axis in range(30))


def decision_list(count: int, draw: random.Random) -> Iterator[str]:
    """One `first match` of overlapping boxes."""
    yield from (*_measurements(), "goal g: one of a, b, c", "first match")
    yield from (f"rule r{index}: if {_limits(draw, 4)} then g is {draw.choice('abc')}" for index in range(count))
    yield from ("otherwise g is a", "end")


def votes(count: int, draw: random.Random) -> Iterator[str]:
    """Overlapping boxes that all bear on one choice, for and against, some with certainty."""
    yield from (*_measurements(), "goal g: one of a, b, c")
    for index in range(count):
        conclusion = f"{draw.choice(['', '', 'not '])}g is {draw.choice('abc')} cf {draw.choice([0.2, 0.5, 0.8, 1])}"
        yield f"rule r{index}: if {_limits(draw, 3)} then {conclusion}"


def goals(count: int, draw: random.Random) -> Iterator[str]:
    """A choice for every four rules, and a gap in half of the choices."""
    for goal in range(count // 4):
        yield from (f"input x{goal}: number 0..100", f"input a{goal}: yes/no", f"goal g{goal}: one of low, high")
        limit, sign = draw.randrange(1, 99), draw.choice([">", ">="])
        premises = (f"x{goal} {side} {limit} and {no}a{goal}" for side in ("<", sign) for no in ("", "not "))
        for index, premise in enumerate(premises):
            yield f"rule r{goal}_{index}: if {premise} then g{goal} is {draw.choice(['low', 'high'])}"


KINDS: dict[str, Callable[[int, random.Random], Iterator[str]]] = {
    kind.__name__: kind for kind in (layers, grid, decision_list, votes, goals)
}


def measure(kind: str, count: int, seed: int) -> float:
    """Print one row, and give the worse of its ratios."""
    text = "\n".join(KINDS[kind](count, random.Random(seed)))
    found: Counter[str] = Counter()

    def check() -> None:
        found.clear()
        found.update(problem.code for problem in inspect(read(Source("synthetic.rules", text))))

    def fmt() -> None:
        lay_out(read(Source("synthetic.rules", text)).files[-1])

    load, *ours = (seconds(work, repeats=2) for work in (lambda: hedgerow.loads(text), check, fmt))
    figures = "".join(f"{spent:8.2f} s{spent / load:6.2f}x" for spent in ours)
    print(f"{kind:<14}{count:>7,}{load:8.2f} s{figures}  {dict(found)}", flush=True)
    return max(ours) / load


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", metavar="KIND", default=list(KINDS), help=", ".join(KINDS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[2_000, 10_000, 20_000])
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(f"{hardware()}\n{'':<14}{'rules':>7}{'load':>10}{'check':>17}{'fmt':>17}  found")
    runs = [(count, measure(kind, count, arguments.seed)) for kind in arguments.kinds for count in arguments.sizes]
    return int(any(count >= 10_000 and ratio > TARGET for count, ratio in runs))


if __name__ == "__main__":
    sys.exit(main())
