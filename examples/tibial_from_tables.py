"""Print the shipped `tibial` rulebase, made from the two studies' tables in data/.

python examples/tibial_from_tables.py > rules/tibial.rules
"""

import csv
from pathlib import Path

from hedgerow.learn.clustering import Outcome, Region, Wording, export_clusters

DATA = Path(__file__).parent / "data"
TITLE = "Tibial rotation. Without a measured angle, a certainty is a population risk, not a finding"
HEADER = [
    "Tibial rotation by age and weight, from the tables of two studies of the same 484 healthy",
    'volunteers: "Prediction of Pathological Subjects Using Genetic Algorithms" and "Prediction of',
    'Tibial Rotation Pathologies Using Particle Swarm Optimization and K-Means Algorithms" (data:',
    "Sari and Cetiner).",
    "The graded terms for an angle near a limit are Hedgerow's own, not the studies'.",
    "Made by examples/tibial_from_tables.py.",
]
INPUTS = {
    "age": Wording(
        "How old is the subject?", "years", (0, 120), label="age", help="Only 52 of the volunteers were over 30."
    ),
    "weight": Wording(
        "What does the subject weigh?", "kg", (1, 400), label="weight", help="It matters only up to the age of 30."
    ),
}
GROUPS = {
    "cluster1": "over 30 years old",
    "cluster2": "up to 30 years old and up to 60 kg",
    "cluster3": "up to 30 years old and over 60 kg",
}
GROUP = Wording(
    label="age and weight group",
    help="Among the 484 healthy volunteers of Sari and Cetiner, "
    + "; ".join(f"{cluster} is {people}" for cluster, people in GROUPS.items())
    + ".",
)
ROTATIONS = {
    "rter": ("right", "external", "outwards"),
    "rtir": ("right", "internal", "inwards"),
    "lter": ("left", "external", "outwards"),
    "ltir": ("left", "internal", "inwards"),
}
MORE = """
input height: number 0.3..2.6 unit "m" label "height" cost 2 ask "How tall is the subject?"
  help "It is used only to tell whether the subject is like those in the studies." optional
goal outside_study_groups label "unlike the studies' groups"
  help "The studies describe no young group that is light and tall, or heavy and short."

rule light_and_tall: if cluster is cluster2 and height > 1.7 then outside_study_groups
  because "The study describes its young, light group as at most 1.70 m tall; its shares may not apply."
rule heavy_and_short: if cluster is cluster3 and height <= 1.7 then outside_study_groups
  because "The study describes its young, heavier group as over 1.70 m tall; its shares may not apply."

test "with no angle, the risk is the cluster's share, 66 of 249": given age = 24, weight = 55
  expect cluster is cluster2, rter_type is type2, rter_pathological = 0.265
test "over 30, weight makes no difference": given age = 31
  expect cluster is cluster1, ltir_pathological = 0.058
test "30 years and 60 kg are still young and light": given age = 30, weight = 60
  expect cluster is cluster2
test "a measured angle decides": given age = 24, weight = 75, rter = 70, lter = 40
  expect cluster is cluster3, rter_type is type3, rter_pathological = 1, lter_pathological = 0
test "a limit belongs to the type below it, and is borderline": given rtir = 20, ltir = 65
  expect rtir_type is type1, rtir_borderline = 1, ltir_type is type2, ltir_borderline = 1
test "young, light and tall is outside the study's groups": given age = 24, weight = 55, height = 1.8
  expect outside_study_groups = 1
test "so is young, heavy and short": given age = 24, weight = 75, height = 1.6
  expect outside_study_groups = 1
"""


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / name).read_text().splitlines()))


def region(row: dict[str, str]) -> Region:
    limits = {name: (row[f"{name}_above"], row[f"{name}_up_to"]) for name in INPUTS}
    bounds = {name: (float(low or "-inf"), float(high or "inf")) for name, (low, high) in limits.items() if low or high}
    return Region(row["rule"], row["cluster"], bounds, f"The studies' {row['cluster']} is {GROUPS[row['cluster']]}.")


def outcome(rotation: str, clusters: list[str]) -> Outcome:
    rows = [row for row in table("tibial_counts.csv") if row["rotation"] == rotation]
    side, kind, way = ROTATIONS[rotation]
    label = f"{side} tibial {kind} rotation"
    meaning = f"How far the {side} shin turns {way} at the knee. The studies call it {rotation.upper()}."
    return Outcome(
        rotation,
        values=[row["type"] for row in rows],
        counts={cluster: [int(row[cluster]) for row in rows] for cluster in clusters},
        cuts=(20, 65),
        wording=Wording(f"What is the {label}, if measured?", "degrees", (0, 180), cost=5, label=label, help=meaning),
        flag="pathological",
        flagged=("type1", "type3"),
        margin=5,
    )


def tibial_rules() -> str:
    regions = [region(row) for row in table("tibial_clusters.csv")]
    clusters = [region.cluster for region in regions]
    outcomes = [outcome(rotation, clusters) for rotation in ROTATIONS]
    return export_clusters(
        INPUTS, clusters, regions, outcomes, goal_wording=GROUP, title=TITLE, header=HEADER, more=MORE
    )


if __name__ == "__main__":
    print(tibial_rules(), end="")
