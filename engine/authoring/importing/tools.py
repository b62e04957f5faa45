"""The tools whose files are read: their words for each operator, and what every header says of them."""

import math
from collections.abc import Mapping

from ...calculus.shapes import Shape, corners, has_tails, height, only_place
from ...errors import suggestion
from ...language.syntax.words import number_text
from ...phrases import listed
from .system import Conclusion, Output, Proposition, System, Term, parts

TOOLS = {"matlab": "MATLAB", "octave": "Octave", "fuzzylite": "fuzzylite", "jfuzzylogic": "jFuzzyLogic"}


def _by_spelling(**spellings: str) -> dict[str, str]:
    return {word: ours for ours, words in spellings.items() for word in words.split()}


CONJUNCTIONS = _by_spelling(
    min="min minimum",
    product="prod algebraicproduct",
    bounded="bdif boundeddifference",
    einstein="eprod einsteinproduct",
    hamacher="hprod hamacher hamacherproduct",
    drastic="dprod dmin drasticproduct",
    nilpotent="nmin nipmin nilpotentminimum",
)
DISJUNCTIONS = _by_spelling(
    max="max maximum",
    probsum="asum probor algebraicsum",
    bounded="bsum nsum boundedsum normalizedsum",  # the tools normalise as they go, which only caps the sum
    einstein="esum einstein einsteinsum",
    hamacher="hsum hamachersum",
    drastic="dsum dmax drasticsum",
    nilpotent="nmax nipmax nilpotentmaximum",
)
ACCUMULATIONS = DISJUNCTIONS | _by_spelling(sum="sum unboundedsum")
METHODS = _by_spelling(
    centroid="centroid cog",
    bisector="bisector coa",
    mom="mom mm meanofmaximum",
    som="som lm smallestofmaximum",
    lom="lom rm largestofmaximum",
    mean="wtaver cogs cogf weightedaverage",
    sum="wtsum cogss weightedsum",
)


def operator(system: System, table: Mapping[str, str], written: str, at: int, what: str) -> str:
    """Our word for one of theirs. If there is none, that is a fault, and any word will do."""
    if (word := written.strip().lower().replace("_", "")) in table:
        return table[word]
    system.refuse(at, f"`{written.strip()}` is not known as {what}", suggestion(word, table, "it can be"))
    return next(iter(table.values()))


def bounds(system: System, low: float, high: float, at: int) -> tuple[float, float] | None:
    """A range, unless it is open at either end or holds one number."""
    if low > high:
        system.damaged(at, "this range does not rise", "write its low end first")
    return (low, high) if low < high and math.isfinite(high - low) else None


def has_area(output: Output) -> bool:
    return output.method not in ("mean", "sum", "tsukamoto")


def _is_out_of_range(output: Output, term: Term) -> bool:
    shape = term.meaning
    if not (has_area(output) and output.range and isinstance(shape, Shape)) or has_tails(shape):
        return False
    low, high = output.range
    return not any(height(shape, x) for x in (low, high, *corners(shape)) if low <= x <= high)


def drop_empty_conclusions(system: System) -> None:
    """A term that is 0 all over its output's range adds nothing, so the tools fall back on the default."""
    outputs = [output for output in system.outputs if output.default is not None]
    if not (empty := {term for output in outputs for term in output.terms if _is_out_of_range(output, term)}):
        return
    empty -= {part.term for rule in system.rules for part in parts(rule.premise) if isinstance(part, Proposition)}

    def counts(conclusion: Conclusion) -> bool:
        if conclusion.term not in empty or conclusion.hedges:
            return True
        statement = f"{conclusion.output.name} is {conclusion.term.name}"
        system.notes.append(f"The conclusion `{statement}` is left out, since the term lies outside the range.")
        return False

    system.rules = [rule._replace(conclusions=tuple(filter(counts, rule.conclusions))) for rule in system.rules]


def note_what_differs(system: System, tool: str) -> None:
    """The differences that hold for any file: ranges, defaults and grids."""
    name, notes = TOOLS[tool], list[str]()
    if any(variable.range for variable in system.inputs):
        theirs = "works it out as it stands" if tool != "octave" else "refuses it too"
        notes.append(f"An answer outside an input's range is refused. {name} {theirs}.")
    for output in system.outputs:
        if has_area(output) and output.terms and not output.range:
            system.refuse(output.at, f"`{output.name}` has no finite range to be defuzzified over")
    enabled = [output for output in system.outputs if output.is_enabled]
    if silent := [f"`{x.name}`" for x in enabled if x.default is None and x.method != "sum"]:
        theirs = " jFuzzyLogic repeats the previous case's." if tool == "jfuzzylogic" else ""
        notes.append(f"Where no rule fires, there is no value for {listed(silent, len(silent))}.{theirs}")
    for output in enabled:
        if output.default is not None:
            why = "the middle of its range" if tool == "matlab" else "its default"
            notes.append(f"Where no rule fires, `{output.name}` is {number_text(output.default)}, {why}, as in {name}.")
        elif output.method == "sum":
            notes.append(f"Where no rule fires, the sum `{output.name}` is 0. {name} may give it no value.")
    if any(has_area(output) and output.terms for output in system.outputs):
        notes.append(
            f"Outputs are worked out from the shapes themselves, so they differ by the error of {name}'s grid."
        )
    for output in filter(has_area, system.outputs):
        if any(isinstance(term.meaning, Shape) and only_place(term.meaning) is not None for term in output.terms):
            notes.append(
                f"`{output.name}` has a term of no width, which {name} sees only if it lies on the grid. "
                "Here it has no area, and it counts towards a centroid or bisector only where no wider term fires."
            )
        if output.method == "mom" and tool == "fuzzylite":
            notes.append(f"`{output.name}` is the mean of all its maxima, as in pyfuzzylite. In C++ it is the first's.")
    system.notes[:0] = notes
