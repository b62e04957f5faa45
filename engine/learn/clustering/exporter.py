"""Clusters as a rule file, from thresholds and counts. They may be learned, or copied from a published table."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from ...errors import RuleError, bad_option, bad_table, printable
from ...language.syntax import tree as s
from ...language.syntax.files import parse_file, source_of
from ...language.syntax.formatter import format_file
from ...language.syntax.words import fold, number_text
from ...language.types.number import Numeric
from ...phrases import listed
from ..export import Wording, declare_input, naming_options
from ..features import Feature
from ..rounding import significant
from ..writing import choice_goal, joined

Interval = tuple[float, float]
"""Above the first number, and up to and including the second. Either may be infinite."""

_BARE = "check: ignore uncovered-range (the terms mark only the limits)"
_SHARE = "A certainty is the share of a group, and not a finding."
_MEASURED_OR_SHARE = "A measurement decides it. Without one, a certainty is the share of a group, and not a finding."


@dataclass(frozen=True)
class Region:
    """A box that belongs to one cluster, and the name of its rule."""

    name: str
    cluster: str
    bounds: Mapping[str, Interval]
    because: str | None = None


@dataclass(frozen=True)
class Outcome:
    """How often each value of something was seen in each cluster."""

    name: str
    values: Sequence[str]
    counts: Mapping[str, Sequence[int]]
    """By cluster, in the order of `values`."""
    cuts: Sequence[float] = ()
    """With these, `name` is a number that may be measured, and the goal `name_type` is the band it falls in."""
    wording: Wording = field(default_factory=Wording)
    flag: str = ""
    flagged: Sequence[str] = ()
    """The values for which the yes/no goal `name_flag` holds."""
    margin: float = 0.0
    """Within this of a cut, a measurement is `name_borderline`."""

    def __post_init__(self) -> None:
        if any(low >= high for low, high in pairwise(self.cuts)):
            raise bad_option(f"the cut points of `{self.name}` must rise")
        if self.cuts and len(self.values) != len(self.cuts) + 1:
            raise bad_option(f"`{self.name}` needs one value more than it has cut points")
        for cluster, counts in self.counts.items():
            if len(counts) != len(self.values) or min(counts) < 0:
                raise bad_option(f"`{self.name}` needs a count of 0 or more for each of its values in {cluster}")

    @property
    def goal(self) -> str:
        return f"{self.name}_type" if self.cuts else self.name

    def rule_name(self, ending: str) -> s.Word:
        return s.Word("_".join([*(self.wording.label.split() or [self.name]), ending]))


def _within(name: str, interval: Interval) -> s.Compare:
    subject, (low, high) = s.Ref(name), map(s.Number, interval)
    if low.value == -math.inf:
        return s.Compare((subject, high), ("<=",))
    if high.value == math.inf:
        return s.Compare((subject, low), (">",))
    return s.Compare((low, subject, high), ("<", "<="))


def _term(word: str, limit: float, shape: str, *offsets: float) -> s.Term:
    name = f"{word}_{number_text(limit).replace('-', 'minus').replace('+', '').replace('.', '_')}"
    return s.Term(s.Word(name), s.Word(shape), tuple(significant(limit + offset, 14) for offset in offsets))


def _softened(interval: Interval, width: float) -> Iterator[s.Term]:
    """Each is a half at its limit, so the cluster with the highest degree is the crisp one."""
    low, high = interval
    if low > -math.inf:
        yield _term("above", low, "ramp", -width, width)
    if high < math.inf:
        yield _term("below", high, "ramp", width, -width)


def _region_rule(region: Region, goal: str, softness: Mapping[str, float]) -> s.Rule:
    conditions: list[s.Expression] = []
    for name, interval in region.bounds.items():
        if name in softness:
            conditions += [s.Is(s.Ref(name), term.name) for term in _softened(interval, softness[name])]
        else:
            conditions.append(_within(name, interval))
    conclusions = (s.Conclusion(s.Ref(goal), s.Word(region.cluster)),)
    if not conditions:
        return s.Rule(None, None, conclusions)
    return s.Rule(s.Word(region.name), joined("and", conditions), conclusions, region.because)


def _declared(name: str, wording: Wording, *options: s.Option) -> s.Declaration:
    plain = declare_input(Feature(name, Numeric()), wording)
    return s.Declaration("input", plain.subject, plain.type, (*plain.options, *options))


def _near_terms(outcome: Outcome) -> list[s.Term]:
    margin = outcome.margin
    return [_term("near", cut, "triangle", -margin, 0, margin) for cut in outcome.cuts if margin]


def _outcome_input(outcome: Outcome) -> list[s.Statement | str]:
    if not outcome.cuts:
        return []
    declared, terms = _declared(outcome.name, outcome.wording, s.Option("optional")), _near_terms(outcome)
    return [_BARE, declared, *terms] if terms else [declared]


def _outcome_goals(outcome: Outcome) -> Iterator[s.Declaration]:
    """If the outcome has a label, its goals get labels that are true of a population risk and of a measurement."""
    what, unit = outcome.wording.label, f" {outcome.wording.unit}".rstrip()
    source = _MEASURED_OR_SHARE if outcome.cuts else _SHARE

    def options(label: str, meaning: str) -> tuple[s.Option, ...]:
        return tuple(naming_options(Wording(label=label, help=meaning.strip()))) if what else ()

    bands = zip(outcome.values, pairwise((-math.inf, *outcome.cuts, math.inf)), strict=True) if outcome.cuts else ()
    key = "; ".join(f"{value} is {_band_text(band, unit)}" for value, band in bands)
    likeliest = f"likeliest type of {what}" if outcome.cuts else f"likeliest {what}"
    yield choice_goal(outcome.goal, outcome.values, *options(likeliest, f"{source} Here {key}." if key else source))
    if outcome.flag:
        flagged = f"{listed(outcome.flagged, len(outcome.flagged), 'or')} counts as {outcome.flag}"
        naming = options(f"risk of {outcome.flag} {what}", f"{source} Here {flagged}.")
        yield s.Declaration("goal", s.Ref(f"{outcome.name}_{outcome.flag}"), None, naming)
    if _near_terms(outcome):
        meaning = f"The measurement is within {number_text(outcome.margin)}{unit} of a limit between two types."
        yield s.Declaration("goal", s.Ref(f"{outcome.name}_borderline"), None, options(f"borderline {what}", meaning))


def _band_text(interval: Interval, unit: str) -> str:
    low, high = map(number_text, interval)
    if interval[0] == -math.inf:
        return f"{high}{unit} or less"
    return f"above {low}{unit}" if interval[1] == math.inf else f"above {low} and up to {high}{unit}"


def _measured_rules(outcome: Outcome) -> Iterator[s.Rule]:
    """A measurement decides with certainty 1."""
    name, unit = outcome.name, f" {outcome.wording.unit}".rstrip()
    bands = list(pairwise((-math.inf, *outcome.cuts, math.inf)))
    named = len(bands) == 3 and outcome.flag and outcome.values[1] not in outcome.flagged
    labels = ("low", "normal", "high") if named else outcome.values
    for value, label, band in zip(outcome.values, labels, bands, strict=True):
        flagged = value in outcome.flagged
        conclusions = [s.Conclusion(s.Ref(outcome.goal), s.Word(value))]
        conclusions += [s.Conclusion(s.Ref(f"{name}_{outcome.flag}"))] if flagged else []
        verdict = f", which is {outcome.flag if flagged else 'normal'}" if outcome.flag else ""
        because = f"Measured: {_band_text(band, unit)} is {value.replace('type', 'type ')}{verdict}."
        yield s.Rule(outcome.rule_name(label), _within(name, band), tuple(conclusions), because)
    if near := [s.Is(s.Ref(name), term.name, (s.Word("somewhat"),)) for term in _near_terms(outcome)]:
        premise = joined("or", near)
        because = (
            f"Within {number_text(outcome.margin)}{unit} of a limit, a second measurement could give another type."
        )
        yield s.Rule(outcome.rule_name("near_limit"), premise, (s.Conclusion(s.Ref(f"{name}_borderline")),), because)


def _share_rule(outcome: Outcome, cluster: str, goal: str) -> s.Rule:
    counts = dict(zip(outcome.values, outcome.counts[cluster], strict=True))
    total = sum(counts.values())
    shares: list[tuple[str, s.Word | None, int]] = [(outcome.goal, s.Word(value), n) for value, n in counts.items()]
    shares.append((f"{outcome.name}_{outcome.flag}", None, sum(counts[value] for value in outcome.flagged)))
    conclusions = tuple(
        s.Conclusion(s.Ref(subject), value, cf=s.Number(significant(count / total, 10)) if count < total else None)
        for subject, value, count in shares
        if count
    )
    seen = [f"{n} {value}" if index else f"{n} were {value}" for index, (value, n) in enumerate(counts.items())]
    because = f"A population risk, not a finding: of {total} subjects in {cluster}, {listed(seen, len(seen))}."
    unmeasured = [s.IsUnknown(s.Ref(outcome.name))] if outcome.cuts else []
    premise = joined("and", [*unmeasured, s.Is(s.Ref(goal), s.Word(cluster))])
    return s.Rule(outcome.rule_name(cluster), premise, conclusions, because)


def _outcome_rules(outcome: Outcome, goal: str) -> list[s.Rule]:
    shares = [_share_rule(outcome, cluster, goal) for cluster, counts in outcome.counts.items() if sum(counts)]
    return [*(_measured_rules(outcome) if outcome.cuts else ()), *shares]


def _statements(more: str | Sequence[s.Statement]) -> Sequence[s.Statement]:
    if not isinstance(more, str):
        return more
    parsed = parse_file(source_of(more, "<more>"))
    if parsed.problems:
        raise RuleError(parsed.problems)
    return parsed.statements


def export_clusters(
    inputs: Mapping[str, Wording],
    clusters: Sequence[str],
    regions: Sequence[Region],
    outcomes: Sequence[Outcome] = (),
    *,
    softness: Mapping[str, float] | None = None,
    goal: str = "cluster",
    goal_wording: Wording | None = None,
    title: str = "",
    header: Sequence[str] = (),
    more: str | Sequence[s.Statement] = (),
) -> str:
    """The text of a rule file.

    `header` is lines of comment. `softness` turns an input's thresholds into ramps that reach that far to each side.
    `more` is further inputs, goals, rules and tests, each of which is put with its kind.
    """
    softness, declared = softness or {}, list[s.Statement | str]()
    for name, wording in inputs.items():
        intervals = [region.bounds[name] for region in regions if name in region.bounds and name in softness]
        terms = {term for interval in intervals for term in _softened(interval, softness[name])}
        declared += [_declared(name, wording), *sorted(terms, key=lambda term: (sum(term.parameters), term.name.text))]
    # Two boxes of one cluster may both hold a case in part. They are alternatives, and do not add up.
    combining = [s.Option("combine", s.Word("max"))] if softness else []
    goals: list[s.Statement | str] = [
        choice_goal(goal, clusters, *combining, *naming_options(goal_wording or Wording()))
    ]
    rules, tests = list[s.Statement](), list[list[s.Statement]]()
    for statement in _statements(more):
        if isinstance(statement, s.Declaration):
            (declared if statement.role == "input" else goals).append(statement)
        elif isinstance(statement, s.Test):
            tests.append([statement])
        else:
            (declared if isinstance(statement, s.Term) else rules).append(statement)
    for outcome in outcomes:
        declared += _outcome_input(outcome)
        goals += _outcome_goals(outcome)
    names = [part.subject.name for part in (*declared, *goals) if isinstance(part, s.Declaration)]
    uses = Counter(map(fold, names))
    if twice := [name for name in names if uses[fold(name)] > 1]:
        raise bad_table(f"two inputs or goals of the rules would be called `{twice[0]}`", "rename a column")
    boxes = [_region_rule(region, goal, softness) for region in regions]
    risks = [_outcome_rules(outcome, goal) for outcome in outcomes]
    top: list[s.Statement | str] = [*map(printable, header), *([s.Title(title)] if title else [])]
    return format_file([top, declared, goals, boxes, rules, *risks, *tests])
