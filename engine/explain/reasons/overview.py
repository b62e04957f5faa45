"""All that a reader is told about a case before its proof, in the order in which every view shows it.

An overview holds data and wording, and never a colour or a layout.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ...phrases import listed
from ..conclusions import GoalResult, Grade, Side
from ..lines import one_line
from ..readings import Verdict
from .alerts import Alert
from .answers import Finding
from .wording import two_digits

__all__ = ["Alert", "Aside", "Conclusion", "Finding", "Next", "Overview", "Reason", "Rival", "Row", "joined"]

_MOST_FINDINGS = 5
_MOST_NAMED = 12
_MOST_VOTES = 4


class Reason(NamedTuple):
    """A rule that fired."""

    rule: str
    side: Side
    strength: float
    because: str
    answers: tuple[str, ...]
    """The findings that it rests on, in words."""


class Aside(NamedTuple):
    """The `because` of a rule that fired on another value of a choice, or of a veto too weak to hold anything down."""

    value: str | None
    side: Side
    because: str

    def __str__(self) -> str:
        stance: str = "a partial veto" if self.side == "veto" else self.side
        if self.value is not None:
            stance += f" on {self.value}" if self.side == "veto" else f" {self.value}"
        return f"{stance}: {self.because}"


class Rival(NamedTuple):
    """The runner-up of a choice. The findings' effects are on the leader's lead over it."""

    value: str
    certainty: float
    lead: float
    findings: tuple[Finding, ...]

    @property
    def baseline(self) -> float:
        """The lead with no answers."""
        return self.lead - sum(finding.effect for finding in self.findings)

    def __str__(self) -> str:
        text = f"{self.value} (certainty {two_digits(self.certainty)})"
        return f"{text}, {two_digits(self.lead)} behind" if self.lead else f"{text}, in a tie"


class Row(NamedTuple):
    """A heading such as "For", and its text."""

    heading: str
    text: str


def joined(findings: Sequence[object], most: int = _MOST_FINDINGS) -> str:
    """`a · b · 3 more`."""
    shown = findings if len(findings) <= most + 1 else [*findings[:most], f"{len(findings) - most:,} more"]
    return " · ".join(map(str, shown))


@dataclass(frozen=True)
class Conclusion:
    result: GoalResult
    """The goal's name, value, verdict and grades."""
    label: str
    statement: str
    """What the findings are for or against: the goal, or a choice's leading value."""
    outcome: str
    """What follows the label and a colon: `leans towards die (certainty 0.89). Not settled.`"""
    reasons: tuple[Reason, ...]
    """Every rule that fired for the statement, against it or to veto it; for a number, those that set it."""
    findings: tuple[Finding, ...]
    """Largest effect first. Those of a number, or of what is ruled out, are the answers behind it, with no effect."""
    rival: Rival | None
    is_unfounded: bool
    """Whether it has a lead or a value that rests on no answer. The outcome says so."""
    asides: tuple[Aside, ...] = ()

    @property
    def grade(self) -> Grade | None:
        return self.result.shown_grade

    @property
    def headline(self) -> str:
        return f"{self.label}: {self.outcome}"

    @property
    def baseline(self) -> float:
        """The certainty with no answers, to which the effects are added."""
        return (self.grade.certainty if self.grade else 0.0) - sum(finding.effect for finding in self.findings)

    @property
    def findings_for(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.effect > 0]

    @property
    def findings_against(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.effect < 0]

    def reason_rows(self) -> list[Row]:
        """Each `because` that the outcome does not quote, and the rules that set a number.

        Where many rules vote on a choice, its findings say more than they do, so they are only counted.
        """
        side = "against" if self.grade and self.grade.certainty < 0 else "for"
        if self.result.verdict is Verdict.VETOED:
            side = "veto"
        worded = [reason for reason in self.reasons if reason.because and reason.side != "veto"]
        rows = [Row("Because", reason.because) for reason in worded if reason.side == side]
        rows += [Row("Despite", reason.because) for reason in worded if reason.side != side]
        rows = list(dict.fromkeys(rows))
        if self.result.values and len(rows) > _MOST_VOTES and all(reason.strength < 1 for reason in worded):
            sides = Counter(reason.side for reason in self.reasons)
            return [Row("Rules", f"{sides['for']} for and {sides['against']} against, each given in the proof")]
        rows += self._aside_rows()
        rules = dict.fromkeys(reason.rule for reason in self.reasons)
        return [*rows, Row("Set by", listed([*rules]))] if self.result.type.is_quantity and rules else rows

    def _aside_rows(self) -> list[Row]:
        """Each `because` that has not been given yet. Many weak votes are left to the proof."""
        said = {reason.because for reason in self.reasons if reason.side != "veto"}
        asides = [aside for aside in dict.fromkeys(self.asides) if aside.because not in said]
        if len(asides) > _MOST_VOTES:
            return [Row("Also", f"{len(asides):,} reasons about the other values, each given in the proof")]
        return [Row("Also", str(aside)) for aside in asides]

    def finding_rows(self) -> list[Row]:
        is_said = self.result.verdict is Verdict.VETOED and not any(x.because for x in self.reasons if x.side == "veto")
        plain = [finding for finding in self.findings if not (finding.effect or is_said)]
        has_baseline = any(finding.effect for finding in self.findings) and abs(self.baseline) >= 0.005
        rows = [
            Row("For", joined(self.findings_for)),
            Row("Against", joined(self.findings_against)),
            Row("Baseline", f"{two_digits(self.baseline)}, with no answers" if has_baseline else ""),
            Row("From", joined(plain, _MOST_NAMED)),
        ]
        return [row for row in rows if row.text]

    def rival_rows(self) -> list[Row]:
        if self.rival is None:
            return []
        ahead = [finding for finding in self.rival.findings if finding.effect > 0]
        return [Row("Runner-up", str(self.rival)), *([Row("Ahead on", joined(ahead, 3))] if ahead else [])]

    def rows(self) -> list[Row]:
        """What stands under the headline."""
        return [*self.reason_rows(), *self.finding_rows(), *self.rival_rows()]


class Next(NamedTuple):
    """Unknown inputs on which the same goals wait or, where there would be many such groups, that matter as much."""

    inputs: tuple[str, ...]
    """As a case names them, the most telling first."""
    labels: tuple[str, ...]
    goals: tuple[str, ...]
    """The labels of the goals."""
    decisive: bool
    """Whether each of the inputs could alone change the leading conclusion of one of the goals."""
    effect: str
    """`this alone could change the conclusion`."""

    @property
    def named(self) -> str:
        """A decisive input is never left out."""
        is_whole = self.decisive or len(self.labels) <= _MOST_NAMED + 2
        return listed(self.labels, len(self.labels) if is_whole else _MOST_NAMED)

    def __str__(self) -> str:
        return f"{self.named}: {self.effect}"


@dataclass(frozen=True, repr=False)
class Overview:
    alerts: tuple[Alert, ...]
    advice: tuple[str, ...]
    """That which is not urgent."""
    conclusions: tuple[Conclusion, ...]
    """Those that have something to say, in the order declared."""
    others: tuple[Row, ...]
    """The other goals that apply, under "Undetermined" and "Not supported"."""
    next: tuple[Next, ...]
    notes: tuple[Row, ...]
    """Names that no rule knows, answers that were converted, and defaults that were taken."""

    def _text_lines(self) -> Iterator[str]:
        yield from (f"{alert.heading}: {alert.text}" for alert in self.alerts)
        yield from (f"Advice: {text}" for text in self.advice)
        for conclusion in self.conclusions:
            yield conclusion.headline
            yield from (f"  {heading:<10} {text}" for heading, text in conclusion.rows())
        yield from (f"{heading}: {text}" for heading, text in self.others)
        yield from (f"Next: {step}" for step in self.next)
        yield from (f"{heading}: {text}" for heading, text in self.notes)

    def __str__(self) -> str:
        return "\n".join(map(one_line, self._text_lines()))

    def __repr__(self) -> str:
        return str(self)
