"""A case's answers, as tables."""

from collections import defaultdict

from ...inference.atoms import GroundAtom
from ...inference.cases.clock import Today
from ...inference.cases.lists import is_list
from ...inference.cases.series import Series
from ...inference.cases.subjects import NO_OTHERS
from ...inference.evaluation import Evaluation
from ..reasons.wording import title
from .blocks import Table


def _texts(evaluation: Evaluation) -> dict[GroundAtom, str]:
    """The answers in order, then the defaults. A whole list is one answer, and so are the defaults of one input."""
    case, symbols, domains = evaluation.case, evaluation.plan.model.symbols, evaluation.plan.model.domains
    texts: dict[GroundAtom, str] = {}
    items: dict[str, list[str]] = defaultdict(list)
    for atom, answer in case.own_answers().items():
        symbol = symbols[atom.name]
        if any(word == domains[atom.name, index].unnamed for index, word in enumerate(atom.arguments)):
            continue
        text = symbol.type.conversion(answer) or symbol.type.text(answer)
        if symbol in case.lists:
            texts[GroundAtom(atom.name)] = ""
            items[atom.name].append(atom.arguments[0] if answer == 1 else f"{atom.arguments[0]} ({text})")
        else:
            texts[atom] = f"{text}, by default" if isinstance(answer, Today) else text
    for symbol, others in case.lists.items():
        own = items[symbol.name]
        rest = ["others unknown" if own else "unknown"] if others is None else [] if own else ["none"]
        texts[GroundAtom(symbol.name)] = "; ".join([*own, *rest])
    named = {atom.name for atom in texts}
    for series, row in case.subjects:
        if isinstance(series, Series) and row == series.unnamed:
            texts[GroundAtom(series.name)] = "others unknown" if series.name in named else "unknown"
        elif isinstance(series, Series) and row == NO_OTHERS and series.name not in named:
            texts.setdefault(GroundAtom(series.name), "none")
    for atom in evaluation.plan.offsets if evaluation.defaults else ():
        if atom not in case.answers and (symbol := symbols[atom.name]).default is not None and symbol not in case.lists:
            whose = "" if not atom.arguments else " for any other" if atom.name in named else " for each"
            is_empty = is_list(symbol) and atom.name not in named
            default = "none" if is_empty else symbol.type.text(symbol.default_answer) + whose
            texts[GroundAtom(atom.name)] = f"{default}, by default"
    return texts


def answers_table(evaluation: Evaluation) -> Table:
    model = evaluation.plan.model
    return Table(("Input", "Answer"), [(title(model, atom), text) for atom, text in _texts(evaluation).items()])


def questions_table(evaluation: Evaluation) -> Table:
    """How each input was asked for, under the name that the proof has for it."""
    rows: dict[str, tuple[str, ...]] = {}
    for atom in _texts(evaluation):
        symbol = evaluation.plan.model.symbols[atom.name]
        if atom.name not in rows and (symbol.ask or symbol.label or symbol.help):
            rows[atom.name] = atom.name, symbol.label or "", symbol.ask or "", symbol.help or ""
    return Table(("Input", "Label", "Question", "Help"), list(rows.values()))
