"""Series: inputs with a date among their arguments.

Series that share a variable share one domain of dates, but each has values at its own dates, and is given, empty or
unknown by itself. So a case's subjects also hold the rows of each series, under a `Series` that stands for it.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from ...language.model import Domain, Model, Symbol

_JOINT = "\x1f"


@dataclass(frozen=True, eq=False, kw_only=True)
class Series(Domain):
    """Its members are the rows of arguments at which an input has a value, each spelt by `row_name`."""

    symbol: Symbol = field(repr=False)
    shared: Mapping[int, Domain] = field(repr=False)
    """The domain of each argument that is a date, by its index."""

    @property
    def name(self) -> str:
        return self.symbol.name


_found: WeakKeyDictionary[Model, dict[str, Series]] = WeakKeyDictionary()


def series_of(model: Model) -> Mapping[str, Series]:
    """By the name of its input."""
    if (found := _found.get(model)) is None:
        found = {}
        for symbol in model.with_role("input"):
            domains = {index: model.domains[symbol.name, index] for index in range(symbol.arity)}
            if shared := {index: domain for index, domain in domains.items() if domain.dates}:
                found[symbol.name] = Series((), shared[min(shared)].noun, symbol=symbol, shared=shared)
        found = _found.setdefault(model, found)
    return found


def row_name(row: Iterable[str]) -> str:
    return _JOINT.join(row)


def row_named(name: str) -> tuple[str, ...]:
    return tuple(name.split(_JOINT))
