"""What is said before any conclusion: advice, questions that could bring urgent advice, and values that are lacking."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ...calculus.program.primitives import TOLERANCE
from ...inference.advice import Recommendation
from ...inference.atoms import GroundAtom
from ...inference.consulting.questions import PLACEHOLDER, question_text
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import descend
from ...language.model import Model
from ...phrases import listed
from ..conclusions import GoalResult, needs_of
from ..explainer import Explainer
from .answers import stated_reasons
from .questions import as_asked
from .wording import sentence, title, two_digits

_MOST_ANSWERS = 3
_MOST_ASKED = 7


class Alert(NamedTuple):
    """Urgent advice, a needed value that no rule gives, or a question that could bring urgent advice."""

    kind: Literal["urgent", "no value", "ask"]
    text: str

    @property
    def heading(self) -> str:
        return {"urgent": "Urgent", "ask": "Still to ask", "no value": "No value"}[self.kind]


def advice_text(explainer: Explainer, given: Recommendation) -> str:
    """The sentence, and in brackets its reasons, or else its answers if those are few."""
    step = explainer.evaluation.plan.advice[explainer.evaluation.atom(given.statement)]
    assert isinstance(step, st.Belief)
    because = (text for rule in filter(explainer.fires, step.operands) for text in stated_reasons(explainer, rule))
    notes = [text.removesuffix(".") for text in dict.fromkeys(because)]
    if not notes and len(answers := explainer.answers.behind(explainer, [step])) <= _MOST_ANSWERS:
        notes = [finding.text for finding in answers]
    if given.certainty < 1 - TOLERANCE:
        notes.append(f"certainty {two_digits(given.certainty)}")
    if explainer.values[step.degree.low] <= 0:
        notes.append("not settled")
    return f"{given.text} ({'; '.join(notes)})" if notes else given.text


def is_lacking(evaluation: Evaluation, result: GoalResult) -> bool:
    """Whether a goal has a `when` that holds, and no value."""
    if result.value is not None or not result.applies or not evaluation.plan.applies:
        return False
    return evaluation.atom(result.goal) in evaluation.plan.applies


def _lacking(explainer: Explainer, result: GoalResult) -> Alert:
    evaluation = explainer.evaluation
    if result.needs:
        (atoms,) = needs_of(explainer, [evaluation.plan.goals[evaluation.atom(result.goal)]]).values()
        names = [title(explainer.model, atom) for atom in dict.fromkeys(as_asked(evaluation, x) for x in atoms)]
        return Alert(
            "no value", f"{result.label} is needed, but cannot be worked out yet. Not known: {'; '.join(names)}."
        )
    return Alert("no value", sentence(f"{result.label} is needed, but {result.remark}"))


def _open_sentence(explainer: Explainer, atoms: Sequence[GroundAtom]) -> str:
    """The sentence that some instances of one piece of advice share, with … for what is not known."""
    evaluation, atom = explainer.evaluation, atoms[0]
    is_known = len(atoms) == 1 and all(map(explainer.is_closed, evaluation.plan.named[atom]))
    if is_known and evaluation.plan.grounding.unnamed.keys().isdisjoint(atom.arguments):
        return evaluation.recommendation(atom).text
    return "".join(piece if isinstance(piece, str) else "…" for piece in explainer.model.advice[atom.name].pieces)


def _question(model: Model, asked: Sequence[GroundAtom], most: int) -> str:
    symbol = model.symbols.get(asked[0].name) if len(asked) == 1 else None
    if symbol and symbol.ask and len(asked[0].arguments) == symbol.arity:
        return question_text(symbol, asked[0])
    if symbol and symbol.ask and not PLACEHOLDER.search(symbol.ask):
        return symbol.ask
    names = [title(model, atom) for atom in asked]
    if len(names) > most + 2:
        names[most:] = [f"and {len(names) - most:,} more"]
    return f"{'; '.join(names)}."


def _still_to_ask(explainer: Explainer, ranking: Sequence[str]) -> Iterator[Alert]:
    """One alert for all the urgent advice that is undetermined, which names each input and each sentence once."""
    evaluation, model = explainer.evaluation, explainer.model
    urgent = (step for atom, step in evaluation.plan.advice.items() if model.advice[atom.name].urgent)
    undetermined = [step for step in urgent if explainer.value(step) <= 0 < explainer.high(step)]
    instances: dict[str, list[GroundAtom]] = defaultdict(list)
    inputs: dict[GroundAtom, None] = {}
    for step, needs in zip(undetermined, needs_of(explainer, undetermined).values(), strict=True):
        if needs:
            instances[step.atom.name].append(step.atom)
            inputs |= dict.fromkeys(as_asked(evaluation, atom) for atom in needs)
    if not inputs:
        return
    places = {name: place for place, name in enumerate(ranking)}
    asked = sorted(inputs, key=lambda atom: places.get(str(atom), 0))
    question = _question(model, asked, _MOST_ASKED if ranking else len(asked))
    texts = list(dict.fromkeys(f"“{_open_sentence(explainer, atoms)}”" for atoms in instances.values()))
    answer = "The answer" if len(asked) == 1 else "The answers"
    yield Alert("ask", f"{question} {answer} could call for urgent advice: {listed(texts, len(texts), 'or')}")


def urgent_alerts(progress: Evaluation) -> dict[Recommendation, Alert]:
    """The urgent advice that a consultation has come to. None holds only because some input is yet to be asked."""
    explainer, urgent = Explainer(progress), [given for given in progress.advice() if given.urgent]
    return {
        given: Alert("urgent", advice_text(explainer, given))
        for given in urgent
        if not _is_premature(explainer, progress.plan.advice[progress.atom(given.statement)])
    }


def _is_premature(explainer: Explainer, advice: st.AtomStep) -> bool:
    if explainer.values[advice.degree.low] > 0:
        return False
    below = descend([advice], lambda step: filter(explainer.fires, step.operands))
    return any(isinstance(step, st.IsUnknown) and explainer.is_unasked(step.operands[0]) for step in below)


def alerts(
    explainer: Explainer, results: Sequence[GoalResult], advice: Sequence[Recommendation], ranking: Sequence[str] = ()
) -> list[Alert]:
    """Where a view goes on to give a `ranking` of the unknown inputs, the alerts name only the first of many."""
    found = [Alert("urgent", advice_text(explainer, given)) for given in advice if given.urgent]
    found += [_lacking(explainer, result) for result in results if is_lacking(explainer.evaluation, result)]
    return [*found, *_still_to_ask(explainer, ranking)] if explainer.model.advice else found
