"""Repeat the tibial papers' comparison of k-means, GA clustering and PSO-KM, over many seeds.

python examples/compare_clusterings.py [--seeds 100] [--raw]

The papers' 484 subjects are not public, so it uses the 507 real people of bdims.csv, and a SYNTHETIC cohort.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.preprocessing import scale

import hedgerow
from hedgerow.learn import GAClustering, PSOKMeans
from hedgerow.learn.clustering import accuracy_rate, compare

DATA = Path(__file__).parent / "data"
COLUMNS = ("age", "weight", "height")
CLUSTERS = ("cluster1", "cluster2", "cluster3")
ROTATIONS = ("rter", "rtir", "lter", "ltir")
METHODS = {
    "k-means, 1 start": lambda seed: KMeans(3, init="random", n_init=1, random_state=seed),
    "k-means, 10 starts": lambda seed: KMeans(3, n_init=10, random_state=seed),
    "GA": lambda seed: GAClustering(3, standardize=False, random_state=seed),
    "PSO-KM": lambda seed: PSOKMeans(3, standardize=False, random_state=seed),
}
# The least, commonest and greatest age, weight and height. The limits at 30 years, 60 kg and 1.70 m are the papers';
# the rest is made up.
SYNTHETIC_BODIES = {
    "cluster1": ((31, 35, 65), (50, 70, 100), (1.50, 1.67, 1.88)),
    "cluster2": ((17, 20, 30), (42, 55, 60), (1.48, 1.63, 1.70)),
    "cluster3": ((17, 21, 30), (61, 67, 98), (1.71, 1.75, 1.95)),
}
ANGLES = {"type1": (5, 20), "type2": (21, 65), "type3": (66, 90)}


def synthetic_cohort(seed=0):
    """484 made-up subjects, with exactly Table 3's count of each type of each rotation in each cluster."""
    rng, cohort = np.random.default_rng(seed), {name: [] for name in (*COLUMNS, *ROTATIONS)}
    counts = list(csv.DictReader((DATA / "tibial_counts.csv").read_text().splitlines()))
    for cluster, bodies in SYNTHETIC_BODIES.items():
        for rotation in ROTATIONS:
            rows = [row for row in counts if row["rotation"] == rotation]
            angles = np.concatenate([rng.uniform(*ANGLES[row["type"]], int(row[cluster])) for row in rows])
            cohort[rotation] += list(rng.permutation(angles))
        for name, shape in zip(COLUMNS, bodies, strict=True):
            cohort[name] += list(rng.triangular(*shape, len(angles)))
    return {name: np.round(cells, 2 if name == "height" else 0) for name, cells in cohort.items()}


def real_people():
    rows = list(csv.DictReader((DATA / "bdims.csv").read_text().splitlines()))
    return {name: np.array([float(row[name]) for row in rows]) for name in COLUMNS}


def type_rate(scored, labels, reference, matches):
    """The PSO-KM paper's Table 6, averaged: each type's share of a found cluster against its share of the true one."""
    rates = []
    for match in matches:
        for rotation in ROTATIONS:
            true, found = (
                scored[f"{rotation}_type"][rows] for rows in (reference == match.group, labels == match.cluster)
            )
            rates += [accuracy_rate(sum(true == t), len(true), sum(found == t), len(found)) for t in ANGLES]
    return np.nanmean(rates)


def report(title, people, seeds, raw):
    scored = hedgerow.load("tibial").run_table(people)
    reference = np.array([CLUSTERS.index(cluster) for cluster in scored["cluster"]])
    points = np.column_stack([people[name] for name in COLUMNS])
    points, typed = points if raw else scale(points), "rter" in people
    headings = ["error", "worst", "Rand", "adjusted", "size rate", *["type rate"] * typed]
    print(f"{title}, {seeds} seeds\n{'':18}" + "".join(f"{heading:>11}" for heading in headings))
    for name, make in METHODS.items():
        runs = []
        for seed in range(seeds):
            fitted = make(seed).fit(points)
            found = compare(fitted.labels_, reference)
            by_type = type_rate(scored, fitted.labels_, reference, found.matches) if typed else 0
            runs.append((fitted.inertia_, found.rand, found.adjusted_rand, found.accuracy_rate, by_type))
        error, rand, adjusted, by_size, by_type = np.mean(runs, axis=0)
        figures = f"{error:11.1f}{max(runs)[0]:11.1f}{rand:11.3f}{adjusted:11.3f}{by_size:11.1%}"
        print(f"{name:18}{figures}" + f"{by_type:11.1%}" * typed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--raw", action="store_true", help="do not standardise the columns")
    arguments = parser.parse_args()
    report("507 real people (bdims) against the papers' thresholds", real_people(), arguments.seeds, arguments.raw)
    print()
    report("484 SYNTHETIC subjects that match Table 3", synthetic_cohort(), arguments.seeds, arguments.raw)
