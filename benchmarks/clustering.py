"""GA clustering and PSO-KM against scikit-learn's KMeans(n_init=10): within-cluster error, time, and growth.

OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python benchmarks/clustering.py [--seeds 10] [TABLE.csv ...]
"""

import argparse
import time
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale
from timing import hardware

from hedgerow.learn import GAClustering, PSOKMeans
from hedgerow.tables.reading import read_columns

DATA = Path(__file__).parent.parent / "examples" / "data"


def numbers(path):
    values = np.column_stack([cells for cells in read_columns(path).values() if cells.dtype.kind == "f"])
    return values[~np.isnan(values).any(axis=1)]


def blobs(rows):
    """Synthetic: twelve overlapping groups in three columns."""
    return datasets.make_blobs(rows, 3, centers=12, cluster_std=2.5, random_state=0)[0]


def fitted(estimator, points):
    start = time.process_time()
    return estimator.fit(points).inertia_, time.process_time() - start


def compare(name, values, k, seeds):
    points = scale(values)
    makers = (lambda k, random_state: KMeans(k, n_init=10, random_state=random_state)), GAClustering, PSOKMeans
    runs = np.array([[fitted(make(k, random_state=seed), points) for make in makers] for seed in range(seeds)])
    errors, times = runs[..., 0], np.median(runs[..., 1], axis=0)
    single = np.mean([KMeans(k, init="random", n_init=1, random_state=seed).fit(points).inertia_ for seed in range(20)])
    line = f"{name:20}{len(points):>9,}{k:>3}{single / errors[:, 0].mean() - 1:>+9.2%}"
    for method in (1, 2):
        excess = errors[:, method] / errors[:, 0] - 1
        line += f"{excess.mean():>+10.2%}{excess.max():>+8.2%}{times[method] / times[0]:>6.1f}x"
    print(line, flush=True)
    return times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", type=Path, help="tables to use instead of the usual ones")
    parser.add_argument("--seeds", type=int, default=10)
    arguments = parser.parse_args()
    tables = {path.name: numbers(path) for path in arguments.tables or (DATA / "bdims.csv", DATA / "adult.csv.gz")}
    if not arguments.tables:
        tables |= {name: getattr(datasets, f"load_{name}")().data for name in ("iris", "breast_cancer", "digits")}
    print(f"{hardware()}\nError above KMeans(n_init=10) with the same seed, and time as a multiple of its time")
    print(
        f"{'':20}{'rows':>9}{'k':>3}{'1 start':>9}"
        + "".join(f"{m:>10}{'worst':>8}{'time':>7}" for m in ("GA", "PSO-KM"))
    )
    for name, values in tables.items():
        for k in (3, 8):
            compare(name, values, k, arguments.seeds)
    for k in () if arguments.tables else (3, 8):
        small, large = (
            compare("synthetic blobs", blobs(rows), k, seeds) for rows, seeds in ((100_000, 3), (1_000_000, 3))
        )
        print("  ten times the rows: KMeans {:.1f}x, GA {:.1f}x, PSO-KM {:.1f}x the time".format(*large / small))


if __name__ == "__main__":
    main()
