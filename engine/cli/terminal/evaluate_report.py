"""What `evaluate` found: as figures, which are its JSON, and those figures as lines of text."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Any

from ...phrases import plural
from .aligning import aligned

if TYPE_CHECKING:
    from ...learn.assessment import Assessment
    from ...learn.scores import Confusion
    from ...learn.splits import SplitScores

_WIDEST_HEADINGS = 60
_LEVEL = 0.05


def _finite(number: float) -> float | None:
    return number if math.isfinite(number) else None


def _rates(confusions: Sequence[Confusion]) -> dict[str, Any]:
    return {
        "accuracy": fmean(confusion.accuracy for confusion in confusions),
        "balanced_accuracy": fmean(confusion.balanced_accuracy for confusion in confusions),
        "undetermined": sum(confusion.undetermined for confusion in confusions),
    }


def assessment_figures(assessment: Assessment, table: str) -> dict[str, Any]:
    confusion = assessment.confusion
    classes = [
        {
            "class": name,
            "predicted": confusion.counts[label, :-1].tolist(),
            "undetermined": int(confusion.counts[label, -1]),
            **{rate: _finite(getattr(confusion, rate)(label)) for rate in ("sensitivity", "specificity", "precision")},
        }
        for label, name in enumerate(assessment.classes)
    ]
    return {
        "goal": assessment.goal,
        "table": table,
        "rows": confusion.rows,
        **_rates([confusion]),
        "unsettled": assessment.unsettled,
        "faulty": len(assessment.faults),
        "classes": classes,
        "rules": [coverage._asdict() for coverage in assessment.coverage],
        "perturbed": {str(change): _rates([scored]) for change, scored in assessment.perturbed.items()},
    }


def trial_figures(trials: SplitScores, learner: str, table: str) -> dict[str, Any]:
    def summary(confusions: Sequence[Confusion]) -> dict[str, Any]:
        each = [confusion.accuracy for confusion in confusions]
        return {**_rates(confusions), "sd": stdev(each) if len(each) > 1 else None, "best": max(each), "each": each}

    tests = {name: dict(zip("tp", map(_finite, trials.against(name)), strict=True)) for name in trials.baselines}
    return {
        "learner": learner,
        "table": table,
        "splits": len(trials.learner),
        "train_rows": trials.train_rows,
        "test_rows": trials.test_rows,
        **summary(trials.learner),
        "size": dict(zip(trials.sizes[0]._fields, map(fmean, zip(*trials.sizes, strict=True)), strict=True)),
        "teacher_agreement": fmean(trials.agreements) if trials.agreements else None,
        "baselines": {name: summary(scored) | tests[name] for name, scored in trials.baselines.items()},
        "perturbed": {str(change): _rates(scored) for change, scored in trials.perturbed.items()},
    }


def _shown(number: float | None, form: str = ".1%") -> str:
    return "-" if number is None else format(number, form)


def _perturbed_lines(figures: dict[str, Any]) -> Iterator[str]:
    if figures["perturbed"]:
        rows = (
            (name, _shown(rates["accuracy"]), _shown(rates["balanced_accuracy"]), rates["undetermined"])
            for name, rates in {"as they are": figures, **figures["perturbed"]}.items()
        )
        yield from aligned(("records", "accuracy", "balanced", "undetermined"), *rows)
        yield "This measures accuracy only. Neither change is a guarantee of privacy."


def assessment_lines(figures: dict[str, Any]) -> Iterator[str]:
    yield f"`{figures['goal']}` on {figures['rows']} rows of {figures['table']}"
    yield f"accuracy {figures['accuracy']:.1%}, balanced accuracy {figures['balanced_accuracy']:.1%}"
    faulty = f" ({figures['faulty']} of them have a bad cell)" if figures["faulty"] else ""
    yield f"undetermined, and counted as wrong: {figures['undetermined']}{faulty}"
    yield f"given a class that a missing value could change: {figures['unsettled']}"
    classes = figures["classes"]
    names = headings = [entry["class"] for entry in classes]
    if len("".join(names)) > _WIDEST_HEADINGS:
        headings = [str(number) for number in range(1, len(names) + 1)]
        names = [f"{number} {name}" for number, name in zip(headings, names, strict=True)]
    counts = ((name, *entry["predicted"], entry["undetermined"]) for name, entry in zip(names, classes, strict=True))
    yield from aligned(("true \\ predicted", *headings, "undetermined"), *counts)
    rates = "sensitivity", "specificity", "precision"
    yield from aligned(("class", *rates), *((entry["class"], *(_shown(entry[r]) for r in rates)) for entry in classes))
    rules = [
        (rule["rule"], rule["rows"], f"{rule['support']:.1f}", rule["speaks_for"] or "-", _shown(rule["precision"]))
        for rule in figures["rules"]
    ]
    if rules:
        yield from aligned(("", "fires on", "support", "speaks for", "precision"), *rules)
    yield from _perturbed_lines(figures)


def trial_lines(figures: dict[str, Any]) -> Iterator[str]:
    learner, splits = figures["learner"], figures["splits"]
    sides = f"{figures['train_rows']} rows to train and {figures['test_rows']} to test"
    yield f"{learner} on {figures['table']}: {plural(splits, 'stratified split')}, each of {sides}"

    def row(name: str, entry: dict[str, Any]) -> list[str]:
        return [name, *(_shown(entry[key]) for key in ("accuracy", "sd", "best", "balanced_accuracy"))]

    def test(entry: dict[str, Any]) -> list[str]:
        lead, p = figures["accuracy"] - entry["accuracy"], entry["p"]
        verdict = "-" if p is None else "unclear" if p >= _LEVEL else "better" if lead > 0 else "worse"
        return [f"{100 * lead:+.1f}", _shown(entry["t"], ".2f"), _shown(p, ".3f"), verdict]

    yield from aligned(
        ("", "mean", "sd", "best", "balanced", "lead", "t", "p", f"{learner} is"),
        [*row(learner, figures), "", "", "", ""],
        *(row(name, entry) + test(entry) for name, entry in figures["baselines"].items()),
    )
    yield "The t-tests are paired, two-sided, and corrected for the overlap of the splits."
    yield ""
    yield "mean size: " + ", ".join(f"{count:.1f} {name}" for name, count in figures["size"].items())
    yield f"undetermined, and counted as wrong: {figures['undetermined']} of {splits * figures['test_rows']} test rows"
    if figures["teacher_agreement"] is not None:
        yield f"agrees with its teacher on {figures['teacher_agreement']:.1%} of the test rows"
    yield from _perturbed_lines(figures)
