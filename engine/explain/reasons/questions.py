"""What to ask for, where a plan waits on the items of a list that has not been given."""

from ...inference.atoms import GroundAtom
from ...inference.cases.lists import is_list
from ...inference.evaluation import Evaluation


def series_of(evaluation: Evaluation, atom: GroundAtom) -> GroundAtom | None:
    """The unknown series that an atom stands for, or is a value of."""
    for series, need in evaluation.plan.grounding.dating.unknown.items():
        if atom == need or (atom.name == series.symbol.name and evaluation.case.answers.get(atom) is None):
            return GroundAtom(series.symbol.name)
    return None


def as_asked(evaluation: Evaluation, atom: GroundAtom) -> GroundAtom:
    """An unknown input; or, with no arguments, the whole list or series that must be given first."""
    model, unnamed = evaluation.engine.model, evaluation.plan.grounding.unnamed
    if (symbol := model.symbols.get(atom.name)) and not symbol.arity:
        return atom
    if series := series_of(evaluation, atom):
        return series
    if symbol is None:  # it stands for the names of some subjects
        words = [word for word, request in unnamed.items() if request == atom]
    else:
        others = evaluation.case.lists.get(symbol, 0.0 if evaluation.defaults or not is_list(symbol) else None)
        if others is None:
            return GroundAtom(atom.name)
        words = [word for word in atom.arguments if word in unnamed]
    if not words:
        return atom
    inputs = (x for x in model.with_role("input") if x.arity == 1 and model.domains[x.name, 0].unnamed in words)
    unknown = [x for x in inputs if is_list(x) and evaluation.case.lists.get(x) is None]
    bringer = symbol if symbol in unknown else next(iter(unknown), symbol)
    return GroundAtom(bringer.name) if bringer else atom
