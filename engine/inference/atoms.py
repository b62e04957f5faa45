"""Ground atoms, such as `gram(o1) is neg`, and reading them from the text of a case's key or a query."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any, NamedTuple, TypeAlias

from ..errors import InputError, suggestion
from ..language.model import Model, Symbol
from ..language.syntax import tree as s
from ..language.syntax.words import STRING, fold, quote, unquote
from ..language.types.date import date_text, read_date

Binding: TypeAlias = Mapping[str, str]

_ARGUMENT = re.compile(rf"\s*({STRING}|[^,]*)\s*(?:,|$)")
_IS = re.compile(r"(?=(\s+is\s+))", re.IGNORECASE)


class Quoted(str):
    """An argument that was written in quotes, which confirms that a new name is meant as it is spelt."""

    __slots__ = ()


class GroundAtom(NamedTuple):
    """A name with constants for its arguments. `value` is one of a choice's values, or a number's term."""

    name: str
    arguments: tuple[str, ...] = ()
    value: str | None = None

    def __str__(self) -> str:
        quoted = [quote(word) if "," in word or type(word) is Quoted else word for word in self.arguments]
        text = f"{self.name}({', '.join(quoted)})" if self.arguments else self.name
        return text if self.value is None else f"{text} is {self.value}"

    @property
    def subject(self) -> "GroundAtom":
        return GroundAtom(self.name, self.arguments)


def constant_of(argument: s.Expression, binding: Mapping[str, str]) -> str:
    assert isinstance(argument, s.Word | s.Variable)
    return argument.text if isinstance(argument, s.Word) else binding[argument.name]


def arguments_of(ref: s.Ref, binding: Mapping[str, str]) -> tuple[str, ...]:
    words: tuple[Any, ...] = ref.arguments
    return tuple([word.text if type(word) is s.Word else binding[word.name] for word in words]) if words else ()


def value_of(symbol: Symbol, value: s.Argument, binding: Mapping[str, str]) -> str | None:
    """None if a variable is bound to a constant that is not among the choice's values."""
    return value.text if isinstance(value, s.Word) else symbol.spelt(binding[value.name])


def is_same(first: str, second: str) -> bool:
    return first.casefold() == second.casefold()


def _bare(word: str) -> str:
    word = word.strip()
    return Quoted(unquote(word).strip()) if len(word) > 1 and word[0] == word[-1] and word[0] in '"`' else word


def find_subject(model: Model, text: str) -> tuple[Symbol, tuple[str, ...]] | None:
    """The symbol and arguments in `name` or `name(a, b)`. A name may itself hold parentheses."""
    if symbol := model.find(text) or model.find(_bare(text)):
        return symbol, ()
    text = text.strip()
    openings = re.finditer(r"\(", text if text.endswith(")") else "")
    for opening in islice(openings, model.most_parentheses + 1):
        if (symbol := model.find(_bare(text[: opening.start()]))) and symbol.arity:
            inside = text[opening.end() : -1]
            words = [match[1] for match in _ARGUMENT.finditer(inside) if match.start() < len(inside)]
            return symbol, spelt_row(model, symbol, map(_bare, words))
    return None


def spelt_row(model: Model, symbol: Symbol, words: Iterable[Any]) -> tuple[str, ...]:
    """Some arguments, each spelt as the rulebase does, and each date in its one spelling."""
    row = []
    for index, word in enumerate(words):
        domain = model.domains[symbol.name, index] if index < symbol.arity else None
        if domain and domain.dates and word != domain.unnamed:
            try:
                row.append(date_text(read_date(word)))
            except InputError as error:
                raise error.at(f"`{symbol.name}`", symbol.name) from None
        else:
            row.append(model.spellings.get(fold(word), word))
    return tuple(row)


def check_arity(symbol: Symbol, arguments: tuple[str, ...], text: str) -> None:
    if len(arguments) != symbol.arity or "" in arguments:
        usage = ", ".join(word.text if isinstance(word, s.Word) else word.name.upper() for word in symbol.patterns[0])
        raise InputError(
            f"`{text}` has the wrong arguments", f"write {symbol.name}({usage})", code="wrong-arity", input=text
        )


def no_such(noun: str, text: str, names: list[str], input: str | None = None) -> InputError:
    name = text.partition("(")[0].rstrip() if text.endswith(")") else text
    advice = suggestion(name or text, names, f"the {noun}s are")
    return InputError(f"there is no {noun} `{text[:200]}`", advice, code="unknown-name", input=input)


def read_atom(model: Model, text: str) -> GroundAtom:
    """`sepsis`, `ward is acute`, `age is old` or `identity(o1) is pseudomonas`, in any letter case."""
    if not isinstance(text, str):
        raise InputError(f'a statement is text, such as "ward is acute", not {type(text).__name__}', code="wrong-type")
    splits = [(text[: match.start()], text[match.end(1) :]) for match in _IS.finditer(text[:1000])]
    for subject, value in [(text, None), *splits]:
        if found := find_subject(model, subject):
            symbol, arguments = found
            check_arity(symbol, arguments, subject)
            if value is None or (symbol.type.is_condition and fold(value.strip()) == "yes"):
                return GroundAtom(symbol.name, arguments)
            if spelt := symbol.spelt(_bare(value)) or symbol.spelt("_".join(value.split())):
                return GroundAtom(symbol.name, arguments, spelt)
            noun = "term" if symbol.type.is_quantity else "value"
            advice = suggestion(value, symbol.values or symbol.terms, f"its {noun}s are")
            raise InputError(f"`{symbol.name}` has no {noun} `{value}`", advice, code="unknown-value")
    raise no_such(
        "name", splits[0][0] if splits else text, [x.name for x in model.symbols.values() if not x.is_implied]
    )
