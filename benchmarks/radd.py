"""RADD, through its exported rules, against scikit-learn's default random forest, over five stratified 66/34 splits.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/radd.py [TABLE.csv ...]

A table's last column is its class.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedShuffleSplit
from timing import hardware

from hedgerow.learn import RADDClassifier
from hedgerow.tables.reading import read_columns

DATA = Path(__file__).parent.parent / "examples" / "data"
USUAL = ["dermatology.csv", "hepatitis.csv", "wbcd.csv", "wdbc.csv", "bdims.csv", "adult.csv.gz"]


def trial(estimator, inputs, labels, train, test):
    """Accuracy, the time to fit, and the time to fit and predict."""
    known, unseen, start = inputs.iloc[train], inputs.iloc[test], time.process_time()
    estimator.fit(known, labels[train])
    fitted = time.process_time()
    right = np.mean(estimator.predict(unseen) == labels[test])
    return right, fitted - start, time.process_time() - start


def compare(name, table):
    inputs, labels = table.iloc[:, :-1], table.iloc[:, -1].to_numpy(str)
    coded, runs, units = pd.get_dummies(inputs, dtype=float), [], []
    for seed, split in enumerate(StratifiedShuffleSplit(5, test_size=0.34, random_state=0).split(inputs, labels)):
        network, forest = RADDClassifier(random_state=seed), RandomForestClassifier(random_state=seed)
        runs.append([trial(network, inputs, labels, *split), trial(forest, coded, labels, *split)])
        units.append(network.n_units_)
    ours, theirs = np.mean(runs, axis=0)[:, 0]
    fit, both = np.median([np.divide(*run)[1:] for run in runs], axis=0)
    figures = f"{ours:8.1%}{theirs:8.1%}{100 * (ours - theirs):+7.1f}{np.mean(units):7.0f}{fit:9.2f}x{both:12.2f}x"
    print(f"{name:20}{len(labels):7,}{len(set(labels)):8}{figures}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="tables to use instead of the usual ones")
    given = parser.parse_args().tables
    print(f"{hardware()}\n{'':23}rows classes    RADD  forest   lead  units  fit time  and predict")
    for path in given or [DATA / name for name in USUAL]:
        compare(path.name, pd.DataFrame(read_columns(path)))
    for name in () if given else ("iris", "wine", "digits"):
        compare(name, getattr(datasets, f"load_{name}")(as_frame=True).frame)


if __name__ == "__main__":
    main()
