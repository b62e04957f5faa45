"""Reading an input with arguments that is given whole: as a list, a mapping, rows, JSON or the text of a cell."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import STRING, fold, number_text
from ...language.types.fields import time_field, unit_field
from ...language.types.spellings import TRUTHS, UNKNOWN_WORDS, may_mean_unknown, plain, shown
from ..atoms import Quoted, spelt_row

Items: TypeAlias = list[tuple[tuple[str, ...], Any]]
"""The arguments of each item, with its answer as it was given."""
_Row: TypeAlias = tuple[Any, ...]

_PAIR = re.compile(r"(.+)=(.*)|(.+):(?!\d\d\b)(.*)|(\D+):(.*)", re.DOTALL)
"""`warfarin = 5` or `warfarin: 5`. The colon of `08:00` parts nothing."""
_BETWEEN_NAMES = re.compile(r"(?i)(?:^|\s)(?:and|&)\s|\|")

_NO_NAMES = re.compile(r"(none|nil|nothing|nobody|nka|nkda)\W*|(no|none|nil|nothing)\s.*")
_REMARK = re.compile(r"(missing|pending|declined|refused|tb[acd]|n/?k)\W*|(not|unable)\s.*")
"""What people write in the place of a list that they do not have."""


class Listing(Items):
    """The items of a yes/no that were given by name alone, as those for which it holds."""


_NAMED = object()
"""The answer of an item that is only named."""


class _Pairs(list[tuple[str, Any]]):
    """A JSON object, in which a key may come twice."""


def is_empty(answer: Any) -> bool:
    if isinstance(answer, str):
        return (word := fold(answer.strip())) in ("none", "[]", "{}") or TRUTHS.get(word) is False
    return isinstance(answer, list | tuple | set | frozenset | dict) and not answer


def parameters_of(symbol: Symbol) -> list[str]:
    """What a declaration calls each argument."""
    return [word.name if isinstance(word, s.Variable) else word.text for word in symbol.patterns[0]]


def read_list(model: Model, symbol: Symbol, raw: Any) -> Items | None:
    """None if the list is unknown."""
    domains = [model.domains[symbol.name, index] for index in range(symbol.arity)]
    try:
        given = _from_text(model, symbol, value) if isinstance(value := plain(raw), str) else value
        if given is None:
            return None
        rows = [(list(map(_constant, row, domains)), answer) for row, answer in _items(symbol, domains, given, ())]
    except InputError as error:
        raise error.at(f"`{symbol.name}`", symbol.name) from None
    items = [(spelt_row(model, symbol, row), True if answer is _NAMED else answer) for row, answer in rows]
    return Listing(items) if all(answer is _NAMED for _, answer in rows) else items


def _constant(word: Any, domain: Domain) -> Any:
    if domain.dates or type(word) is Quoted:
        return word
    if isinstance(word, bool) or not isinstance(word, str | int | float) or word == "":
        raise InputError(f"{shown(word)} is not a name", "give a list that is not known as unknown", code="bad-answer")
    return _typed_name(number_text(word) if isinstance(word, float) else str(word), domain.spellings, False)


def _from_text(model: Model, symbol: Symbol, text: str) -> Any:
    domain = model.domains[symbol.name, 0]
    if fold(text) not in domain.spellings:
        if text.lower() in UNKNOWN_WORDS:
            return None
        if is_empty(text):
            return []
    if text[0] + text[-1] in ("[]", "{}"):
        try:
            return json.loads(text, object_pairs_hook=_Pairs)
        except (ValueError, RecursionError):
            text = re.sub(r"""(?:^|(?<=[\s,:]))'|'(?=\s*(?:[,:]|$))""", "", text[1:-1])  # as Python prints a list
            text = text if symbol.can_be_listed else re.sub(r",\s", ";", text)
    if symbol.can_be_listed and not domain.dates and "=" not in text:
        return read_names(text.replace("\n", ";"), domain.spellings, False)
    rows = []
    for piece in filter(None, map(str.strip, re.findall(rf"(?:{STRING}|[^;\n])+", text))):
        pair = _PAIR.fullmatch(piece)
        key, *answer = [part.strip() for part in pair.groups() if part is not None] if pair else [piece]
        rows.append((*(map(str.strip, key.split(",")) if symbol.arity > 1 else [key]), *answer))
    return rows


def _example(symbol: Symbol) -> str:
    key = ", ".join(name.upper() for name in parameters_of(symbol))
    if symbol.type.is_condition:
        return f"give a list, or text such as `{key}; {key}`"
    return f"give a mapping, or text such as `{key} = VALUE; {key} = VALUE`"


def _items(symbol: Symbol, domains: Sequence[Domain], given: Any, start: _Row) -> Iterator[tuple[_Row, Any]]:
    """`start` holds the arguments that the keys above have given."""
    if len(start) == symbol.arity:
        yield start, dict(given) if isinstance(given, _Pairs) else given
    elif isinstance(given, _Pairs) or hasattr(given, "items"):
        for key, inner in given if isinstance(given, _Pairs) else given.items():
            words = key if isinstance(key, tuple) and len(start) + len(key) <= symbol.arity else (key,)
            yield from _items(symbol, domains, inner, (*start, *map(plain, words)))
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        for item in given:
            yield from _row(symbol, domains, item, start)
    elif start and symbol.type.is_condition and len(start) == symbol.arity - 1 and given is not None:
        yield from _row(symbol, domains, given, start)
    else:
        raise InputError(f"{shown(given)} is not a list", _example(symbol), code="bad-answer")


def _row(symbol: Symbol, domains: Sequence[Domain], item: Any, start: _Row) -> Iterator[tuple[_Row, Any]]:
    """A name, a row of arguments with perhaps an answer after them, or a record with a field for each."""
    if isinstance(item, Mapping | _Pairs):
        item = _record(symbol, domains[len(start) :], {fold(str(key)): value for key, value in dict(item).items()})
    cells = item if isinstance(item, list | tuple) or getattr(item, "ndim", False) else [item]
    row = (*start, *(cell if type(cell) is Quoted else plain(cell) for cell in cells))
    if len(row) == symbol.arity and symbol.type.is_condition:
        yield row, _NAMED
    elif len(start) < len(row) - 1 and (len(row) == symbol.arity + 1 or isinstance(row[-1], list | Mapping)):
        yield from _items(symbol, domains, row[-1], row[: min(len(row) - 1, symbol.arity)])
    else:
        fault = "has too many parts" if len(row) > symbol.arity else "lacks a value"
        text = shown(", ".join(map(str, row)))
        raise InputError(f"the item {text} {fault}", _example(symbol), code="bad-answer")


def _record(symbol: Symbol, domains: Sequence[Domain], fields: dict[str, Any]) -> list[Any]:
    """As a row. The `domains` are those of the arguments that no key above has given."""
    names = [fold(name) for name in parameters_of(symbol)[-len(domains) :]]
    if absent := [name for name in names if name not in fields]:
        raise InputError(f"an item has no field `{absent[0]}`", f"it has {', '.join(fields)}", code="bad-answer")
    row = [fields.pop(name) for name in names]
    answers = [fields.pop(name) for name in (fold(symbol.name), "value") if name in fields][:1]
    for index, name in enumerate(names):
        time = time_field(fields, name) if domains[index].dates else None
        if time and ":" not in (day := str(plain(row[index])).removesuffix(" 00:00:00")):
            row[index] = f"{day} {plain(fields.pop(time)) or ''}".strip()
    if symbol.type.is_condition and not answers and fields:
        other = next(iter(fields))
        raise InputError(f"an item has a field `{other}` that nothing reads", "remove it", code="bad-answer")
    field = unit_field(fields, [symbol.name]) or unit_field(fields, [], [symbol.name])
    if answers and field and symbol.type.bounds and (unit := plain(fields[field])):
        answers = [None if plain(answers[0]) in (None, "") else f"{plain(answers[0])} {unit}"]
    return [*row, *answers]


def is_list(symbol: Symbol) -> bool:
    """Whether an input is like a list of drugs: a yes/no with one argument, that is no unless it is named."""
    return symbol.can_be_listed and symbol.default == 0


def read_names(answer: Any, spellings: Mapping[str, str], closed: bool) -> list[str] | None:
    """The names in `a, b and c`, or in a list. None if the answer is unknown.

    `spellings` holds the known names by their folded forms. If they are `closed`, the start of one will do.
    """
    text = answer.strip().lower() if isinstance(answer, str) else None
    if answer is None or (text and text in UNKNOWN_WORDS and text not in spellings):
        return None
    if text is None:
        if not isinstance(answer, Iterable):
            raise InputError(f"give names separated by commas, not {type(answer).__name__}", code="bad-answer")
        return [_typed_name(name, spellings, False) for word in answer if (name := str(word).strip())]
    if fold(text) not in spellings and (text == "none" or text in TRUTHS):
        if TRUTHS.get(text):
            raise InputError("give the names, separated by commas", code="bad-answer")
        return []
    pieces = [piece.strip() for piece in re.findall(rf"\s*{STRING}|[^,;]+", answer)]
    split = ([p] if fold(p) in spellings or p[:1] == '"' else _BETWEEN_NAMES.split(p) for p in pieces)
    return [_typed_name(name, spellings, closed) for words in split for word in words if (name := word.strip())]


def _typed_name(word: str, spellings: Mapping[str, str], closed: bool) -> str:
    if len(word) > 2 and word[0] == word[-1] == '"':
        return Quoted(word[1:-1].strip() or word)
    if fold(word) in spellings:
        return word
    if _NO_NAMES.fullmatch(fold(word)):
        advice = "if it is one, put it in quotes; if there are none, give just `none` or an empty list"
        raise InputError(f"{shown(word)} does not look like a name", advice, code="ambiguous-answer")
    if ";" in word or "|" in word:
        advice = "if it is one, put it in quotes; if not, give each name by itself"
        raise InputError(f"{shown(word)} looks like several names", advice, code="ambiguous-answer")
    if may_mean_unknown(word) or _REMARK.fullmatch(fold(word)) or "=" in word:
        advice = "if it is one, put it in quotes; if you cannot name them all, answer just `unknown`"
        raise InputError(f"{shown(word)} does not look like a name", advice, code="ambiguous-answer")
    starting = [name for folded, name in spellings.items() if closed and folded.startswith(fold(word))]
    return starting[0] if len(starting) == 1 else word
