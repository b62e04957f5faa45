"""Certainty-factor rules beside zen-engine and CLIPS, on synthetic networks. The answers are compared first.

    pip install clipspy zen-engine
    python benchmarks/certainty.py [--seed N]

The peers have no table interface for this, so they are called case by case.
"""

import argparse
from random import Random

import numpy as np
from networks import network, network_text
from peers import clips_network, zen_network
from timing import hardware, race, rate, rates, row

import hedgerow

CASES = 10


def compare(count, seed):
    inputs, goals, concluded = network(count, Random(seed))
    book, rows = hedgerow.loads(network_text(inputs, goals, concluded)), max(10_000, 10_000_000 // count)
    random = np.random.default_rng(seed)
    table = {name: random.random(rows).round(3) for name in inputs}
    holed = {name: np.where(random.random(rows) < 0.2, np.nan, column) for name, column in table.items()}
    cases = [{name: float(table[name][index]) for name in inputs} for index in range(CASES)]
    partial = [{name: float(holed[name][index]) for name in inputs} for index in range(CASES)]

    def ours(case):
        result = book.run(case)
        return [result.certainty(goal) for goal in goals]

    peers = {"zen-engine": zen_network(goals, concluded), "CLIPS": clips_network(goals, concluded)}
    scored = book.run_table(table)
    for answers in ([scored[goal][0] for goal in goals], *(peer(cases[0]) for peer in peers.values())):
        np.testing.assert_allclose(answers, ours(cases[0]), atol=1e-9)

    theirs = {name: lambda peer=peer: [*map(peer, cases)] for name, peer in peers.items()}
    race(f"{count:,} rules, one case", lambda: [*map(ours, cases)], theirs, CASES)
    race(f"{count:,} rules, one case, 20% missing", lambda: [*map(ours, partial)], theirs, CASES)
    fastest, peer = max(zip(rates([*theirs.values()], 3), theirs, strict=True))
    short = {name: column[:1000] for name, column in table.items()}
    for label, columns in (("", short), ("", table), (", 20% missing", holed)):
        speed = rate(lambda columns=columns: book.run_table(columns), length := len(columns[inputs[0]]))
        row(f"{count:,} rules, {length:,} rows{label}", speed, fastest * CASES, peer)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(hardware())
    for count in (100, 1_000, 10_000):
        compare(count, arguments.seed)
