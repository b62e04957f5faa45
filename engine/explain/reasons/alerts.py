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
from ...phrases import listed
from ..conclusions import GoalResult, needs_of
from ..explainer import Explainer
from .answers import stated_reasons
from .questions import as_asked
from .wording import sentence, title, two_digits

_MOST_ANSWERS = 3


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


def _questions(explainer: Explainer) -> Iterator[Alert]:
    """Sentences that wait on the same inputs share an alert."""
    evaluation, model = explainer.evaluation, explainer.model
    urgent = (step for atom, step in evaluation.plan.advice.items() if model.advice[atom.name].urgent)
    undetermined = [step for step in urgent if explainer.value(step) <= 0 < explainer.high(step)]
    instances: dict[str, list[GroundAtom]] = defaultdict(list)
    inputs: dict[str, dict[GroundAtom, None]] = defaultdict(dict)
    for step, needs in zip(undetermined, needs_of(explainer, undetermined).values(), strict=True):
        instances[step.atom.name].append(step.atom)
        inputs[step.atom.name] |= dict.fromkeys(as_asked(evaluation, atom) for atom in needs)
    groups: dict[tuple[GroundAtom, ...], list[str]] = defaultdict(list)
    for name, atoms in instances.items():
        pieces = (piece if isinstance(piece, str) else "…" for piece in model.advice[name].pieces)
        is_known = len(atoms) == 1 and all(map(explainer.is_closed, evaluation.plan.named[atoms[0]]))
        is_known &= evaluation.plan.grounding.unnamed.keys().isdisjoint(atoms[0].arguments)
        text = evaluation.recommendation(atoms[0]).text if is_known else "".join(pieces)
        groups[tuple(inputs[name])].append(f"“{text}”")
    for asked, texts in groups.items():
        symbol = model.symbols.get(asked[0].name) if len(asked) == 1 else None
        if symbol and symbol.ask and len(asked[0].arguments) == symbol.arity:
            question = question_text(symbol, asked[0])
        elif symbol and symbol.ask and not PLACEHOLDER.search(symbol.ask):
            question = symbol.ask
        else:
            question = f"{'; '.join(title(model, atom) for atom in asked)}."
        if asked:
            answer = "The answer" if len(asked) == 1 else "The answers"
            yield Alert("ask", f"{question} {answer} could call for urgent advice: {listed(texts, len(texts))}")


def urgent_alerts(evaluation: Evaluation) -> list[Alert]:
    """The urgent advice that is given. A consultation shows each as soon as it is."""
    urgent = [given for given in evaluation.advice() if given.urgent]
    return [Alert("urgent", advice_text(Explainer(evaluation), given)) for given in urgent]


def alerts(explainer: Explainer, results: Sequence[GoalResult], advice: Sequence[Recommendation]) -> list[Alert]:
    found = [Alert("urgent", advice_text(explainer, given)) for given in advice if given.urgent]
    found += [_lacking(explainer, result) for result in results if is_lacking(explainer.evaluation, result)]
    return [*found, *_questions(explainer)] if explainer.model.advice else found
