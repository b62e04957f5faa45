"""The RADD paper's protocol on UCI Adult: train on 500 stratified rows, test on 2,500, and vary the sensitivity.

python examples/adult_sensitivity.py [--target occupation] [--plot sensitivity.png]

Adult is a census table and holds no diseases. Its occupations give a long list to narrow; its usual target, income,
gives a list of at most two.
"""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import train_test_split

from hedgerow.learn import RADDClassifier
from hedgerow.tables.reading import read_columns

SENSITIVITIES = range(0, 101, 10)


def measure(table, target, seed):
    """For each sensitivity, the mean length of the list, and how often it holds the right value."""
    complete = np.flatnonzero(np.all([np.not_equal(cells, None) for cells in table.values()], axis=0))
    train, test = train_test_split(
        complete, train_size=500, test_size=2500, stratify=table[target][complete], random_state=seed
    )
    inputs = {name: cells[train] for name, cells in table.items() if name != target}
    network = RADDClassifier(spread=0.85, error_goal=0.1, random_state=seed).fit(inputs, table[target][train])
    book, lists = network.rulebase_, []
    for row in test:
        case = {name: table[name][row] for name in book.inputs}
        # A category that the 500 rows seldom or never showed is one the rules do not know.
        known = {name: cell for name, cell in case.items() if cell in (book.inputs[name].values or [cell])}
        result = book.run(known)
        ranked = [dict(result.ranked("label", sensitivity)) for sensitivity in SENSITIVITIES]
        lists.append([(len(values), table[target][row] in values) for values in ranked])
    print(f"{target}: {len(network.classes_)} values, {network.n_units_} units, from {len(complete):,} complete rows")
    return np.mean(lists, axis=0).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", nargs="+", default=["income", "occupation"], metavar="COLUMN")
    parser.add_argument("--plot", default="sensitivity.png")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    table = read_columns(Path(__file__).parent / "data" / "adult.csv.gz")
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    left, right = figure.subplots(1, 2)
    for target in arguments.target:
        lengths, hits = measure(table, target, arguments.seed)
        print("sensitivity" + "".join(f"{sensitivity:6}" for sensitivity in SENSITIVITIES))
        print("list length" + "".join(f"{length:6.1f}" for length in lengths))
        print("hit rate   " + "".join(f"{hit:6.0%}" for hit in hits))
        left.plot(SENSITIVITIES, lengths, marker="o", label=target)
        right.plot(SENSITIVITIES, 100 * hits, marker="o", label=target)
    left.set(xlabel="sensitivity", ylabel="mean length of the list", ylim=0)
    right.set(xlabel="sensitivity", ylabel="lists that hold the right value (%)", ylim=(0, 102))
    left.legend()
    figure.suptitle("RADD on UCI Adult: 500 rows to train, 2,500 to test")
    figure.savefig(arguments.plot)


if __name__ == "__main__":
    main()
