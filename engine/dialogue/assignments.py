"""Reading what a command or an option sets: answers as `x = v, y = w`, and a sensitivity."""

import re
from collections.abc import Iterable

from ..errors import InputError
from ..inference.atoms import find_subject
from ..inference.cases.keys import find_input, listed_input
from ..language.model import Model
from ..language.syntax.words import BACKTICKED, STRING, fold

_ENCLOSED = rf"{BACKTICKED}|{STRING}|\([^()]*\)"
_NAME = re.compile(rf"((?:{_ENCLOSED}|[^=])+?)\s*=\s*(.*)", re.DOTALL)
_SPOKEN = re.compile(rf"((?:{_ENCLOSED}|\S)+)\s+is\s+(.*)", re.DOTALL | re.IGNORECASE)
_PIECE = re.compile(rf"{_ENCLOSED}|([,;]|\sand\s)", re.IGNORECASE)
_LONGEST_NAME = 500


def split_assignment(text: str, pattern: re.Pattern[str] = _NAME) -> tuple[str, str] | None:
    match = pattern.match(text[:_LONGEST_NAME])
    return (match[1].strip(), text[match.start(2) :]) if match else None


def by_name(model: Model, text: str) -> str:
    """With the name for a label that stands alone or before `=` or `is`, since labels are what people are shown."""
    for start in text.removesuffix("?"), *(pair[0] for x in (_NAME, _SPOKEN) if (pair := split_assignment(text, x))):
        labelled = [x.name for x in model.symbols.values() if x.label and fold(x.label) == fold(start)]
        if len(labelled) == 1 and not model.find(start):
            return labelled[0] + text[len(start) :]
    return text


def read_sensitivity(text: str) -> float:
    if re.fullmatch(r"[0-9]{1,3}([.,][0-9]+)?", number := text.removesuffix("%").strip()):
        sensitivity = float(number.replace(",", "."))
        if sensitivity <= 100:
            return sensitivity
    raise InputError(f"a sensitivity is a number from 0 to 100, not `{text[:40]}`", code="bad-command")


def as_case(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    case: dict[str, str] = {}
    for name, answer in pairs:
        if name in case:
            raise InputError(f"`{name}` is given twice", code="duplicate", input=name)
        case[name] = answer
    return case


def read_assignments(model: Model, text: str) -> dict[str, str]:
    """`age = 40, stain(o1) = neg 80%, pos 20%`: a comma starts another only before a name and `=` or `is`."""
    breaks = [match for match in _PIECE.finditer(text) if match[1]]
    starts, ends = [0, *(match.end() for match in breaks)], [*(match.start() for match in breaks), len(text)]
    pairs: list[tuple[str, str]] = []
    for start, end, before in zip(starts, ends, [None, *breaks], strict=True):
        piece = text[start:end]
        pair = split_assignment(piece.lstrip()) or split_assignment(piece.lstrip(), _SPOKEN)
        last = find_input(model, pairs[-1][0]) if pairs and not listed_input(model, pairs[-1][0]) else None
        if pair and pairs and listed_input(model, pairs[-1][0]) and not find_subject(model, by_name(model, pair[0])):
            pair = None  # an item of a list: `dose = morphine = 10; codeine = 30`
        if pair and not (last and model.symbols[last.name].values and model.symbols[last.name].spelt(pair[0])):
            pairs.append((by_name(model, pair[0]), pair[1]))
        elif pairs and before:
            pairs[-1] = pairs[-1][0], pairs[-1][1] + before[0] + piece
        else:
            raise InputError("give each input with its answer, as in `age = 40, weight = 70`", code="bad-command")
    return as_case(pairs)
