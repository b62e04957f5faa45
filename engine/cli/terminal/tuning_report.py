"""What `hedgerow tune` says of its work."""

from collections.abc import Iterator

from ...inference.atoms import GroundAtom
from ...language.syntax.words import number_text
from ...learn.tuning.tuner import Tuning
from ...phrases import listed, plural
from .aligning import aligned

_REASONS = {
    "no effect": "it changes the outcome of no row",
    "no gain": "the rows are fitted about as well without it",
    "harmful": "the rows are fitted better without it",
}


def tuning_lines(tuning: Tuning, goal: GroundAtom) -> Iterator[str]:
    sides, model = (tuning.before, tuning.after), tuning.book.model
    if model.symbols[goal.name].type.is_quantity:
        figures = [
            ["root mean squared error", *("none" if x.valueless == tuning.rows else f"{x.score:.4g}" for x in sides)]
        ]
    else:
        figures = [["accuracy", *(f"{x.score:.1%}" for x in sides)], ["log loss", *(f"{x.loss:.3f}" for x in sides)]]
    if any(side.valueless for side in sides):
        figures.append(["rows with no value", *(f"{side.valueless:,}" for side in sides)])
    yield f"{goal}, on {plural(tuning.rows, 'row')}, cross-validated in {tuning.folds} folds"
    yield from aligned(["", "before", "after"], *figures)
    yield ""
    if tuning.helps:
        yield f"{plural(len(tuning.moves), 'number')} moved:"
        moves = ([f"line {x.line}, {x.label}", number_text(x.before), number_text(x.after)] for x in tuning.moves)
        yield from aligned(["", "before", "after"], *moves)
    else:
        within = "Within what the tests allow, tuning" if tuning.held else "Tuning"
        yield f"{within} does not help on held-out rows, so nothing is changed."
    if tuning.held:
        yield f"\nHeld as written, since a test would fail: {listed(tuning.held, 20)}."
    if len(model.sources) > 1:
        yield f"\nThe numbers in {listed([source.file for source in model.sources[:-1]])} stay as they are."
    if tuning.unsupported:
        yield "\nThe data does not support:"
        yield from (f"  {rule}: {_REASONS[reason]}" for rule, reason in tuning.unsupported)
