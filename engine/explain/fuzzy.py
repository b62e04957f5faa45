"""The arithmetic of connectives, hedges and goals that are concluded by terms, in words and figures."""

from collections.abc import Sequence
from functools import reduce

from ..calculus.degrees import CONJUNCTIONS, DISJUNCTIONS, Hedge
from ..calculus.number_goals import Part
from ..calculus.program.primitives import scalar_function
from ..calculus.term_goals import Joining
from ..phrases import listed
from .figures import degree, number

_MOST_PARTS = 6
_NAMES = {
    "and": {"bounded": "the bounded difference", "nilpotent": "the nilpotent minimum"},
    "or": {"probsum": "the probabilistic sum", "sum": "the sum", "nilpotent": "the nilpotent maximum"},
}
_PAIRS = {
    "min": "min({a}, {b})",
    "max": "max({a}, {b})",
    "scale": "{a} × {b}",
    "probsum": "{a} + {b} − {a} × {b}",
    "bounded_and": "max(0, {a} + {b} − 1)",
    "bounded_or": "min(1, {a} + {b})",
    "einstein_and": "{a} × {b} / (1 + (1 − {a}) × (1 − {b}))",
    "einstein_or": "({a} + {b}) / (1 + {a} × {b})",
    "hamacher_and": "{a} × {b} / ({a} + {b} − {a} × {b})",
    "hamacher_or": "({a} + {b} − 2 × {a} × {b}) / (1 − {a} × {b})",
    "drastic_and": "min({a}, {b}) if one is 1, else 0",
    "drastic_or": "max({a}, {b}) if one is 0, else 1",
    "nilpotent_and": "min({a}, {b}) if they add up to over 1, else 0",
    "nilpotent_or": "max({a}, {b}) if they add up to under 1, else 1",
}
_METHODS = {
    "centroid": "the centroid",
    "bisector": "the bisector",
    "mom": "the middle of the peak",
    "som": "the start of the peak",
    "lom": "the end of the peak",
    "som_abs": "the point nearest 0 on the peak",
    "lom_abs": "the point furthest from 0 on the peak",
}


def _name(operator: str, setting: str) -> str:
    family = setting.title() if setting in ("einstein", "hamacher") else setting
    return _NAMES[operator].get(setting) or f"the {family} {'product' if operator == 'and' else 'sum'}"


def _arithmetic(operator: str, setting: str, degrees: Sequence[float]) -> str:
    """The last step of joining some degrees from left to right, with what those before it came to."""
    primitive = (CONJUNCTIONS if operator == "and" else DISJUNCTIONS)[setting]
    a, b = reduce(scalar_function(primitive), degrees[:-1]), degrees[-1]
    if setting == "hamacher" and a == b == (operator == "or"):
        return f"{degree(a)}, as both are"
    text = _PAIRS[primitive].format(a=degree(a), b=degree(b))
    return text if len(degrees) == 2 else f"{text}, where {degree(a)} is from all but the last"


def joined(operator: str, setting: str, degrees: Sequence[float]) -> str:
    return f" = {_arithmetic(operator, setting, degrees)}, by {_name(operator, setting)}"


def exclusive(conjunction: str, disjunction: str, ways: Sequence[tuple[float, float]]) -> str:
    """Each way is one degree, and the opposite of the other."""
    degrees = [scalar_function(CONJUNCTIONS[conjunction])(*way) for way in ways]
    sides = (f"{degree(x)} = {_arithmetic('and', conjunction, way)}" for x, way in zip(degrees, ways, strict=True))
    return f" = {_arithmetic('or', disjunction, degrees)}; {'; '.join(sides)}"


def hedged(hedge: Hedge, base: float) -> str:
    def raised(text: str) -> str:
        return {2: f"{text}²", 3: f"{text}³", 0.5: f"√{text}"}.get(hedge.power, f"{text}^{number(hedge.power)}")

    if hedge.kind == "power":
        return raised(degree(base))
    if base <= 0.5:
        return f"{raised(f'(2 × {degree(base)})')} / 2"
    return f"1 − {raised(f'(2 × (1 − {degree(base)}))')} / 2"


def defuzzified(joining: Joining, parts: Sequence[Part], values: Sequence[float], has_area: bool) -> str:
    """How the terms of a goal came to its value. Singletons count only if no wider term `has_area`."""
    fired = [part for part in parts if values[part.level] and (part.place is None) == has_area]
    together = f", joined by {_name('or', x)}" if (x := joining.accumulation or "max") != "max" else ""
    if has_area:
        verbs = {"min": "clipped at", "product": "scaled to"}
        verb = verbs.get(joining.implication, "at")
        by = "" if joining.implication in verbs else f", each by {_name('and', joining.implication)}"
        terms = listed([f"{part.name} {verb} {degree(values[part.level])}" for part in fired])
        return f", {_METHODS[joining.method]} of {terms}{by}{together if len(fired) > 1 else ''}"
    pairs = [(degree(values[x.level]), number(values[x.place])) for x in fired if x.place is not None]
    if joining.method == "bisector":
        return f", the weighted median of {listed([f'{place} at {level}' for level, place in pairs])}"
    more = " + …" if len(pairs) > _MOST_PARTS else ""
    shown = [(level, f"({place})" if place[0] == "−" else place) for level, place in pairs[:_MOST_PARTS]]
    products, total = " + ".join(map(" × ".join, shown)) + more, " + ".join(level for level, _ in shown) + more
    names = listed([part.name for part in fired])
    if joining.method == "tsukamoto":
        source = f"from the place at which {'each of ' if len(fired) > 1 else ''}{names} has its strength"
    else:
        source = f"from {names}"
    return f", {source}" if len(fired) == 1 else f" = ({products}) / ({total}), {source}"
