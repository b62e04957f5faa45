"""Tuned rules beside the same rules untuned and beside `votes`, on held-out rows; Mackey-Glass; and the time to fit.

Usage: python benchmarks/tuning.py [accuracy] [sugeno] [speed]    (default: all)
Needs: pip install pandas
"""

import sys
import warnings
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit
from timing import hardware, row, seconds

import hedgerow
from hedgerow.learn import EvoCClassifier, TunedClassifier, TunedRegressor

EXAMPLES = Path(__file__).parents[1] / "examples"
SPLITS = 10

ADULT = """
input age: number  term young = ramp(40, 30)  term senior = ramp(50, 70)
input education_num: number  term long = ramp(8, 12)  term short = ramp(8, 4)
input hours_per_week: number  term long = ramp(50, 80)  term short = ramp(25, 10)
input capital_gain: number  term large = ramp(10000, 50000)
input capital_loss: number  term large = ramp(500, 4000)
input marital_status: one of "Married-civ-spouse", "Never-married", Divorced, Separated, Widowed,
  "Married-spouse-absent", "Married-AF-spouse"
goal income: one of "<=50K", ">50K" exclusive
fact income is "<=50K" cf 0.4
rule 1: if age is young then income is "<=50K" cf 0.3
rule 2: if age is senior then income is ">50K" cf 0.6
rule 3: if education_num is long then income is ">50K" cf 0.7
rule 4: if education_num is short then income is "<=50K" cf 0.3
rule 5: if hours_per_week is long then income is ">50K" cf 0.7
rule 6: if hours_per_week is short then income is "<=50K" cf 0.8
rule 7: if capital_gain is large then income is ">50K" cf 0.5
rule 8: if capital_loss is large then income is ">50K" cf 0.3
rule 9: if marital_status is "Married-civ-spouse" then income is ">50K" cf 0.3
"""
WDBC = """
input worst_radius: number  term large = ramp(20, 30)  term small = ramp(14, 8)
input worst_texture: number  term rough = ramp(15, 25)
input worst_concave_points: number  term many = ramp(0.2, 0.3)  term few = ramp(0.05, 0)
input worst_smoothness: number  term uneven = ramp(0.1, 0.2)
goal diagnosis: one of benign, malignant
fact diagnosis is benign cf 0.3
rule 1: if worst_radius is large then diagnosis is malignant cf 0.5
rule 2: if worst_radius is small then diagnosis is benign cf 0.5
rule 3: if worst_texture is rough then diagnosis is malignant cf 0.5
rule 4: if worst_concave_points is many then diagnosis is malignant cf 0.5
rule 5: if worst_concave_points is few then diagnosis is benign cf 0.5
rule 6: if worst_smoothness is uneven then diagnosis is malignant cf 0.5
"""
HEPATITIS = """
input bilirubin: number  term high = ramp(0.5, 1.5)
input albumin: number  term low = ramp(4.5, 3.5)
input protime: number  term low = ramp(70, 50)
input ascites: yes/no
input spiders: yes/no
input varices: yes/no
goal class: one of live, die exclusive
fact class is live cf 0.5
rule 1: if bilirubin is high then class is die cf 0.6
rule 2: if albumin is low then class is die cf 0.4
rule 3: if protime is low then class is die cf 0.3
rule 4: if ascites then class is die cf 0.3
rule 5: if spiders then class is die cf 0.6
rule 6: if varices then class is die cf 0.7
"""
GUESSES = {
    "heart": (EXAMPLES / "heart_guessed.rules").read_text("utf-8"),
    "adult": ADULT,
    "wdbc": WDBC,
    "hepatitis": HEPATITIS,
}


def table(name, book, most=1500):
    frame = pd.read_csv(next((EXAMPLES / "data").glob(f"{name}.csv*")), na_values="?", nrows=most)
    return frame[list(book.inputs)], frame.iloc[:, -1]


def right(book, X, y):
    """The accuracy of a file as it stands. A yes/no is yes from 0.5 up."""
    (goal,) = book.goals
    values = book.run_table(X)[goal]
    return ((values if book.goals[goal].values else values >= 0.5) == y).mean()


def accuracy():
    print(f"Accuracy on a held-out third, over {SPLITS} splits")
    for name, text in GUESSES.items():
        X, y = table(name, book := hedgerow.loads(text))
        figures = []
        for train, test in StratifiedShuffleSplit(SPLITS, test_size=1 / 3, random_state=0).split(X, y):
            held = X.iloc[test], y.iloc[test]
            few, tuned = (TunedClassifier(book).fit(X.iloc[rows], y.iloc[rows]) for rows in (train[:40], train))
            votes = EvoCClassifier(random_state=0).fit(X.iloc[train], y.iloc[train]).score(*held)
            figures.append([*(right(rules, *held) for rules in (book, few.rulebase_, tuned.rulebase_)), votes])
        guessed, few, tuned, votes = np.mean(figures, axis=0)
        worst = min(few - guessed for guessed, few, *_ in figures)
        line = f"guessed {guessed:.1%}  40 rows {few:.1%} (at worst {worst:+.1%})  tuned {tuned:.1%}  votes {votes:.1%}"
        print(f"{name:<12}{line}", flush=True)


def mackey_glass():
    """Synthetic: x' = 0.2 x(t − 17) / (1 + x(t − 17)¹⁰) − 0.1 x, from 1.2. The target is x(t + 6) (Jang, 1993)."""
    x = [0.0] * 170 + [1.2]
    for _ in range(12_000):
        late = (x[-171] + x[-170]) / 2
        x.append(x[-1] * np.exp(-0.01) + 2 * late / (1 + late**10) * (1 - np.exp(-0.01)))
    series, times = np.array(x[170::10]), np.arange(118, 1118)
    return pd.DataFrame({f"x{lag}": series[times - lag] for lag in (18, 12, 6, 0)}), series[times + 6]


def sugeno_rules(names, coefficients):
    """Two bells on each input, and a linear formula for each of the 16 ways to combine them."""
    lines = ["set and = product", "goal next: number combine mean"]
    lines += [f"input {x}: number term low = bell(0.4, 0.45, 2) term high = bell(1.3, 0.45, 2)" for x in names]
    formula = " + ".join(
        f"{number:.3f}{factor}" for number, factor in zip(coefficients, [*(f" * {x}" for x in names), ""], strict=True)
    )
    for number, terms in enumerate(product(("low", "high"), repeat=len(names))):
        premise = " and ".join(f"{x} is {term}" for x, term in zip(names, terms, strict=True))
        lines.append(f"rule {number + 1}: if {premise} then next = {formula}")
    return hedgerow.loads("\n".join(lines))


def sugeno():
    print("Mackey-Glass: root mean squared error on the last 500 rows, after tuning on the first 500")
    X, y = mackey_glass()
    line = np.linalg.lstsq(np.column_stack([X[:500], np.ones(500)]), y[:500])[0]
    for start, coefficients in {"no change": [0, 0, 0, 1, 0], "the best straight line": line}.items():
        book = sugeno_rules(X.columns, coefficients)
        tuned = TunedRegressor(book).fit(X[:500], y[:500]).rulebase_
        before, after = (np.sqrt(((x.run_table(X[500:])["next"] - y[500:]) ** 2).mean()) for x in (book, tuned))
        print(f"starting from {start:<24}{before:.4f} to {after:.4f}", flush=True)


def speed():
    for name, rows in ("adult", 1000), ("heart", 303):
        X, y = table(name, book := hedgerow.loads(GUESSES[name]), rows)
        ours = seconds(partial(TunedClassifier(book).fit, X, y), 5)
        theirs = seconds(partial(EvoCClassifier(random_state=0).fit, X, y), 5)
        row(f"{name}: ten rules, {rows:,} rows, cross-validated", ours, theirs, "votes", "s")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(hardware())
    for part in (accuracy, sugeno, speed):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            part()
