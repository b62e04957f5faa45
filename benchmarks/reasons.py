"""What reasons cost on 200 inputs, and how far sampled effects are from a long run of random orders.

    python benchmarks/reasons.py [--errors]

The rulebases and answers are synthetic. Times are processor seconds for a case that is run and then explained.
"""

import random
import sys

import numpy as np
from timing import hardware, seconds

import hedgerow

INPUTS = 200


def votes(draw, rules):
    """Rules of up to three conditions on signs and numbers, for and against five diagnoses."""
    lines = [f"input x{n}: " + ("yes/no" if n % 2 else "number 0..10 term high = ramp(2, 8)") for n in range(INPUTS)]
    lines.append("goal g: one of a, b, c, d, e")
    for n in range(rules):
        parts = [f"x{k}" if k % 2 else f"x{k} is high" for k in draw.sample(range(INPUTS), draw.randint(1, 3))]
        head = f"{draw.choice(['', '', 'not '])}g is {draw.choice('abcde')} cf {draw.randint(5, 40) / 100}"
        lines.append(f"rule {n}: if {' and '.join(parts)} then {head}")
    return lines, {f"x{n}": draw.random() < 0.7 if n % 2 else draw.randint(0, 10) for n in range(INPUTS)}


def signs(goal, rules):
    lines = [*(f"input x{n}: yes/no" for n in range(INPUTS)), goal, *rules]
    return lines, {f"x{n}": True for n in range(INPUTS)}


def examples():
    draw = random.Random(1)
    yield "400 rules on five diagnoses", *votes(draw, 400)
    yield "1,000 rules on five diagnoses", *votes(draw, 1000)
    rules = [f"rule {n}: if x{n} then {'' if n % 3 else 'not '}g cf {draw.randint(2, 30) / 100}" for n in range(INPUTS)]
    yield "every input for or against one goal", *signs("goal g", rules)
    rules = [f"rule {n}: if x{n} then g cf {0.9 if n < 3 else 0.003}" for n in range(INPUTS)]
    yield "three strong causes among weak ones", *signs("goal g", rules)
    total = " + ".join(f"{1 + 20 * (n < 4)} * x{n}" for n in range(INPUTS))
    yield "a score against a threshold", *signs("goal g", [f"rule 1: if {total} >= 150 then g"])
    lines = [*(f"input x{n}: number 0..10" for n in range(INPUTS)), "goal g"]
    lines += [f"rule {n}: if x{n} + x{(n + 1) % INPUTS} * 2 > {n % 25 + 2} then g cf 0.02" for n in range(INPUTS)]
    yield "a formula in every rule", lines, {f"x{n}": draw.randint(0, 10) for n in range(INPUTS)}


def by_random_orders(book, case, orders=10_000):
    """Each answer's mean gain as the answers arrive, through `run_table`."""
    draw, names, gains = np.random.default_rng(7), list(case), np.zeros(len(case))
    for _ in range(orders // 200):
        places = np.array([draw.permutation(len(names)) for _ in range(200)])
        known = places[:, None, :] < np.arange(len(names) + 1)[None, :, None]
        table = {name: np.where(known[..., k].ravel(), float(case[name]), np.nan) for k, name in enumerate(names)}
        worths = book.run_table(table)["g"].reshape(200, -1)
        gains += np.take_along_axis(np.diff(worths), places, axis=1).sum(axis=0)
    return dict(zip(names, gains / orders, strict=True))


def main():
    print(hardware())
    print(f"{'':<40}{'findings':>10}{'missing':>10}{'summary':>10}{'as_json':>10}")
    for name, lines, case in examples():
        book = hedgerow.loads("\n".join(lines))
        half = dict(list(case.items())[: INPUTS // 2])
        works = [
            lambda book=book, case=case: book.run(case).findings("g"),
            lambda book=book: book.run({}).missing("g"),
            lambda book=book, half=half: book.run(half).summary(),
            lambda book=book, case=case: book.run(case).as_json(),
        ]
        for _ in range(500):  # as in a service, which has compiled the rules
            book.run(case).as_json()
        print(f"{name:<40}" + "".join(f"{seconds(work, 2):>10.5f}" for work in works), end="", flush=True)
        if "--errors" in sys.argv and "diagnoses" not in name:
            found = {finding.input: finding.effect for finding in book.run(case).findings("g")}
            errors = (abs(found.get(key, 0) - gain) for key, gain in by_random_orders(book, case).items())
            print(f"   largest difference {max(errors):.4f}", end="")
        print()


if __name__ == "__main__":
    main()
