"""What the rules for one statement come to: a certainty, or a number. Plans and joins share this arithmetic."""

from collections.abc import Iterable

from ...calculus import certainty, degrees, number_goals, quantities, term_goals
from ...calculus.degrees import FALSE, TRUE, Degree
from ...calculus.program.instructions import Program
from ...calculus.quantities import Quantity
from ...calculus.shapes import HedgedShape
from ...calculus.term_goals import ConcludedTerm
from ...language.model import Symbol
from ...language.syntax import tree as s


def strength_of(program: Program, conclusion: s.Conclusion, matched: Degree) -> Degree:
    cf = conclusion.factor
    return matched if cf == 1.0 else degrees.apply(program, "scale", matched, cf)


def believe(
    program: Program, symbol: Symbol, strengths: Iterable[tuple[str, Degree]]
) -> tuple[Degree, certainty.Evidence]:
    """The certainty that some rules give. With each one's strength is its stance, or else "cyclic"."""
    sides: dict[str, list[Degree]] = {"": [], "not": [], "never": [], "cyclic": []}
    for side, strength in strengths:
        sides[side].append(strength)
    evidence = certainty.combine(program, sides[""], sides["not"], symbol.combine == "max")
    lanes = degrees.join(program, "max", [evidence.net, *sides["cyclic"]])
    return certainty.veto(program, lanes, sides["never"]) if sides["never"] else lanes, evidence


def reckon(
    program: Program,
    symbol: Symbol,
    strengths: Iterable[tuple[Degree, Quantity | ConcludedTerm]],
    applies: Degree = TRUE,
) -> tuple[Quantity, number_goals.Combined]:
    """The number that some rules give. With each one's strength is the formula or term that it concludes.

    Where the goal does not apply it has no value, not even its default.
    """
    terms: dict[ConcludedTerm, list[Degree]] = {ConcludedTerm(x, HedgedShape(y)): [] for x, y in symbol.terms.items()}
    formulas = []
    for strength, concluded in strengths:
        if isinstance(concluded, ConcludedTerm):
            terms.setdefault(concluded, []).append(strength)
        else:
            formulas.append((strength, concluded))
    if any(terms.values()):
        combined = term_goals.from_terms(program, symbol.joining, symbol.range, terms)
    else:
        combined = number_goals.from_formulas(program, symbol.combine, formulas)
    default = answer if isinstance(answer := symbol.default_answer, float) else None
    if symbol.when:
        is_out = program.emit("le", applies.high, FALSE.value)
        is_decided = program.emit("max", degrees.above_zero(program, applies.low), is_out)
        combined = combined._replace(settled=program.emit("min", combined.settled, is_decided))
    number = number_goals.conclude(program, combined, default, symbol.range, symbol.provisional)
    if symbol.has_formula and len(formulas) == 1:
        number = _with_interval(program, symbol, number, *formulas[0])
    if symbol.type.is_whole:
        is_fit = program.emit("max", quantities.is_whole(program, number.value), program.emit("missing", number.value))
        number = quantities.only_if(program, is_fit, number)
    return quantities.only_if(program, degrees.above_zero(program, applies.value), number), combined


def _with_interval(program: Program, symbol: Symbol, number: Quantity, strength: Degree, formula: Quantity) -> Quantity:
    """A goal that is declared with a formula has that formula's interval, if it is sure to have a value within it."""
    is_sure = program.emit("min", degrees.closed(program, strength), degrees.above_zero(program, strength.low))
    if symbol.range:
        low, high = map(program.constant, symbol.range)
        ends = quantities.at_most(program, low, formula.low), quantities.at_most(program, formula.high, high)
        is_sure = program.fold("min", (is_sure, *ends))
    kept = quantities.only_if(program, is_sure, formula)
    return kept._replace(value=number.value, provisional=number.provisional) if formula.provisional else kept
