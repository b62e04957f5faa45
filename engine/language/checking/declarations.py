"""Checking declarations, terms, hedges and settings, and entering them in the scope."""

from dataclasses import fields, replace
from typing import Any

from ...calculus import shapes
from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, HEDGES
from ...calculus.number_goals import COMBINATIONS, DEFUZZIFIERS
from ...errors import InputError, suggestion
from ...phrases import listed
from ..model import Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression, literal_text
from ..syntax.words import fold
from ..types import TYPE_EXAMPLES
from .scope import Scope

_INPUT_OPTIONS = ("ask", "unit", "cost", "default", "optional", "open")
_NUMBER_OPTIONS = ("unit", "default", "provisional", "combine", "implication", "defuzzify")
_WORDS = {"implication": ("min", "product"), "defuzzify": DEFUZZIFIERS, "and": CONJUNCTIONS, "or": DISJUNCTIONS}


def _pattern(scope: Scope, subject: s.Ref) -> tuple[s.Argument, ...]:
    return tuple(
        s.Word(scope.constant(argument.text, argument.at), at=argument.at) if isinstance(argument, s.Word) else argument
        for argument in subject.arguments
        if isinstance(argument, s.Word | s.Variable)
    )


def _enter(scope: Scope, symbol: Symbol) -> Symbol | None:
    """Add a symbol. A name may be declared again only for other constants, and otherwise alike."""
    earlier = scope.symbols.setdefault(fold(symbol.name), symbol)
    if earlier is symbol:
        return symbol
    apart = ("name", "source", "at", "patterns", "terms")
    alike = all(getattr(symbol, f.name) == getattr(earlier, f.name) for f in fields(Symbol) if f.name not in apart)
    named = any(isinstance(argument, s.Word) for argument in symbol.patterns[0])
    if alike and named and symbol.arity == earlier.arity and symbol.patterns[0] not in earlier.patterns:
        scope.symbols[fold(symbol.name)] = replace(earlier, patterns=earlier.patterns + symbol.patterns)
        return scope.symbols[fold(symbol.name)]
    message = f"`{symbol.name}` is already declared, at {scope.where(earlier.source, earlier.at)}"
    scope.report(symbol.at, "duplicate", message, "rename or remove one of them")
    return None


def declare(scope: Scope, node: s.Declaration) -> Symbol | None:
    name, type_ = node.subject.name, node.type or s.Type("yes/no")
    if node.type is None and node.role == "input":
        advice = "add " + listed([f"`: {text}`" for text in TYPE_EXAMPLES], len(TYPE_EXAMPLES), "or")
        scope.report(node.subject.at, "missing-type", f"the input `{name}` has no type", advice)
        scope.doubtful.add(fold(name))
        return None
    values: dict[str, str] = {}
    for value in type_.values:
        if fold(value.text) in values:
            scope.report(value.at, "duplicate", f"`{name}` lists the value `{value.text}` twice", "remove one")
        values.setdefault(fold(value.text), value.text)
        scope.constant(value.text, value.at)
    bounds = type_.range
    if bounds and not (bounds[0] < bounds[1] and bounds[1] - bounds[0] < 1e300):
        scope.report(type_.at, "bad-range", f"the range of `{name}` must rise, by less than 1e300", "write LOW..HIGH")
        bounds = None
    symbol = Symbol(name, node.role, type_.kind, scope.source, node.subject.at, (_pattern(scope, node.subject),))
    symbol = replace(symbol, values=tuple(values.values()), range=bounds) if values or bounds else symbol
    options: dict[str, Any] = {}
    for option in node.options:
        if option.name in options:
            scope.report(option.at, "duplicate", f"`{option.name}` is given twice", "remove one")
        options[option.name] = _option_value(scope, symbol, option)
    given = {name: value for name, value in options.items() if value is not None}
    return _enter(scope, replace(symbol, **given) if given else symbol)


def declare_let(scope: Scope, node: s.Let) -> Symbol | None:
    pattern = _pattern(scope, node.subject)
    names = [fold(argument.name) for argument in pattern if isinstance(argument, s.Variable)]
    if len(set(names)) < len(pattern):
        scope.report(node.subject.at, "wrong-type", "the arguments of a `let` are different variables", "write ?a, ?b")
    return _enter(scope, Symbol(node.subject.name, "let", "number", scope.source, node.subject.at, (pattern,)))


def _option_value(scope: Scope, symbol: Symbol, option: s.Option) -> Any:
    """The value of an option, or None if it is at fault."""
    name, value = option.name, option.value
    allowed = _INPUT_OPTIONS if symbol.role == "input" else _NUMBER_OPTIONS if symbol.type.is_quantity else ("combine",)
    if name not in allowed:
        what = "an input" if symbol.role == "input" else f"a {symbol.kind} goal"
        scope.report(option.at, "bad-option", f"{what} has no option `{name}`", f"it takes {', '.join(allowed)}")
        return None
    if value is None or isinstance(value, str):
        return True if value is None else value
    if name == "default":
        return _default(scope, symbol, value)
    if name != "cost":
        words = _WORDS.get(name) or (COMBINATIONS if symbol.type.is_quantity else ("max",))
        return _one_of(scope, name, value, tuple(words))
    if isinstance(value, s.Number) and value.value >= 0 and not value.percent:
        return value.value
    scope.report(value.at, "bad-option", "a cost is a number, 0 or more")
    return None


def _one_of(scope: Scope, name: str, value: s.Number | s.Word, words: tuple[str, ...]) -> str | None:
    if (word := fold(format_expression(value))) in words:
        return word
    advice = suggestion(word, words, "it can be")
    scope.report(value.at, "bad-option", f"`{name}` cannot be `{format_expression(value)}` here", advice)
    return None


def _fraction(value: s.Number | s.Word) -> float | None:
    number = value.value / (100 if value.percent else 1) if isinstance(value, s.Number) else -1
    return number if 0 <= number <= 1 else None


def _default(scope: Scope, symbol: Symbol, value: s.Number | s.Word) -> float | str | None:
    """A value or number is spelt as rules spell it, not as a spreadsheet might. The rest is read as an answer is."""
    text, default, advice = literal_text(value), None, ""
    if symbol.values:
        default, advice = symbol.spelt(text), suggestion(text, symbol.values)
    elif isinstance(value, s.Number) or not (symbol.type.is_quantity and symbol.type.bounds):
        try:
            default = symbol.type.as_json(symbol.type.read(text))
        except InputError as error:
            advice = error.advice
    if default is None:
        advice = advice or f"it can be {symbol.type.prompt}"
        scope.report(value.at, "bad-option", f"`{text}` cannot be the default of `{symbol.name}`", advice)
    return default


def declare_term(scope: Scope, node: s.Term, owner: Symbol | None, terms: dict[str, shapes.Shape]) -> None:
    """Add a term to `terms`, which are those of the symbol declared just above."""
    name, shape = node.name.text, shapes.Shape(fold(node.shape.text), node.parameters)
    if owner is None or not owner.type.is_quantity:
        message = f"`{owner.name}` is not a number, so it has no terms" if owner else "this term follows no declaration"
        scope.report(node.at, "misplaced-term", message, "put it just below the number that it describes")
        scope.doubtful.add(fold(name))
        return
    if any(fold(name) == fold(other) for other in terms):
        scope.report(node.name.at, "duplicate", f"`{owner.name}` already has a term `{name}`", "rename or remove one")
        return
    if shape.kind not in shapes.SHAPES:
        advice = suggestion(shape.kind, shapes.SHAPES) or f"the shapes are {', '.join(shapes.SHAPES)}"
        scope.report(node.shape.at, "unknown-shape", f"there is no shape `{node.shape.text}`", advice)
    elif fault := shapes.fault(shape):
        scope.report(node.shape.at, "bad-shape", fault)
    terms[name] = shape


def declare_hedge(scope: Scope, node: s.Hedge) -> None:
    name = fold(node.name.text)
    if name in scope.hedges:
        why = "is built in" if name in HEDGES else "is already declared"
        scope.report(node.name.at, "duplicate", f"the hedge `{node.name.text}` {why}", "choose another name")
    elif node.power <= 0:
        scope.report(node.name.at, "bad-hedge", "a hedge's power must be above 0")
    scope.hedges.setdefault(name, node.power)


def apply_setting(scope: Scope, node: s.Setting, earlier: dict[str, str]) -> None:
    """`earlier` holds where each setting was first made."""
    name = fold(node.name.text)
    if name not in scope.settings:
        advice = suggestion(name, scope.settings, "the settings are")
        scope.report(node.name.at, "unknown-setting", f"there is no setting `{node.name.text}`", advice)
        return
    if name != "threshold":
        value = _one_of(scope, name, node.value, tuple(_WORDS[name]))
    elif (fraction := _fraction(node.value)) is None or fraction == 1:
        scope.report(node.value.at, "bad-option", "the threshold is at least 0 and below 1", "write 0.2 or 20%")
        return
    else:
        value = repr(fraction)
    if value is not None and name in earlier and value != scope.settings[name]:
        scope.report(node.name.at, "duplicate", f"`{name}` is set otherwise at {earlier[name]}", "remove one of them")
    earlier.setdefault(name, f"{scope.source.file}:{scope.source.place(node.at)[0]}")
    scope.settings[name] = value or scope.settings[name]
