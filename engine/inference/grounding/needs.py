"""What a premise needs: the statements without which it is 0. Variables are bound by joining these."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple, TypeAlias, assert_never

from ...language.model import Model, Symbol
from ...language.syntax import tree as s
from ...language.syntax.words import fold


class Atom(NamedTuple):
    """A name with its arguments, followed by its value if it is a concluded choice."""

    name: str
    terms: tuple[str | s.Variable, ...]


class Join(NamedTuple):
    needs_all: bool
    parts: tuple["Need", ...]


Need: TypeAlias = Atom | Join


def atom_of(model: Model, name: str, arguments: Iterable[s.Expression], value: s.Argument | None = None) -> Atom:
    symbol = model.symbols[name]
    words = (*arguments, value) if symbol.values and symbol.role != "input" else arguments
    return Atom(name, tuple(_term(model, word) for word in words))


def _term(model: Model, word: s.Expression | None) -> str | s.Variable:
    if isinstance(word, s.Word):
        return model.spellings[fold(word.text)]
    return s.Variable(fold(word.name) if isinstance(word, s.Variable) else "")


def is_listing(symbol: Symbol) -> bool:
    """Whether a case need give only the exceptions to an input, as with `link(?a, ?b): yes/no default no`."""
    by_default = symbol.default == 0.0 if symbol.type.is_condition else bool(symbol.values and symbol.default)
    return symbol.role == "input" and symbol.arity > 0 and by_default


def pins_of(node: s.Expression | None) -> Iterator[tuple[str, str]]:
    """The variables that a premise ties to one constant, as `p(?x) and ?x = gold` does, each with its constant."""
    if isinstance(node, s.Connective) and node.operator == "and":
        for operand in node.operands:
            yield from pins_of(operand)
    elif isinstance(node, s.Compare) and node.operators == ("=",):
        for variable, word in node.operands, node.operands[::-1]:
            if isinstance(variable, s.Variable) and isinstance(word, s.Word):
                yield variable.name, word.text


def need_of(model: Model, node: s.Expression | None, listed: Container[str]) -> Need | None:
    """None if a condition can hold with nothing stated. `listed` holds the inputs whose exceptions are all known."""
    match node:
        case s.Is(negated=True):
            return None
        case s.Ref() | s.Is():
            ref, value = (node, None) if isinstance(node, s.Ref) else (node.subject, node.value)
            symbol = model.symbols[ref.name]
            if symbol.type.is_quantity or (symbol.type.is_condition and value == s.Word("no")):
                return None
            exception = not isinstance(value, s.Variable) and (value is None or value.text != symbol.default)
            if symbol.role == "input" and not (exception and ref.name in listed):
                return None
            return atom_of(model, ref.name, ref.arguments, value)
        case s.Hedged():
            return need_of(model, node.operand, listed)
        case s.Connective() | s.AtLeast() | s.In():
            operands = [s.Is(node.subject, v) for v in node.values] if isinstance(node, s.In) else node.operands
            parts = [need_of(model, operand, listed) for operand in operands]
            needs_all = isinstance(node, s.Connective) and node.operator == "and"
            is_needy = any(parts) if needs_all else all(parts)
            return Join(needs_all, tuple(dict.fromkeys(filter(None, parts)))) if is_needy else None
        case None | s.Not() | s.IsUnknown() | s.Compare():
            return None
        case _ if isinstance(node, s.Formula):
            raise AssertionError("the checker lets only a condition stand here")
        case _:
            assert_never(node)
