"""What a reviewer's report holds: a page that stands alone, and then the working."""

from collections.abc import Iterator, Mapping, Sequence

from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...language.model import Clause
from ...phrases import listed
from ...version import VERSION
from ..explainer import Explainer
from ..lines import Explanation, Line
from ..plots import plot
from ..proof import Proof
from ..reasons.answers import Answers
from ..reasons.gathering import overview
from ..reasons.overview import Overview
from ..traces.document import rules_hash
from ..why_not import Holders, blocker
from .answers import answers_table, questions_table
from .areas import areas, weights
from .blocks import Block, Report, Section, Table
from .charts import charts

_MOST_FLIPPED = 20
_MOST_PLOTS = 60
_MOST_WALKED = 300_000
"""Where the rules that fired have more steps below them, in all, the findings behind each are not named."""
_EFFECTS = "An effect is an answer's share of a figure, measured against that answer being unknown."


def _concluded_by_rules(explainer: Explainer, steps: Sequence[Step]) -> Iterator[st.Belief | st.NumberGoal]:
    """Not by a declaration's own formula or condition."""
    return (step for step in steps if isinstance(step, st.Belief | st.NumberGoal) and not explainer.own_rule(step))


def _evidence(explainer: Explainer, steps: Sequence[Step]) -> Table:
    """A row for each rule that fired, however many conclusions or bindings it has."""
    fired: dict[Clause, dict[st.RuleStep, str]] = {}
    for step in _concluded_by_rules(explainer, steps):
        shares = explainer.shares(step) if isinstance(step, st.Belief) else {}
        for rule in filter(explainer.fires, step.operands):
            if rule.firing.clause.is_fact and not rule.firing.clause.written.because:
                continue
            share = f" ({shares[rule]:.0%} of its side)" if shares.get(rule, 1) < 1 else ""
            text = f"{explainer.concluded(rule)} → {explainer.figure(rule)}{share}"
            fired.setdefault(rule.firing.clause, {})[rule] = text
    sizes: dict[Step, int] = {}
    for part in steps:
        sizes[part] = min(len(steps), 1 + sum(sizes.get(operand, len(steps)) for operand in part.operands))
    is_walked = sum(max(map(sizes.__getitem__, rules)) for rules in fired.values()) <= _MOST_WALKED
    answers = Answers(explainer.evaluation)
    rows: list[tuple[str, ...]] = []
    for clause, rules in sorted(fired.items(), key=lambda item: -max(map(explainer.value, item[1]))):
        findings = [finding.text for finding in answers.behind(explainer, rules)] if is_walked else []
        rows.append((clause.label, "; ".join(findings), "; ".join(rules.values()), clause.written.because or ""))
    return Table(("Rule", "Findings", "Concludes, with strength", "Because"), rows)


def _idle_rules(explainer: Explainer, steps: Sequence[Step]) -> Table:
    grouped: dict[tuple[str, str], list[str]] = {}
    holders = Holders(explainer)
    for rule in (rule for step in _concluded_by_rules(explainer, steps) for rule in step.operands):
        if not explainer.fires(rule):
            found = blocker(explainer, rule, holders)
            cause = [found.cause + found.detail] if found.detail or not found.conditions else []
            why = "; ".join([*cause, *map(Line.inline, found.conditions)])
            grouped.setdefault((found.rule, why), []).append(explainer.concluded(rule))
    return Table(
        ("Rule", "Would conclude", "Why not"), [(rule, listed(what), why) for (rule, why), what in grouped.items()]
    )


def _plots(explainer: Explainer, steps: Sequence[Step]) -> Iterator[Block]:
    numbers: list[st.AtomStep] = [step.operands[0] for step in steps if isinstance(step, st.Membership)]
    numbers += [step for step in steps if isinstance(step, st.NumberGoal) and step.combined.levels]
    known = [step for step in dict.fromkeys(numbers) if explainer.value(step) == explainer.value(step)]
    plots = [plot(explainer, step) for step in known[:_MOST_PLOTS]]
    yield from (drawn for drawn in plots if not (drawn.cuts or drawn.weights))
    for drawn in (drawn for drawn in plots if drawn.cuts or drawn.weights):
        yield from (drawn, areas(drawn) if drawn.cuts else weights(drawn))
    if len(known) > _MOST_PLOTS:
        yield f"{len(known) - _MOST_PLOTS:,} more numbers have terms; their memberships are in the proof."


def _flips(evaluation: Evaluation, summary: Overview) -> Iterator[Block]:
    """The goals of the summary come first. Of the others, those about a subject or that do not apply are left out."""
    from ..flips.newcomers import Newcomers
    from ..flips.search import flip, flippable

    shown, able = {found.result.goal for found in summary.conclusions}, flippable(evaluation)
    plain = (x for x in able if x not in shown and not evaluation.atom(x).arguments)
    goals = [x for x in (*filter(shown.__contains__, able), *plain) if evaluation.applies(x) is not False]
    newcomers = Newcomers(evaluation)
    for goal in goals[:_MOST_FLIPPED]:
        yield from flip(evaluation, goal, newcomers).lines
    if len(goals) > _MOST_FLIPPED:
        yield f"Only the first {_MOST_FLIPPED} of {len(goals):,} goals were searched."
    searched = set(able)
    if others := [found.label for found in summary.conclusions if found.result.goal not in searched]:
        yield f"Not searched: {listed(others, 12)}. A number that moves smoothly has no leading conclusion to change."


def _section(heading: str, blocks: Sequence[Block], otherwise: str = "") -> Section:
    return Section(heading, [x for x in blocks if not isinstance(x, Table) or x.rows] or [*filter(None, [otherwise])])


def report(evaluation: Evaluation, about: Mapping[str, str] | None = None) -> Report:
    explainer, model = Explainer(evaluation), evaluation.plan.model
    goals, summary = list(explainer.reported()), overview(evaluation)
    steps = list(descend(evaluation.plan.roots(evaluation.values)))
    effects = charts(summary)
    is_weighed = any(finding.effect for found in summary.conclusions for finding in found.findings)
    opening = [
        _section("Summary", [summary] if str(summary) else [], "No goal applies to this case."),
        _section("What each finding contributed", [*effects, *([_EFFECTS] if is_weighed else [])]),
    ]
    details = [
        _section("What would change it", list(_flips(evaluation, summary))),
        _section("Proof", [Explanation(Proof(explainer).trees(goals))] if goals else []),
        _section("Memberships and centroids", list(_plots(explainer, steps))),
        _section("Rules that fired", [_evidence(explainer, steps)], "No rule fired."),
        _section("Rules that did not fire", [_idle_rules(explainer, steps)]),
        _section("Questions", [questions_table(evaluation)]),
    ]
    rules = {"rules version": model.version, "source": model.citation}
    name = model.sources[-1].file.replace("\\", "/").rpartition("/")[2]
    return Report(
        model.title or name,
        [*(about or {}).items(), *((key, text) for key, text in rules.items() if text)],
        [section for section in opening if section.blocks],
        _section("Answers", [answers_table(evaluation)], "No answers were given."),
        [section for section in details if section.blocks],
        f"Hedgerow {VERSION}, with the rules of {name}, SHA-256 {rules_hash(s.text for s in model.sources)}.",
    )
