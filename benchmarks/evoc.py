"""EvoC's accuracy through its exported text, beside a forest and an explainable boosting machine, and its time to fit
beside ex-fuzzy and wittgenstein's RIPPER.

Usage: python benchmarks/evoc.py [accuracy] [unseen] [boosting] [averaging] [speed] [growth]    (default: all)
       python benchmarks/evoc.py accuracy|boosting|averaging TABLE.csv ...    (a table's last column is its class)
Needs: pip install pandas ex-fuzzy wittgenstein interpret-core
"""

import sys
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedShuffleSplit
from timing import hardware, row, seconds

import hedgerow
from hedgerow.learn import EvoCClassifier
from hedgerow.learn.splits import size_of

DATA = Path(__file__).parents[1] / "examples" / "data"
FORMS = ("list", "votes")


def table(name):
    """A file, or the name of a shipped table."""
    frame = pd.read_csv(name if Path(name).is_file() else next(DATA.glob(f"{name}.csv*")), na_values="?")
    return frame.iloc[:, :-1], frame.iloc[:, -1].astype(str)


def splits(X, y, count):
    for train, test in StratifiedShuffleSplit(count, test_size=0.34, random_state=0).split(X, y):
        yield X.iloc[train], y.iloc[train], X.iloc[test], y.iloc[test]


def dense(X):
    """For the peers, which take neither text nor missing values."""
    return pd.get_dummies(X, drop_first=True).astype(float)


def report(name, X, y, count):
    line = f"{name:<24}"
    for form in FORMS:
        figures = []
        for train, labels, test, truth in splits(X, y, count):
            learner = EvoCClassifier(form, random_state=0).fit(train, labels)
            book = hedgerow.loads(learner.rules_)
            right = book.run_table(test)[y.name] == truth
            loss = log_loss(truth, learner.predict_proba(test), labels=learner.classes_)
            figures.append((right.mean(), right.groupby(truth).mean().mean(), size_of(book).conditions, loss))
        right, balanced, size, loss = np.mean(figures, axis=0)
        line += f"{form} {right:6.1%} (balanced {balanced:.1%}, {size:5.1f} conditions, log loss {loss:.3f})  "
    forest = [RandomForestClassifier(random_state=0).fit(a, b).score(c, d) for a, b, c, d in splits(dense(X), y, count)]
    print(f"{line}forest {np.mean(forest):.1%}", flush=True)


def accuracy(*paths):
    usual = {"hepatitis": 20, "wbcd": 20, "wdbc": 20, "heart": 20, "dermatology": 20, "adult": 3}
    for name, count in (dict.fromkeys(paths, 5) or usual).items():
        report(Path(name).stem, *table(name), count)


def boosting(*paths):
    """Votes against the explainable boosting machine, each with its defaults."""
    from interpret.glassbox import ExplainableBoostingClassifier

    def scores(learner, X, y):
        figures = []
        for train, labels, test, truth in splits(X, y, 5):
            learner.fit(train, labels)
            loss = log_loss(truth, learner.predict_proba(test), labels=learner.classes_)
            figures.append((np.mean(learner.predict(test) == truth), loss))
        return np.mean(figures, axis=0)

    line = "{:<24}votes {:6.1%} (log loss {:.3f})  boosting machine {:6.1%} (log loss {:.3f})"
    learners, rows = (EvoCClassifier(random_state=0), ExplainableBoostingClassifier(random_state=0, n_jobs=1)), []
    for name in paths or ("hepatitis", "heart", "wbcd", "wdbc"):
        rows.append(np.concatenate([scores(learner, *table(name)) for learner in learners]))
        print(line.format(Path(name).stem, *rows[-1]), flush=True)
    print(line.format("mean", *np.mean(rows, axis=0)))


def averaging(*paths):
    """Whether a forest leads by its size or by averaging, on one split."""
    for name in paths or ("dermatology",):
        X, y = table(name)
        train, labels, test, truth = next(splits(X, y, 1))
        learners = [EvoCClassifier(random_state=seed).fit(train, labels) for seed in range(4)]
        shares = np.mean([learner.predict_proba(test) for learner in learners], axis=0)
        alone = np.mean([learner.score(test, truth) for learner in learners])
        together = np.mean(learners[0].classes_[shares.argmax(axis=1)] == truth)
        print(f"{Path(name).stem}: votes {alone:.1%}, and {together:.1%} with four seeds averaged")
        train, labels, test, truth = next(splits(dense(X), y, 1))
        for trees in (1, 10, 100):
            forest = RandomForestClassifier(trees, random_state=0).fit(train, labels)
            conditions = sum(tree.tree_.node_count // 2 for tree in forest)
            print(f"  a forest of {trees}: {forest.score(test, truth):.1%} with {conditions:,} conditions", flush=True)


def synthetic(rows, classes, seed=0):
    """Each class has its own odds for 30 categories, and a tenth of the cells are missing."""
    generator = np.random.default_rng(seed)
    labels = generator.choice(classes, rows, p=generator.dirichlet(np.full(classes, 8.0)))
    odds = generator.dirichlet(np.full(3, 0.4), (30, classes)).cumsum(axis=2)[:, labels, :2]
    cells = np.array(list("abc"), object)[(generator.random((30, rows, 1)) > odds).sum(axis=2)]
    cells[generator.random(cells.shape) < 0.1] = None
    return pd.DataFrame(cells.T).add_prefix("sign_"), pd.Series(labels, name="label").astype(str)


def unseen():
    for name in ("iris", "wine", "digits"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        report(name, X, y.astype(str), 5)
    report("synthetic, 20 classes", *synthetic(1000, 20), 5)


def speed():
    from ex_fuzzy.evolutionary_fit import BaseFuzzyRulesClassifier
    from wittgenstein import RIPPER

    def compare(name, X, y, peer, fit, repeats):
        theirs = seconds(fit, repeats)
        for form in FORMS:
            ours = seconds(partial(EvoCClassifier(form, random_state=0).fit, X, y), repeats)
            row(f"fit {form}, {name}", 1 / ours, 1 / theirs, peer)

    def fit_ex_fuzzy(X, y):
        BaseFuzzyRulesClassifier().fit(X, y)

    for name in ("hepatitis", "wbcd", "wdbc"):
        X, y, *_ = next(splits(*table(name), 1))
        numbers = dense(X).fillna(dense(X).median()).to_numpy()
        compare(name, X, y, "ex-fuzzy", partial(fit_ex_fuzzy, numbers, pd.factorize(y)[0]), 3)
    X, y, *_ = next(splits(*table("adult"), 1))
    plain = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), object)).fillna("?")
    compare("adult", X, y, "RIPPER", lambda: RIPPER(random_state=0).fit(plain, y.astype(object), pos_class=">50K"), 1)


def growth():
    for rows, columns in ((1000, 20), (10_000, 20), (100_000, 20), (1_000_000, 20), (1000, 2000)):
        X, y = datasets.make_classification(rows, columns, n_informative=8, random_state=0)
        times = (seconds(partial(EvoCClassifier(form, random_state=0).fit, X, y), 1) for form in FORMS)
        print(
            f"synthetic, {rows:>9,} rows × {columns:<5} " + "list {:.2f} s, votes {:.2f} s".format(*times), flush=True
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(hardware())
    parts = {part.__name__: part for part in (accuracy, unseen, boosting, averaging, speed, growth)}
    paths = [word for word in sys.argv[1:] if word not in parts]
    for name in [word for word in sys.argv[1:] if word in parts] or parts:
        parts[name](*paths)
