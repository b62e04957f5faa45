"""A case's answers, as tables."""

from ...inference.atoms import GroundAtom
from ...inference.consulting.questions import question_text
from ...inference.evaluation import Evaluation
from ..reasons.wording import title
from .blocks import Table


def _texts(evaluation: Evaluation) -> dict[GroundAtom, str]:
    """The answers in order, then the defaults that stand in for those not given."""
    symbols, given = evaluation.plan.model.symbols, evaluation.case.answers
    texts = {atom: symbols[atom.name].type.text(answer) for atom, answer in given.items()}
    for atom in evaluation.plan.offsets if evaluation.defaults else ():
        if atom not in given and (symbol := symbols[atom.name]).default is not None:
            texts[atom] = f"{symbol.type.text(symbol.default_answer)}, by default"
    return texts


def answers_table(evaluation: Evaluation) -> Table:
    model = evaluation.plan.model
    return Table(("Input", "Answer"), [(title(model, atom), text) for atom, text in _texts(evaluation).items()])


def questions_table(evaluation: Evaluation) -> Table:
    """How each input was asked for, under the name that the proof has for it."""
    symbols = evaluation.plan.model.symbols
    rows: list[tuple[str, ...]] = [
        (str(atom), question_text(symbol, atom), text)
        for atom, text in _texts(evaluation).items()
        if (symbol := symbols[atom.name]).ask
    ]
    return Table(("Input", "Question", "Answer"), rows)
