"""The findings' effects, as charts whose bars add up to a certainty or to a lead."""

from collections.abc import Iterator, Sequence

from ...phrases import listed, plural
from ..reasons.answers import Finding
from ..reasons.overview import Conclusion, Overview
from ..reasons.wording import signed, two_digits
from .blocks import Bar, Chart

_MOST_BARS = 10
_LEAST_SHOWN = 0.005


def _bars(findings: Sequence[Finding], baseline: float, total: Bar) -> list[Bar]:
    shown = findings if len(findings) <= _MOST_BARS + 1 else findings[:_MOST_BARS]
    bars = [Bar(finding.text, finding.effect, signed(finding.effect)) for finding in shown]
    if others := findings[len(shown) :]:
        effect = sum(finding.effect for finding in others)
        bars.append(Bar(f"{plural(len(others), 'other finding')} together", effect, signed(effect)))
    start = [Bar("with no answers", baseline, two_digits(baseline), "start")] if abs(baseline) >= _LEAST_SHOWN else []
    return [*start, *bars, total]


def charts_of(conclusion: Conclusion) -> Iterator[Chart]:
    grade, rival, label = conclusion.grade, conclusion.rival, conclusion.label
    statement = f"{label}: {conclusion.result.verdict}" if not conclusion.result.type.is_condition else label
    if grade and any(finding.effect for finding in conclusion.findings):
        total = Bar("certainty", grade.certainty, two_digits(grade.certainty), "total")
        yield Chart(statement, _bars(conclusion.findings, conclusion.baseline, total))
    elif conclusion.result.type.is_quantity and len(conclusion.reasons) > 1:
        bars = [
            Bar(f"{x.rule} ({listed(x.answers, 3)})" if x.answers else x.rule, x.strength, two_digits(x.strength))
            for x in conclusion.reasons
        ]
        strongest = f"the {_MOST_BARS} strongest" if len(bars) > _MOST_BARS else "the strengths"
        yield Chart(f"{statement}, by {strongest} of its rules", bars[:_MOST_BARS])
    if rival and rival.findings:
        total = Bar("lead", rival.lead, two_digits(rival.lead), "total")
        yield Chart(f"{statement} rather than {rival.value}", _bars(rival.findings, rival.baseline, total))


def charts(overview: Overview) -> list[Chart]:
    return [chart for conclusion in overview.conclusions for chart in charts_of(conclusion)]
