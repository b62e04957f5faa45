"""Speed of `run_table`, each workload beside the same sums written by hand in numpy. All the data is synthetic.

    python benchmarks/tables.py [--rows N] [--seed N]

The hand-written floor checks no cell, and gives no ranges, settled flags or errors. Its answers must equal ours.
Rates are rows per second of processor time.
"""

import argparse

import numpy as np
from timing import hardware, race

import hedgerow

SMALL = 1_000
WARDS = ["medical", "surgical", "acute", "day case", "maternity"]
CLASSES = ["low", "raised", "high", "urgent"]
NUMBERS = ["a", "b", "c", "d"]

MIXED = f"""
input a: number 0..100  term high = ramp(40, 80)
input b: number 0..100  term low = ramp(60, 20)
input ward: one of {", ".join(f'"{ward}"' for ward in WARDS)}
input smoker: yes/no
goal review
goal risk: one of low, high
rule 1: if a is high and smoker then review cf 0.7
rule 2: if b is very low or ward is acute then review cf 0.4
rule 3: if review and ward in (medical, surgical) then risk is high cf 0.9
rule 4: if ward is "day case" then risk is low cf 0.5
"""

CURVED = """
input a: number 0..100  term mid = gaussian(50, 15)  term high = s(40, 90)
input b: number 0..100  term high = sigmoid(60, 0.2)  term mid = bell(50, 20, 2)
goal alarm
rule 1: if a is mid and b is high then alarm cf 0.8
rule 2: if a is high or b is mid then alarm cf 0.5
"""

DRUGS = [f"drug{number}" for number in range(30)]


def compare(label, book, table, by_hand, goal, floor="numpy by hand"):
    ours, theirs = np.asarray(book.run_table(table)[goal]), by_hand(table)
    assert np.allclose(ours, theirs) if ours.dtype == float else (ours == theirs).all(), label
    count = len(theirs)
    race(f"{label}, {count:,} rows", lambda: book.run_table(table), {floor: lambda: by_hand(table)}, count)


def decision_list(random, count):
    """Ten rules of two comparisons each. Skipping unknown, a missing number fails a test just as NaN does in numpy."""
    tests = [
        (*random.choice(NUMBERS, 2, replace=False), random.integers(55, 90), random.integers(10, 45), CLASSES[i % 4])
        for i in range(10)
    ]
    rules = [f"rule {i}: if {x} > {m} and {y} <= {n} then risk is {c}" for i, (x, y, m, n, c) in enumerate(tests)]
    declared = [*(f"input {name}: number 0..100" for name in NUMBERS), f"goal risk: one of {', '.join(CLASSES)}"]
    book = hedgerow.loads("\n".join([*declared, "first match skipping unknown", *rules, "otherwise risk is low end"]))

    def by_hand(table):
        return np.select([(table[x] > m) & (table[y] <= n) for x, y, m, n, _ in tests], [t[-1] for t in tests], "low")

    table = {name: random.uniform(0, 100, count) for name in NUMBERS}
    compare("10-rule list", book, table, by_hand, "risk", "numpy.select")
    holes = {name: np.where(random.random(count) < 0.2, np.nan, column) for name, column in table.items()}
    compare("10-rule list, 20% missing", book, holes, by_hand, "risk", "numpy.select")


def evidence_against(random, count):
    """Twenty rules of two premises each, alternately for and against. A missing answer gives its rules no strength."""
    names = [f"sign{number}" for number in range(12)]
    tests = [(*random.choice(names, 2, replace=False), random.integers(20, 90) / 100) for _ in range(20)]
    rules = [f"rule {i}: if {x} and {y} then {'not ' * (i % 2)}ill cf {cf}" for i, (x, y, cf) in enumerate(tests)]
    book = hedgerow.loads("\n".join([*(f"input {name}: yes/no" for name in names), "goal ill", *rules]))

    def by_hand(table):
        doubts = [np.ones(count), np.ones(count)]
        for i, (x, y, cf) in enumerate(tests):
            doubts[i % 2] *= 1 - cf * np.minimum(table[x], table[y])
        return (doubts[1] - doubts[0]) / np.maximum(*doubts)

    def with_gaps(table):
        return by_hand({name: np.fmax(column, 0) for name, column in table.items()})

    table = {name: random.random(count) for name in names}
    compare("for and against", book, table, by_hand, "ill")
    holes = {name: np.where(random.random(count) < 0.2, np.nan, column) for name, column in table.items()}
    compare("for and against, 20% missing", book, holes, with_gaps, "ill")


def curved_shapes(random, count):
    import skfuzzy as fuzz

    def by_hand(table):
        a, b = table["a"], table["b"]
        first = 0.8 * np.minimum(fuzz.gaussmf(a, 50, 15), fuzz.sigmf(b, 60, 0.2))
        second = 0.5 * np.maximum(fuzz.smf(a, 40, 90), fuzz.gbellmf(b, 20, 2, 50))
        return first + second - first * second

    table = {name: random.uniform(0, 100, count) for name in "ab"}
    compare("curved shapes", hedgerow.loads(CURVED), table, by_hand, "alarm", "scikit-fuzzy")


def variables(random, count):
    """One rule over 30 drugs and 60 facts about pairs of them."""
    pairs = sorted({tuple(random.choice(DRUGS, 2, replace=False)) for _ in range(60)})
    facts = [f"fact interacts({first}, {second})" for first, second in pairs]
    rule = "rule 1: if takes(?x) and takes(?y) and interacts(?x, ?y) then alert cf 0.9"
    book = hedgerow.loads("\n".join(["input takes(?drug): yes/no", "goal alert", *facts, rule]))

    def by_hand(table):
        found = np.zeros(count, bool)
        for first, second in pairs:
            found |= table[f"takes({first})"] & table[f"takes({second})"]
        return 0.9 * found

    table = {f"takes({drug})": random.random(count) < 0.1 for pair in pairs for drug in pair}
    compare("variables", book, table, by_hand, "alert")


def mixed_table(random, count, missing=0.0):
    table = {name: random.uniform(0, 100, count).round(2) for name in "ab"}
    table["ward"] = np.array(WARDS, object)[random.integers(0, len(WARDS), count)]
    table["smoker"] = np.array(["no", "yes"], object)[random.integers(0, 2, count)]
    for column in table.values():
        column[random.random(count) < missing] = None
    return table


def text_choices(random, count):
    import pandas as pd
    import polars as pl
    import pyarrow as pa
    import pyarrow.compute as pc

    def equals(column, text):
        if isinstance(column, pa.ChunkedArray):
            return np.asarray(pc.equal(column, text).fill_null(False))
        return np.asarray(column.eq_missing(text) if isinstance(column, pl.Series) else column == text)

    def by_hand(table):
        a, b, ward = np.asarray(table["a"]), np.asarray(table["b"]), table["ward"]
        first = 0.7 * np.minimum(np.fmax((a - 40) / 40, 0), equals(table["smoker"], "yes"))
        second = 0.4 * np.maximum(np.minimum(np.fmax((60 - b) / 40, 0), 1) ** 2, equals(ward, "acute"))
        high = 0.9 * np.minimum(first + second - first * second, equals(ward, "medical") | equals(ward, "surgical"))
        low = 0.5 * equals(ward, "day case")
        return np.select([high > low, low > 0], ["high", "low"], None)

    book = hedgerow.loads(MIXED)
    for missing in (0.0, 0.2) if count > SMALL else (0.0,):
        table = mixed_table(random, count, missing)
        arrow = pa.table({name: pa.array(cells, from_pandas=True) for name, cells in table.items()})
        kinds = {"dict": table, "pandas": pd.DataFrame(table), "polars": pl.from_arrow(arrow), "Arrow": arrow}
        for kind, frame in kinds.items():
            compare(f"text choices, {kind}" + ", 20% missing" * bool(missing), book, frame, by_hand, "risk")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rows", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(hardware())
    for workload in (decision_list, evidence_against, curved_shapes, variables, text_choices):
        for count in (SMALL, arguments.rows):
            workload(np.random.default_rng(arguments.seed), count)


if __name__ == "__main__":
    main()
