"""Checking one rule: its conclusions, their certainty factors, and its variables."""

from dataclasses import replace

from ...calculus import shapes
from ...calculus.inverses import MONOTONE
from ...phrases import listed
from ..model import Clause, Position, Symbol
from ..syntax import tree as s
from ..syntax.formatter import format_expression
from ..syntax.limits import MAX_NESTING
from ..syntax.words import fold, name_text, number_text, quote, value_text
from .advice import check_advice
from .expressions import Resolver
from .percentages import refuse_percentage
from .scope import Scope

FACT, OTHERWISE, FORMULA, WHEN = "fact", "otherwise", "its formula", "its condition"


def check_rule(scope: Scope, rule: s.Rule, resolver: Resolver, label: str) -> Clause:
    """`label` is what to call a rule with no name: a fact, `otherwise`, a declaration's formula or its `when`."""
    faults = len(scope.problems)
    premise = None if rule.premise is None else resolver.condition(rule.premise)
    split = len(resolver.mentions)
    # A sentence comes last, since it may name a variable that only another conclusion has.
    plain = [None if c.sentence else _conclusion(scope, c, resolver, label) for c in rule.conclusions]
    checked = [_advice(scope, c, resolver) if c.sentence else x for c, x in zip(rule.conclusions, plain, strict=True)]
    variables = variable_positions(resolver)
    if len(scope.problems) == faults and None not in checked:
        _check_variables(scope, resolver, variables)
    mentions = tuple(resolver.mentions)
    stated = [conclusion for conclusion in checked if conclusion]
    conclusions = (*stated, *(denial for conclusion in stated for denial in _denials(scope, conclusion)))
    return Clause(
        f"rule {rule.name.text}" if rule.name else label,
        rule,
        scope.source,
        premise,
        conclusions,
        mentions[:split],
        mentions[split:],
        variables,
        not rule.name and label in (FACT, FORMULA),
    )


def _denials(scope: Scope, conclusion: s.Conclusion) -> list[s.Conclusion]:
    """What evidence for one value of an `exclusive` choice says against the others."""
    if (value := conclusion.value) is None or conclusion.stance:
        return []
    if not (symbol := scope.symbols[fold(conclusion.subject.name)]).exclusive:
        return []
    if isinstance(value, s.Variable):
        message = f"`{symbol.name}` is exclusive, so a rule must name the value that it supports"
        scope.report(value.at, "wrong-type", message, "write a rule for each value")
        return []
    others = [other for other in symbol.values if other != value.text]
    return [replace(conclusion, value=s.Word(other, at=value.at), stance="not") for other in others]


def variable_positions(resolver: Resolver) -> dict[str, Position]:
    return {argument.name: position for argument, position in resolver.uses if isinstance(argument, s.Variable)}


def _check_variables(scope: Scope, resolver: Resolver, positions: dict[str, Position]) -> None:
    for name, variable in resolver.variables.items():
        if name not in positions:
            message, advice = f"`?{name}` is compared, but is no argument of anything", "use it as in `takes(?x)`"
        elif name not in resolver.affirmed:
            message = f"`?{name}` stands only under `not`, and is not in the conclusion"
            advice = "for “there is none”, conclude `some` in a rule of its own and write `not some`"
        else:
            continue
        scope.report(variable.at, "unsafe-variable", message, advice)


def as_factor(number: float, is_percent: bool) -> float | None:
    """A signed certainty factor from −1 to 1, from `0.7`, `70%` or `70`. None if it is out of range."""
    size = abs(number)
    if size > 100 or (1 < size < 2 and not is_percent):
        return None
    return number / 100 if is_percent or size > 1 else number


def _factor(scope: Scope, cf: s.Number | None) -> float:
    if cf is None:
        return 1.0
    if (factor := as_factor(cf.value, cf.percent)) is None:
        advice = "write a fraction from -1 to 1, or a percentage such as 70%"
        scope.report(cf.at, "bad-cf", f"`cf {format_expression(cf)}` is out of range", advice)
        return cf.value / 100  # its sign still decides the conclusion's other faults
    return factor


def _advice(scope: Scope, node: s.Conclusion, resolver: Resolver) -> s.Conclusion:
    assert node.sentence
    if (factor := _factor(scope, node.cf)) < 0:
        scope.report(node.at, "bad-cf", "advice has no evidence against it", "put `and not …` in the premise")
    subject = check_advice(scope, node.sentence, resolver)
    return s.Conclusion(subject, cf=s.Number(factor), sentence=node.sentence, at=node.at)


def _conclusion(scope: Scope, node: s.Conclusion, resolver: Resolver, label: str) -> s.Conclusion | None:
    factor = _factor(scope, node.cf)
    if (symbol := resolver.symbol(node.subject)) is None:
        return None
    subject = resolver.subject(node.subject, symbol)
    if label not in (FORMULA, WHEN) and (fault := _mismatch(symbol, node)):
        scope.report(node.subject.at, "wrong-type", *fault)
        return None
    value = node.value and resolver.value(symbol, node.value)
    is_term = symbol.type.is_quantity and value is not None
    against = (factor < 0) != (node.stance == "not" or (node.negated and not is_term))
    if symbol.type.is_condition and value:
        against, value = against != (value == s.Word("no")), None
    if symbol.type.is_quantity and (against or node.stance):
        message = f"`{symbol.name}` is a number, so there is no evidence against it and no veto"
        advice = "for the opposite of a term, write `is not`" if is_term else "conclude another value instead"
        scope.report(node.at, "against-number", message, advice)
    elif ((node.stance or node.negated) and factor < 0) or (node.stance == "never" and against):
        message = f"`{node.stance or 'not'}` is already against, so this reads both ways"
        scope.report(node.at, "bad-cf", message, "drop one of the two")
    if node.formula:
        refuse_percentage(scope, [node.subject, node.formula])
    formula = node.formula and resolver.formula(node.formula)
    stance = node.stance if node.stance == "never" else "not" if against else ""
    hedges = tuple(s.Word(resolver.hedge(hedge.text, hedge.at), at=hedge.at) for hedge in node.hedges)
    cf, negated = s.Number(abs(factor)), node.negated and is_term
    return s.Conclusion(subject, value, formula, cf, stance, None, hedges, negated, at=node.at)


def _mismatch(symbol: Symbol, node: s.Conclusion) -> tuple[str, str] | None:
    name = name_text(symbol.name)
    if node.hedges and not symbol.type.is_quantity:
        spaced = quote(" ".join(format_expression(word) for word in (*node.hedges, node.value) if word))
        return f"`{symbol.name}` is not a number, so one word follows `is`", f"if this is one value, quote it: {spaced}"
    if symbol.role in ("input", "let"):
        what = "an input" if symbol.role == "input" else "a `let`"
        return f"`{symbol.name}` is {what}, so no rule can conclude it", "conclude a `goal` or an `infer`"
    if symbol.has_formula or symbol.is_implied:
        return f"`{symbol.name}` is given by a declaration, so no rule can conclude it", "change the declaration"
    if symbol.values and not node.value:
        return f"`{symbol.name}` is a choice", f"write, say, `{name} is {value_text(symbol.values[0])}`"
    if symbol.type.is_quantity and not (node.value or node.formula):
        return f"`{symbol.name}` is a number", f"write `{name} is TERM` or `{name} = FORMULA`"
    if len(node.hedges) > MAX_NESTING:
        return f"this conclusion has more hedges than the limit of {MAX_NESTING}", "declare one hedge for them all"
    if symbol.type.is_condition and node.formula:
        return f"`{symbol.name}` is a yes/no, so it has no formula", "declare it with `: number`"
    return None


def check_scale(scope: Scope, rules: list[s.Rule]) -> None:
    """Refuse a file with bare factors on both scales: beside `cf 70`, `cf 1` could mean 1% or certain."""
    bare = [c.cf for rule in rules for c in rule.conclusions if c.cf and not c.cf.percent and c.cf.value]
    fraction = next((cf for cf in bare if abs(cf.value) <= 1), None)
    percent = next((cf for cf in bare if 2 <= abs(cf.value) <= 100), None)
    if fraction and percent:
        first, second = sorted((fraction, percent), key=lambda cf: cf.at)
        places = [f"`cf {number_text(cf.value)}` on {scope.where(scope.source, cf.at)}" for cf in (first, second)]
        message = f"{places[0]} and {places[1]} are on different scales"
        scope.report(
            second.at, "mixed-cf", message, f"write {number_text(percent.value)}% and so on, or fractions only"
        )


def check_number_goal(
    scope: Scope, symbol: Symbol, concluded: list[tuple[Clause, s.Conclusion]], one_list: bool
) -> None:
    """A number goal is concluded by terms or by formulas, and says how several are joined."""
    kinds = {conclusion.formula is None: (clause, conclusion) for clause, conclusion in reversed(concluded)}
    scope.source, default, bounds = symbol.source, symbol.default, symbol.range
    if True not in kinds and bounds and isinstance(default, float) and not bounds[0] <= default <= bounds[1]:
        message = f"`{number_text(default)}` cannot be the default of `{symbol.name}`"
        scope.report(symbol.at, "bad-option", message, f"it can be {symbol.type.prompt}")
    if len(kinds) == 2:
        (other, earlier), (clause, conclusion) = sorted(kinds.values(), key=lambda pair: concluded.index(pair))
        scope.source = clause.source
        message = f"`{symbol.name}` is concluded by both terms and formulas"
        scope.report(conclusion.at, "mixed-goal", message, f"use one kind; see {scope.where(other.source, earlier.at)}")
    elif True in kinds and symbol.range is None and _needs_range(symbol, [c for _, c in concluded]):
        scope.report(
            symbol.at, "missing-range", f"`{symbol.name}` is concluded by terms, so it needs a range", "add LOW..HIGH"
        )
    elif True in kinds and symbol.combine:
        message = f"`{symbol.name}` is concluded by terms, and `combine` joins formulas"
        scope.report(symbol.at, "bad-option", message, "remove it, or write `accumulate`")
    elif True in kinds and symbol.defuzzify == "tsukamoto":
        _check_monotone(scope, symbol, concluded)
    elif False in kinds and symbol.accumulate:
        message = f"`{symbol.name}` is concluded by formulas, and `accumulate` joins terms"
        scope.report(symbol.at, "bad-option", message, "remove it, or write `combine`")
    elif False in kinds and not (symbol.combine or symbol.has_formula):
        several = len({format_expression(c.subject) if _is_ground(c) else "" for _, c in concluded}) < len(concluded)
        several |= len(concluded) > 1 and not all(_is_ground(c) for _, c in concluded)
        if (several and not one_list) or any(map(_has_many_bindings, (c for _, c in concluded))):
            message = f"several formulas can conclude `{symbol.name}`, and it does not say how to join them"
            scope.report(symbol.at, "missing-combine", message, "add `combine mean`, `sum`, `min` or `max`")


def _needs_range(symbol: Symbol, conclusions: list[s.Conclusion]) -> bool:
    """Not if its value is a weighted mean of places: those of Tsukamoto's method, or of singletons."""
    if symbol.defuzzify == "tsukamoto":
        return False
    is_wide = any(shapes.only_place(shape) is None for shape in symbol.terms.values())
    return is_wide or symbol.defuzzify != "centroid" or any(conclusion.negated for conclusion in conclusions)


def _check_monotone(scope: Scope, symbol: Symbol, concluded: list[tuple[Clause, s.Conclusion]]) -> None:
    for clause, conclusion in concluded:
        shape = symbol.terms.get(conclusion.value.text) if isinstance(conclusion.value, s.Word) else None
        if shape and (shape.kind not in MONOTONE or conclusion.hedges or conclusion.negated):
            scope.source = clause.source
            message = f"`{symbol.name}` is defuzzified by `tsukamoto`, which needs a term that only rises or only falls"
            advice = f"conclude a {listed(MONOTONE, last='or')}, with no hedge or `not`"
            scope.report(conclusion.at, "bad-shape", message, advice)


def variables_in(node: s.Expression | None) -> list[str]:
    """In reading order, and without an aggregate's own."""
    found, pending = dict[str, None](), [node] if node else []
    while pending:
        if isinstance(part := pending.pop(), s.Variable):
            found[part.name] = None
        pending += reversed(s.parts(part.ref if isinstance(part, s.Aggregate) and part.ref else part))
    return list(found)


def _is_ground(conclusion: s.Conclusion) -> bool:
    return not variables_in(conclusion.subject)


def _has_many_bindings(conclusion: s.Conclusion) -> bool:
    return not {*variables_in(conclusion.formula)} <= {*variables_in(conclusion.subject)}
