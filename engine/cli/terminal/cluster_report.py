"""What `hedgerow cluster` reports: first as data, which `--json` prints, and from that as text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from ...explain.lines import one_line
from ...phrases import plural
from .aligning import aligned

if TYPE_CHECKING:
    from ...learn.clustering.grouping import Grouping
    from ...learn.clustering.population import Labels
    from ...learn.clustering.rules import Description

Report = dict[str, Any]


def _against(grouping: Grouping, groups: Sequence[str], reference: Labels) -> Report:
    from ...learn.clustering.agreement import compare

    found = compare(grouping.labels, reference)
    return {
        "rows": found.rows,
        "rand_index": found.rand,
        "adjusted_rand_index": found.adjusted_rand,
        "accuracy_rate": found.accuracy_rate,
        "same_group": found.same_group,
        "groups": [
            {
                "name": groups[match.group],
                "size": match.size,
                "cluster": None if match.cluster is None else grouping.names[match.cluster],
                "shared": match.shared,
                "accuracy_rate": match.accuracy_rate,
            }
            for match in found.matches
        ],
    }


def _of_rules(described: Description) -> Report:
    names = described.grouping.names
    ruled = {region.cluster for region in described.regions} or set(names)
    return {
        "form": described.form,
        "count": len(described.regions or names),
        "agreeing_rows": int(described.agreeing.sum()),
        "agreement": float(described.agreeing.mean()),
        "clusters_without_a_rule": [name for name in names if name not in ruled],
        "outcomes": {
            outcome.goal: {
                name: dict(zip(outcome.values, counts, strict=True)) for name, counts in outcome.counts.items()
            }
            for outcome in map(described.counted, described.outcomes)
        },
    }


def report_of(
    grouping: Grouping,
    method: str,
    standardised: bool,
    described: Description | None,
    reference: tuple[Sequence[str], Labels] | None,
) -> Report:
    clusters = zip(
        grouping.names, grouping.sizes.tolist(), grouping.centres.tolist(), grouping.errors.tolist(), strict=True
    )
    missing = (grouping.values != grouping.values).sum(0).tolist()
    return {
        "method": method,
        "standardised": standardised,
        "rows": len(grouping.complete),
        "rows_left_out": len(grouping.labels) - len(grouping.complete),
        "missing": {name: count for name, count in zip(grouping.columns, missing, strict=True) if count},
        "error": float(grouping.errors.sum()),
        "clusters": [
            {"name": name, "size": size, "centre": dict(zip(grouping.columns, centre, strict=True)), "error": error}
            for name, size, centre, error in clusters
        ],
        "rules": described and _of_rules(described),
        "reference": reference and _against(grouping, *reference),
    }


def _figures(numbers: Sequence[float]) -> list[str]:
    """With the same number of places, enough for four digits of the largest and two of their range."""
    sizes = (max(map(abs, numbers)), 3), (max(numbers) - min(numbers), 1)
    places = max([0, *(digits - math.floor(math.log10(size)) for size, digits in sizes if size > 1e-9 * sizes[0][0])])
    return [f"{number:z.{places}f}" if places < 13 and abs(number) < 1e15 else f"{number:.4g}" for number in numbers]


def _rules_lines(rules: Report, rows: int) -> Iterator[str]:
    kind = "nearest-centre" if rules["form"] == "centres" else rules["form"]
    counted = f"{rules['count']} {kind} {'rule agrees' if rules['count'] == 1 else 'rules agree'}"
    yield f"\n{counted} with the clustering on {rules['agreeing_rows']} of {rows} rows ({rules['agreement']:.1%})"
    if lacking := rules["clusters_without_a_rule"]:
        yield f"no rule gives {', '.join(lacking)}; raise --max-rules, or use --form centres"
    for goal, clusters in rules["outcomes"].items():
        counts = list(clusters.values())
        shares = [
            [value, *(f"{n[value]} ({n[value] / (sum(n.values()) or 1):.0%})" for n in counts)] for value in counts[0]
        ]
        yield from aligned(*zip([goal, *clusters], *shares, strict=True))


def _reference_lines(reference: Report) -> Iterator[str]:
    rows = [
        (group["name"], group["size"], group["cluster"] or "none", group["shared"], f"{group['accuracy_rate']:.1%}")
        for group in reference["groups"]
    ]
    yield from aligned(("reference", "size", "paired with", "in both", "accuracy rate"), *rows)
    yield f"\nRand index {reference['rand_index']:.3f}, adjusted {reference['adjusted_rand_index']:z.3f}"
    yield f"mean accuracy rate {reference['accuracy_rate']:.1%}, which compares sizes only"
    yield f"{reference['same_group']:.1%} of {reference['rows']} rows are in the cluster paired with their group"


def show(report: Report, method: str) -> str:
    clusters, scaling = report["clusters"], "standardised" if report["standardised"] else "not standardised"
    lines = [f"{plural(len(clusters), 'cluster')} of {report['rows']} rows by {method}, {scaling}"]
    if left_out := report["rows_left_out"]:
        where = ", ".join(f"{one_line(name)} in {count}" for name, count in report["missing"].items())
        lines.append(f"left out: {plural(left_out, 'row')} with a missing value ({where})")
    centres = [[name, *_figures([cluster["centre"][name] for cluster in clusters])] for name in clusters[0]["centre"]]
    names, sizes, errors = ([cluster[key] for cluster in clusters] for key in ("name", "size", "error"))
    *each, total = _figures([*errors, report["error"]])
    lines += aligned(*zip(["", *names], ["size", *sizes], *centres, ["error", *each], strict=True))
    lines.append(f"\nwithin-cluster error {total}")
    if report["rules"]:
        lines += _rules_lines(report["rules"], report["rows"])
    if report["reference"]:
        lines += _reference_lines(report["reference"])
    return "\n".join(lines)
