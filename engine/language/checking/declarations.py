"""Checking declarations, terms, hedges and settings, and entering them in the scope."""

from collections.abc import Iterable
from dataclasses import fields, replace
from typing import Any

from ...calculus import shapes
from ...calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, HEDGES, Hedge
from ...calculus.number_goals import COMBINATIONS
from ...calculus.term_goals import ACCUMULATIONS, DEFUZZIFIERS
from ...errors import InputError, suggestion
from ...phrases import listed
from ..model import Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression, literal_text
from ..syntax.words import fold
from ..types import TYPE_EXAMPLES, TYPES
from ..types.spellings import is_same_unit
from .scope import Scope

_FOR_PEOPLE = ("label", "help")
_INPUT_OPTIONS = ("ask", "unit", "cost", "default", "optional", "open", "always")
_NUMBER_OPTIONS = ("unit", "default", "provisional", "combine", "implication", "accumulate", "defuzzify")
_WORDS: dict[str, Iterable[str]] = {
    "implication": CONJUNCTIONS,
    "accumulate": ACCUMULATIONS,
    "defuzzify": DEFUZZIFIERS,
    "and": CONJUNCTIONS,
    "or": DISJUNCTIONS,
    "order": ("best", "declared"),
}


def _pattern(scope: Scope, subject: s.Ref) -> tuple[s.Argument, ...]:
    for argument in subject.arguments:
        if isinstance(argument, s.Variable) and argument.type and not TYPES[argument.type].is_date:
            scope.report(argument.at, "wrong-type", "the only type of an argument is `date`", "remove the type")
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
    name, type_ = node.subject.name, node.type or s.Type("number" if node.formula else "yes/no")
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
    if type_.aliases or node.formula or node.when:
        when = f"{name} applies" if node.when else None
        symbol = replace(symbol, aliases=_aliases(scope, symbol, type_), has_formula=bool(node.formula), when=when)
    if fault := _misdeclared(symbol, node):
        scope.report(fault[0].at, "wrong-type", *fault[1:])
        scope.doubtful.add(fold(name))
        return None
    entered = _enter(scope, _with_options(scope, symbol, node.options))
    if entered and symbol.when:
        patterns = symbol.patterns
        _enter(scope, Symbol(symbol.when, "infer", "yes/no", scope.source, symbol.at, patterns, is_implied=True))
    return entered


def _misdeclared(symbol: Symbol, node: s.Declaration) -> tuple[s.Node, str, str] | None:
    if symbol.role == "input":
        if node.formula:
            return node.formula, "an input has no formula", "write `let` or `goal`, or give it a `default`"
        if node.when:
            return node.when, "an input has no `when`", "remove it: an input is asked only when it can matter"
    elif symbol.type.is_date:
        return node.subject, "only an input or a `let` can be a date", f"write `let {symbol.name} = …`"
    elif node.formula and not symbol.type.is_quantity:
        return node.formula, f"`{symbol.name}` is a {symbol.kind}, so it has no formula", "conclude it in a rule"
    return None


def _aliases(scope: Scope, symbol: Symbol, node: s.Type) -> tuple[tuple[str, str], ...]:
    taken = {fold(value): value for value in symbol.values}
    for alias, value in node.aliases:
        if (other := taken.setdefault(fold(alias.text), value.text)) != value.text:
            scope.report(alias.at, "duplicate", f"`{alias.text}` already stands for `{other}`", "remove one")
        elif fold(alias.text.strip()) in ("", "unknown"):
            scope.report(alias.at, "bad-value", f'"{alias.text}" means that there is no answer', "remove it")
    return tuple((alias.text.strip(), value.text) for alias, value in node.aliases)


def _with_options(scope: Scope, symbol: Symbol, options: tuple[s.Option, ...]) -> Symbol:
    values: dict[str, Any] = {}
    for option in options:
        if option.name in values:
            scope.report(option.at, "duplicate", f"`{option.name}` is given twice", "remove one")
        values[option.name] = _option_value(scope, symbol, option)
        if option.others:
            values["units"] = _other_units(scope, symbol, option)
    given = {name: value for name, value in values.items() if value is not None}
    return replace(symbol, **given) if given else symbol


def _other_units(scope: Scope, symbol: Symbol, option: s.Option) -> tuple[tuple[str, float], ...]:
    units = {str(option.value): 1.0}
    for other in option.others:
        if option.name != "unit" or symbol.role != "input" or not symbol.type.is_quantity:
            scope.report(other.at, "bad-option", "only the unit of an input's number has an `also`", "remove it")
        elif not (other.factor > 0 and other.unit.strip()):
            scope.report(other.at, "bad-option", "another unit has a name and a factor above 0", 'write "mg/dL" * 88.4')
        elif any(is_same_unit(other.unit, unit) for unit in units):
            scope.report(other.at, "duplicate", f"the unit `{other.unit}` is given twice", "remove one")
        else:
            units[other.unit] = other.factor if other.operator == "*" else 1 / other.factor
    return tuple(units.items())[1:]


def declare_let(scope: Scope, node: s.Let) -> Symbol | None:
    pattern = _pattern(scope, node.subject)
    names = [fold(argument.name) for argument in pattern if isinstance(argument, s.Variable)]
    if len(set(names)) < len(pattern):
        scope.report(node.subject.at, "wrong-type", "the arguments of a `let` are different variables", "write ?a, ?b")
    symbol = Symbol(node.subject.name, "let", "number", scope.source, node.subject.at, (pattern,))
    return _enter(scope, _with_options(scope, symbol, node.options))


def _options_of(symbol: Symbol) -> tuple[str, tuple[str, ...]]:
    """What a message calls a declaration, and the options that it takes beside `_FOR_PEOPLE`."""
    if symbol.role == "input" and symbol.type.is_date:
        return "a date", tuple(option for option in _INPUT_OPTIONS if option != "unit")
    if symbol.role == "input":
        return "an input", (*_INPUT_OPTIONS, "exclusive") if symbol.values else _INPUT_OPTIONS
    if symbol.role == "let":
        return "a `let`", ("unit",)
    if symbol.has_formula:
        return "a goal with a formula", ("unit", "provisional")
    if symbol.values:
        return f"a {symbol.kind} goal", ("combine", "exclusive")
    return f"a {symbol.kind} goal", _NUMBER_OPTIONS if symbol.type.is_quantity else ("combine",)


def _option_value(scope: Scope, symbol: Symbol, option: s.Option) -> Any:
    """The value of an option, or None if it is at fault."""
    name, value = option.name, option.value
    what, allowed = _options_of(symbol)
    if name not in allowed and name not in _FOR_PEOPLE:
        advice = f"it takes {', '.join(allowed + _FOR_PEOPLE)}"
        scope.report(option.at, "bad-option", f"{what} has no option `{name}`", advice)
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
    number = value.amount if isinstance(value, s.Number) else -1
    return number if 0 <= number <= 1 else None


def _is_outside(symbol: Symbol, number: s.Number) -> bool:
    return bool(symbol.range and not number.percent and not symbol.range[0] <= number.value <= symbol.range[1])


def _default(scope: Scope, symbol: Symbol, value: s.Number | s.Word) -> float | str | None:
    """A value or number is spelt as rules spell it, not as a spreadsheet might. The rest is read as an answer is."""
    text, default, advice = literal_text(value), None, ""
    if fold(text) in symbol.type.clock_words and not symbol.arity:
        default = fold(text)
    elif symbol.role != "input" and isinstance(value, s.Number) and _is_outside(symbol, value):
        return value.value  # which `check_number_goal` allows if terms conclude it
    elif symbol.values:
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
    if owner is None or not owner.type.is_quantity or owner.type.is_date:
        message = f"`{owner.name}` is not a number, so it has no terms" if owner else "this term follows no declaration"
        scope.report(node.at, "misplaced-term", message, "put it just below the number that it describes")
        scope.doubtful.add(fold(name))
        return
    if (key := (owner.name, fold(name))) in scope.terms:
        scope.report(node.name.at, "duplicate", f"`{owner.name}` already has a term `{name}`", "rename or remove one")
        return
    if shape.kind not in shapes.SHAPES:
        advice = suggestion(shape.kind, shapes.SHAPES) or f"the shapes are {', '.join(shapes.SHAPES)}"
        scope.report(node.shape.at, "unknown-shape", f"there is no shape `{node.shape.text}`", advice)
    elif fault := shapes.fault(shape):
        scope.report(node.shape.at, "bad-shape", fault)
    terms[name] = shape
    scope.terms.add(key)


def declare_hedge(scope: Scope, node: s.Hedge) -> None:
    name = fold(node.name.text)
    if name in scope.hedges:
        why = "is built in" if name in HEDGES else "is already declared"
        scope.report(node.name.at, "duplicate", f"the hedge `{node.name.text}` {why}", "choose another name")
    elif node.power <= 0:
        scope.report(node.name.at, "bad-hedge", "a hedge's power must be above 0")
    scope.hedges.setdefault(name, Hedge(node.kind, node.power))


def apply_setting(scope: Scope, node: s.Setting, earlier: dict[str, str]) -> None:
    """`earlier` holds where each setting was first made."""
    name = fold(node.name.text)
    if name not in scope.settings:
        advice = suggestion(name, scope.settings, "the settings are")
        scope.report(node.name.at, "unknown-setting", f"there is no setting `{node.name.text}`", advice)
        return
    if name in ("version", "source"):
        if scope.source is not scope.main:  # they describe that file, and not the rulebase that includes it
            return
        value: str | None = literal_text(node.value)
    elif name != "threshold":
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
