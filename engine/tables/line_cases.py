"""Each of JSON Lines as a case of its own: a key that it lacks takes its default, whatever keys the others have."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace

import numpy as np

from ..inference.atoms import GroundAtom
from ..inference.columns.unread import could_answer
from ..language.model import Model, Symbol
from .batches import Batch


def with_faults(
    model: Model,
    lines: Batch,
    atoms: Mapping[int, GroundAtom],
    unread: Mapping[int, str],
    always: Collection[Symbol],
    confirmed: Collection[GroundAtom],
    remedy: Callable[[Symbol], str],
) -> Batch:
    """A line that takes a default is bad if the value of a key that nothing reads could be the answer.

    Every line takes a default for the inputs in `always`. The user has asked for those of the `confirmed` ones.
    """
    lacking = {symbol: np.ones(len(lines), bool) for symbol in always}
    for position in atoms.keys() & lines.absent.keys():
        atom, symbol = atoms[position], model.symbols[atoms[position].name]
        if symbol.default is not None and not symbol.optional and not {atom, GroundAtom(atom.name)} & {*confirmed}:
            lacking[symbol] = lines.absent[position] | lacking.get(symbol, False)
    faults = dict(lines.faults)
    for symbol, lack in lacking.items():
        rows = np.flatnonzero(lack)
        for position, key in unread.items():
            fault = (
                f"`{symbol.name}` takes no default beside the unread key `{key}`; rename the key, or {remedy(symbol)}"
            )
            for index in rows[could_answer(model, symbol, key, lines.columns[position].take(rows))].tolist():
                faults.setdefault(index, fault)
    return replace(lines, faults=faults)
