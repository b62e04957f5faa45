"""What result columns are called."""

from collections import Counter
from collections.abc import Iterable

from ...errors import InputError
from ...language.model import Model


def free_name(model: Model, name: str) -> str:
    """A declared goal keeps its name: beside the goal `dose_cf`, the certainty of `dose` is `dose_cf_result`."""
    while (symbol := model.find(name)) and symbol.role == "goal":
        name += "_result"
    return name


def advice_names(model: Model) -> list[str]:
    stem = free_name(model, "advice")
    return [stem, *(free_name(model, f"{stem}_{ending}") for ending in ("urgent", "undetermined", "settled"))]


def refuse_clashes(names: Iterable[str]) -> None:
    clash, times = Counter(["error", *names]).most_common(1)[0]
    if times > 1:
        raise InputError(f"two result columns would be called `{clash}`", "rename the goal", code="duplicate")
