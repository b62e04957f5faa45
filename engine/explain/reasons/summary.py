"""An overview as a few plain sentences."""

from collections.abc import Iterator

from ..lines import one_line
from ..readings import Verdict
from .overview import Conclusion, Overview

_MOST_EXPLAINED = 4
_MOST_FINDINGS = 3
_MOST_NAMED = 6


def _said(conclusion: Conclusion) -> str:
    """The headline, with a verb where one fits."""
    result = conclusion.result
    if result.values and result.grade and not result.settled:
        return f"{conclusion.label} {conclusion.outcome}"
    if result.verdict in (Verdict.EVIDENCE_FOR, Verdict.EVIDENCE_AGAINST, Verdict.CERTAIN):
        return conclusion.headline
    return f"{conclusion.label} {'has' if result.verdict is Verdict.NO_VALUE else 'is'} {conclusion.outcome}"


def _why(conclusion: Conclusion) -> Iterator[str]:
    sides = {"In favour": conclusion.findings_for, "Against": conclusion.findings_against}
    for heading, findings in sides.items():
        if findings:
            mainly = ", mainly" if len(findings) > _MOST_FINDINGS else ""
            yield f"{heading}{mainly}: {'; '.join(finding.text for finding in findings[:_MOST_FINDINGS])}."
    if conclusion.result.verdict is Verdict.UNDETERMINED and conclusion.result.values:
        return  # nothing follows yet
    if plain := [finding.text for finding in conclusion.findings if not finding.effect]:
        more = f"; and {len(plain) - _MOST_NAMED:,} more" if len(plain) > _MOST_NAMED else ""
        yield f"This follows from {'; '.join(plain[:_MOST_NAMED])}{more}."
    if conclusion.rival:
        yield f"The runner-up is {conclusion.rival}."


def summary(overview: Overview) -> str:
    """A line for each alert, piece of advice and conclusion, and one for what to find out next."""
    lines = [f"{alert.heading}: {alert.text}" for alert in overview.alerts]
    lines += overview.advice
    for place, conclusion in enumerate(overview.conclusions):
        because = (f"“{row.text}”" for row in conclusion.reason_rows() if row.heading == "Because")
        lines.append(" ".join([_said(conclusion), *because, *(_why(conclusion) if place < _MOST_EXPLAINED else ())]))
    lines += [f"{heading}: {text}." for heading, text in overview.others]
    ahead = [step for step in overview.next if step.decisive] or overview.next[:1]
    if ahead:
        lines.append(f"Find out next: {'; '.join(f'{step.named} ({step.effect})' for step in ahead)}.")
    lines += [f"{heading}: {text}." for heading, text in overview.notes]
    return "\n".join(map(one_line, lines)) or "No goal applies to this case."
