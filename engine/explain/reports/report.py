"""What a reviewer's report holds, as data. `html` and `markdown` lay it out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from ...inference.consulting.questions import question_text
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...phrases import listed
from ...version import VERSION
from ..conclusions import GoalResult, conclusions
from ..explainer import Explainer
from ..labels import concluded, label
from ..lines import Line
from ..plots import Plot, plot
from ..proof import Proof
from ..traces.document import rules_hash
from ..why_not import Holders, blocker

_MOST_FLIPPED = 20
_MOST_PLOTS = 60


class Table(NamedTuple):
    headings: tuple[str, ...]
    rows: list[tuple[str, ...]]


Block: TypeAlias = str | GoalResult | Table | Line | Plot


class Section(NamedTuple):
    heading: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Report:
    title: str
    provenance: str
    sections: list[Section]


def answers_table(evaluation: Evaluation) -> Table:
    """The answers in order, then the defaults that stand in for those not given."""
    symbols, given = evaluation.plan.model.symbols, evaluation.case.answers
    texts = {atom: symbols[atom.name].type.text(answer) for atom, answer in given.items()}
    for atom in evaluation.plan.offsets if evaluation.defaults else ():
        if atom not in given and (symbol := symbols[atom.name]).default is not None:
            texts[atom] = f"{symbol.type.text(symbol.default_answer)}, by default"
    rows: list[tuple[str, ...]] = [
        (str(atom), text, question_text(symbols[atom.name], atom) if symbols[atom.name].ask else "")
        for atom, text in texts.items()
    ]
    return Table(("Input", "Answer", "Question"), rows)


def _unrecognised(evaluation: Evaluation) -> list[str]:
    names = evaluation.unrecognised
    return [f"No rule knows {listed(names, len(names), 'or')}."] if names else []


def _evidence(explainer: Explainer, steps: Sequence[Step]) -> Table:
    rows: list[tuple[str, ...]] = []
    for step in (step for step in steps if isinstance(step, st.Belief | st.NumberGoal)):
        shares = explainer.shares(step) if isinstance(step, st.Belief) else {}
        for rule in filter(explainer.fires, step.operands):
            firing, atom = rule.firing, label(step) if isinstance(step, st.Belief) else concluded(rule)
            side = {"": "for", "not": "against", "never": "veto"}[firing.conclusion.stance]
            share, because = f"{shares[rule]:.0%}" if rule in shares else "", firing.clause.written.because or ""
            rows.append((atom, side, label(rule), explainer.figure(rule), share, because))
    return Table(("Statement", "Side", "Rule", "Strength", "Share of its side", "Because"), rows)


def _idle_rules(explainer: Explainer, steps: Sequence[Step]) -> Table:
    grouped: dict[tuple[str, str], list[str]] = {}
    holders = Holders(explainer)
    for rule in (rule for step in steps if isinstance(step, st.Belief | st.NumberGoal) for rule in step.operands):
        if not explainer.fires(rule):
            found = blocker(explainer, rule, holders)
            why = "; ".join([found.cause + found.detail, *map(Line.inline, found.conditions)])
            grouped.setdefault((found.rule, why), []).append(concluded(rule))
    return Table(
        ("Rule", "Would conclude", "Why not"), [(rule, listed(what), why) for (rule, why), what in grouped.items()]
    )


def _unknowns(found: Sequence[GoalResult]) -> Table:
    moves: dict[str, list[str]] = {}
    for conclusion in found:
        for name in conclusion.needs:
            moves.setdefault(name, []).append(conclusion.goal)
    return Table(("Input", "Could change"), [(name, listed(goals, 12)) for name, goals in moves.items()])


def _plots(explainer: Explainer, steps: Sequence[Step]) -> Iterator[Block]:
    numbers: list[st.AtomStep] = [step.operands[0] for step in steps if isinstance(step, st.Membership)]
    numbers += [step for step in steps if isinstance(step, st.NumberGoal) and step.aggregate.levels]
    known = [step for step in dict.fromkeys(numbers) if explainer.value(step) == explainer.value(step)]
    yield from (plot(explainer, step) for step in known[:_MOST_PLOTS])
    if len(known) > _MOST_PLOTS:
        yield f"{len(known) - _MOST_PLOTS:,} more numbers have terms; their memberships are in the proof."


def _flips(evaluation: Evaluation) -> Iterator[Block]:
    from ..flips.search import flip, flippable

    goals = flippable(evaluation)
    for goal in goals[:_MOST_FLIPPED]:
        yield from flip(evaluation, goal).lines
    if len(goals) > _MOST_FLIPPED:
        yield f"Only the first {_MOST_FLIPPED} of {len(goals):,} goals were searched."
    if others := sorted(set(evaluation.goals) - set(goals)):
        yield f"Not searched: {listed(others, 12)}. A number from formulas has no leading conclusion to change."


def report(evaluation: Evaluation, about: Mapping[str, str] | None = None) -> Report:
    explainer, model, goals = Explainer(evaluation), evaluation.plan.model, evaluation.plan.goals.values()
    steps, found = list(descend(goals)), conclusions(explainer)

    def section(heading: str, blocks: Sequence[Block], otherwise: str) -> Section:
        return Section(
            heading, [block for block in blocks if not isinstance(block, Table) or block.rows] or [otherwise]
        )

    sections = [
        section("Conclusions", [*found, *_unrecognised(evaluation)], "This case has no goals."),
        section("Answers", [answers_table(evaluation)], "No answers were given."),
        section("Proof", Proof(explainer).trees(goals), "There is nothing to prove."),
        section("Memberships and centroids", list(_plots(explainer, steps)), "No fuzzy term was applied to a number."),
        section("Evidence for and against", [_evidence(explainer, steps)], "No rule gave evidence."),
        section("Rules that did not fire", [_idle_rules(explainer, steps)], "Every rule that was tried fired."),
        section("Still unknown", [_unknowns(found)], "No unknown input could change a conclusion."),
        section("What would change the result", list(_flips(evaluation)), "This case has no goals."),
    ]
    if about:
        sections.insert(0, Section("The case", [Table(("Note", "Value"), list(about.items()))]))
    name = model.sources[-1].file.replace("\\", "/").rpartition("/")[2]
    provenance = f"Hedgerow {VERSION}, with the rules of {name}, SHA-256 {rules_hash(s.text for s in model.sources)}."
    return Report(model.title or name, provenance, sections)
