"""Telling from its cells whether a column that nothing reads could hold the answers that a default stands in for."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ...errors import InputError
from ...language.model import Model, Symbol
from ...language.types.spellings import PLAIN_NUMBER
from ..atoms import GroundAtom
from .arrow import coded, is_text, readable
from .matching import MissingColumns, MissingInput

_SAMPLE = 200
_NAMES_AT_ONCE = 500
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|mrn)|bed|row|no|nr|patient)|.*[a-z]I[dD]")
_RESULT = re.compile(r"(.+?)(\(.*\))?(_(cf|tie|settled|ranked)|(_.*)?_(low|high))?(_result)*")


def refuse_unread(model: Model, defaulted: Iterable[Symbol], name: str, column: Any) -> None:
    """Raise `MissingColumns` if an Arrow column could hold answers of an input that is taking its default."""
    column = readable(column.combine_chunks() if isinstance(column, pa.ChunkedArray) else column)
    sample = column.drop_null()[:_SAMPLE]
    texts = {str(cell).strip() for cell in sample.to_pylist()}
    if len(texts) < len(sample) and not pa.types.is_nested(column.type):  # the one "yes" may be far down
        texts = {str(cell).strip() for cell in column.unique().drop_null()[:_SAMPLE].to_pylist()}
    texts -= {""}
    if not texts or (not name and len(sample) <= len(texts) and all(map(str.isdecimal, texts))):
        return  # it is empty, or holds the row numbers of a data frame
    for symbol in defaulted:
        fits, telling, worded = _answers(model, symbol, name, texts)
        by_majority = telling.any() and 2 * fits.sum() > len(fits)
        if by_majority or worded.any() or _mentions(model, symbol, name, column).any():
            missing = MissingInput(symbol, None if symbol.arity else GroundAtom(symbol.name))
            raise MissingColumns.of([missing], [name or "the first column"])


def could_answer(model: Model, symbol: Symbol, name: str, column: Any) -> NDArray[np.bool_]:
    """Which cells of a text column could each be an answer of an input, or name one of its constants."""
    cells = coded(column)
    telling = np.append(_answers(model, symbol, name, cells.labels)[1], False)
    return np.asarray(telling[cells.codes] | _mentions(model, symbol, name, column))


def _is_result(model: Model, name: str) -> bool:
    stem = _RESULT.fullmatch(name)
    found = model.find(name) or (stem and model.find(stem[1]))
    return found.role == "goal" if found else name == "error"


def _answers(model: Model, symbol: Symbol, name: str, texts: Any) -> NDArray[np.bool_]:
    """Three rows: which texts read as answers, which of those differ from the default, and which of those are words."""
    flags = np.zeros((3, len(texts)), bool)
    numbered = _IDENTIFIER.fullmatch(name.strip())
    for index, text in enumerate(() if _is_result(model, name) else texts):
        try:
            answer = None if numbered and text.isdecimal() else symbol.type.read(text)
        except InputError:
            continue
        telling = answer not in (None, symbol.default_answer)
        flags[:, index] = answer is not None, telling, telling and len(text) > 1 and text[0].isalpha()
    return flags


@lru_cache(32)
def _patterns(names: tuple[str, ...]) -> list[str]:
    words = (re.findall(r"[^\W_]+", name) for name in names if not PLAIN_NUMBER.fullmatch(name))
    spelt = [r"[\W_]*".join(parts) for parts in words if parts]
    groups = ("|".join(spelt[start : start + _NAMES_AT_ONCE]) for start in range(0, len(spelt), _NAMES_AT_ONCE))
    return [rf"(?i)(^|[\W_])({group})s?($|[\W_\d])" for group in groups]


def _mentions(model: Model, symbol: Symbol, name: str, column: Any) -> NDArray[np.bool_]:
    """Which cells name a constant of the input. All that are filled do, if the column's name has one or the input's."""
    found = np.zeros(len(column), bool)
    if _is_result(model, name):
        return found
    constants = tuple(word for index in range(symbol.arity) for word in model.domains[symbol.name, index].constants)
    if any(re.search(pattern, name) for pattern in _patterns((symbol.name, *constants))):
        return np.asarray(column.is_valid())
    if constants and (pa.types.is_nested(column.type) or pa.types.is_dictionary(column.type)):
        cells = coded(column)
        column = pa.array(map(str, cells.labels), pa.string()).take(pa.array(cells.codes, mask=cells.codes < 0))
    for pattern in _patterns(constants) if is_text(column) else ():
        found |= np.asarray(pc.match_substring_regex(column, pattern).fill_null(False))
    return found
