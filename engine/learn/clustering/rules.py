"""A `Grouping` as rules, and how well those rules stand for it."""

import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import bad_option, bad_table
from ...language.syntax import tree as s
from ...language.syntax.words import fold
from ...phrases import plural
from ...rulebase import Rulebase
from ..classifier import loaded
from ..export import Wording
from ..features import TOO_FINE, Feature, Floats, categories_of, too_fine
from ..privacy import HANDFUL, disguised, once_each, rare_codes
from ..rounding import rounded, significant
from ..writing import spare
from .exporter import Outcome, Region, export_clusters
from .grouping import Grouping
from .population import Labels
from .thresholds import find_regions

FORMS = ("crisp", "fuzzy", "centres")
_MOST_VALUES = 20


class Observed(NamedTuple):
    """An outcome's column, and the cut points that band it if it is a measurement."""

    feature: Feature
    cuts: Sequence[float] = ()
    public: bool = False
    """Whether even its rare values may be written."""

    def coded(self) -> tuple[Sequence[str], Floats]:
        """The outcome's values, and each row's index into them."""
        feature, cells = self.feature, self.feature.cells
        if not len(feature.known):
            raise bad_table(f"`{feature.name}` has no values")
        if self.cuts and not feature.type.is_quantity:
            raise bad_table(f"`{feature.name}` does not hold numbers, so it cannot be cut")
        if self.cuts:
            bands = np.where(np.isnan(cells), np.nan, np.searchsorted(self.cuts, cells))
            return [f"type{band + 1}" for band in range(len(self.cuts) + 1)], bands
        values: Sequence[str] = categories_of(feature.type)
        if feature.type.is_quantity:
            numbers = np.unique(feature.known)
            values = [np.format_float_positional(number + 0.0, trim="-") for number in numbers[: _MOST_VALUES + 1]]
            cells = np.where(np.isnan(cells), np.nan, numbers.searchsorted(cells))
        elif feature.type.is_condition:
            cells = cells.round()
        if len(values) > _MOST_VALUES:
            advice = "give cut points, such as --cuts 20,65" if feature.type.is_quantity else ""
            raise bad_table(f"`{feature.name}` has more than {_MOST_VALUES} different values", advice)
        return values, cells

    def pooled(self, people: Floats) -> tuple[Sequence[str], Floats]:
        """As `coded`, with the values of only a handful of people joined in one."""
        values, cells = self.coded()
        rare = rare_codes(cells, people, len(values))
        if self.public or self.cuts or self.feature.type.is_condition or not rare.any():
            return values, cells
        common = [value for value, hidden in zip(values, rare, strict=True) if not hidden]
        codes = np.append(np.where(rare, len(common), np.cumsum(~rare) - 1), np.nan)
        return [*common, spare("other", {*map(fold, common)})], codes[np.fmin(cells, len(values)).astype(np.intp)]


def assigned(book: Rulebase, columns: Mapping[str, Floats], goal: str) -> Labels:
    """The index of the value that the engine gives a goal on each row, or −1."""
    values = book.run_table(columns)[goal]
    positions = {value: position for position, value in enumerate(book.goals[goal].values)}
    return np.fromiter((positions.get(value, -1) for value in values), np.intp, len(values))


def predicted(rules: str, columns: Sequence[str], values: Floats) -> Labels:
    """The cluster that exported rules give each row."""
    book = loaded(rules)
    return assigned(book, dict(zip(columns, values.T, strict=True)), next(iter(book.goals)))


def _disguised(grouping: Grouping, centres: Floats, share: float) -> Floats:
    """Some centres, moved by up to a share of each column's deviation, so that they show nobody's measurements."""
    columns = [once_each(cells[grouping.complete], grouping.people[grouping.complete]) for cells in grouping.values.T]
    pairs = (zip(centre, columns, strict=True) for centre in centres.tolist())
    return np.array([[disguised(x, cells, float(cells.std()) * share) for x, cells in pair] for pair in pairs])


def _nearest_centre(grouping: Grouping, goal: str, taken: set[str]) -> Iterator[s.Statement]:
    """Rules that are the clustering itself, but for rounding."""
    # Distances are kept near 1 even without standardising, since the engine takes tiny numbers to be equal.
    unit = float((np.ptp(grouping.centres, axis=0) / grouping.scales).max()) if (grouping.scales == 1).all() else 1.0
    scales = [s.Number(significant(scale * significant(unit or 1.0, 1), 8)) for scale in grouping.scales]
    distances = [s.Ref(spare(f"distance_to_{name}", taken)) for name in grouping.names]
    spread = float(np.sqrt(grouping.errors.sum() / len(grouping.complete))) or 1e-3 * (unit or 1.0)
    centres = grouping.centres.copy()
    if grouping.small:
        centres[grouping.small] = _disguised(grouping, centres[grouping.small], 1 / 4)
    for distance, centre in zip(distances, centres.tolist(), strict=True):
        squares = []
        for name, middle, scale, own in zip(grouping.columns, centre, scales, grouping.scales, strict=True):
            middle = rounded(middle, 1e-7 * spread * own)
            offset = s.Arithmetic((s.Ref(name), s.Number(abs(middle))), ("+" if middle < 0 else "-",))
            squares.append(s.Arithmetic((s.Arithmetic((offset, scale), ("/",)), s.Number(2)), ("^",)))
        yield s.Let(distance, s.Arithmetic(tuple(squares), ("+",) * (len(squares) - 1)) if squares[1:] else squares[0])
    yield s.Let(least := s.Ref(spare("least_distance", taken)), s.Call("min", tuple(distances)))
    rules = (
        s.Rule(s.Word(name), s.Compare((distance, least), ("<=",)), (s.Conclusion(s.Ref(goal), s.Word(name)),))
        for name, distance in zip(grouping.names, distances, strict=True)
    )
    *others, last = rules
    yield s.FirstMatch((*others, s.Rule(None, None, last.conclusions)))


@dataclass
class Description:
    """The rules of a grouping in one of `FORMS`: thresholds, thresholds softened into terms, or the nearest centre."""

    grouping: Grouping
    form: str
    most_rules: int | None = None
    outcomes: Sequence[Observed] = ()
    units: Mapping[str, str] = field(default_factory=dict)
    goal: str = field(init=False)
    regions: list[Region] = field(init=False, default_factory=list)
    _softness: dict[str, float] = field(init=False, default_factory=dict)
    _more: list[s.Statement] = field(init=False, default_factory=list)

    def __post_init__(self) -> None:
        grouping, clusters = self.grouping, len(self.grouping.centres)
        if self.form not in FORMS:
            raise bad_option(f"the form of the rules is one of {', '.join(FORMS)}, not {self.form!r}")
        if self.most_rules is not None and self.most_rules < clusters:
            raise bad_option(f"{clusters} clusters need at least {clusters} rules, not {self.most_rules}")
        taken = {*map(fold, grouping.columns), *(fold(outcome.feature.name) for outcome in self.outcomes)}
        self.goal = spare("cluster", taken)
        if self.form == "centres" and clusters > 1:
            self._more = list(_nearest_centre(grouping, self.goal, taken))
            self._inputs = list(grouping.columns)
            return
        values, labels = grouping.values[grouping.complete], grouping.labels[grouping.complete]
        if fine := [name for name, cells in zip(grouping.columns, values.T, strict=True) if too_fine(cells)]:
            raise bad_table(f"`{fine[0]}` {TOO_FINE}")
        most, fuzzy = self.most_rules or 4 * clusters, self.form == "fuzzy"
        self.regions = find_regions(values, labels, grouping.columns, grouping.names, most, strict=fuzzy)
        self._inputs = [name for name in grouping.columns if any(name in region.bounds for region in self.regions)]
        if fuzzy:  # a ramp is as wide as the column's standard deviation within clusters
            widths = np.maximum((values - grouping.centres[labels]).std(0), 0.1 * values.std(0)) / 2
            self._softness = {name: significant(width, 1) for name, width in zip(grouping.columns, widths, strict=True)}

    def _text(self, outcomes: Sequence[Outcome], tests: Sequence[s.Test], title: str, header: Sequence[str]) -> str:
        inputs = {name: Wording(unit=self.units.get(name, "")) for name in self._inputs}
        export = functools.partial(export_clusters, inputs, self.grouping.names, self.regions, softness=self._softness)
        return export(outcomes, goal=self.goal, title=title, header=header, more=[*self._more, *tests])

    def _run(self, values: Floats) -> Labels:
        return predicted(self._text((), (), "", ()), self.grouping.columns, values)

    @functools.cached_property
    def labels(self) -> Labels:
        """The cluster that the rules give each row that was clustered."""
        return self._run(self.grouping.values[self.grouping.complete])

    @property
    def agreeing(self) -> NDArray[np.bool_]:
        agreeing: NDArray[np.bool_] = self.labels == self.grouping.labels[self.grouping.complete]
        return agreeing

    def counted(self, observed: Observed) -> Outcome:
        """Rows are counted where the rules put them, so that anyone can repeat the count by running the file."""
        values, codes = observed.pooled(self.grouping.people)
        codes, names = codes[self.grouping.complete], self.grouping.names
        known = ~np.isnan(codes) & (self.labels >= 0)
        cells = self.labels[known] * len(values) + codes[known].astype(np.intp)
        counts = np.bincount(cells, minlength=len(names) * len(values)).reshape(len(names), -1).tolist()
        wording = Wording(f"What is {observed.feature.name}, if measured?", observed.feature.type.unit or "", cost=5)
        return Outcome(observed.feature.name, values, dict(zip(names, counts, strict=True)), observed.cuts, wording)

    def _tests(self) -> Iterator[s.Test]:
        grouping = self.grouping
        middles = _disguised(grouping, grouping.centres, 1 / 50)
        for label, (name, found) in enumerate(zip(grouping.names, self._run(middles), strict=True)):
            if found == label and label not in grouping.small:
                case = dict(zip(grouping.columns, middles[label].tolist(), strict=True))
                given = tuple(s.Given(s.Ref(column), s.Number(case[column])) for column in self._inputs)
                yield s.Test(f"the centre of {name}", given, (s.Expectation(s.Ref(self.goal), s.Word(name)),))

    @property
    def withheld(self) -> list[str]:
        """What the rule file leaves out because it could point to a person."""
        notes = []
        small = [self.grouping.names[label] for label in self.grouping.small]
        if small and self._more:
            notes.append(f"a centre of {HANDFUL} people or fewer is written only roughly: {', '.join(small)}")
        for observed in self.outcomes:
            outcome = self.counted(observed)
            if outcome.values != observed.coded()[0]:
                notes.append(
                    f"the values of `{outcome.name}` of {HANDFUL} people or fewer count as `{outcome.values[-1]}`"
                )
            if few := [name for name, counts in outcome.counts.items() if 0 < sum(counts) <= HANDFUL]:
                notes.append(f"`{outcome.name}` has no rule where {HANDFUL} rows or fewer have it: {', '.join(few)}")
        return notes

    def text(self, method: str, notes: Sequence[str], tested: bool = True) -> str:
        """The rule file. With `tested`, it has a test for each centre, and says how often it agrees."""
        grouping = self.grouping
        header = [f"Clustered by {method} from {len(grouping.complete)} rows."]
        if tested:
            header[0] += f" These rules give {self.agreeing.sum()} of them the same cluster."
        title = f"{plural(len(grouping.centres), 'cluster')} by {', '.join(grouping.columns)}"
        header += [f"For privacy, {note}." for note in self.withheld]
        outcomes = [
            replace(outcome, counts={name: counts for name, counts in outcome.counts.items() if sum(counts) > HANDFUL})
            for outcome in map(self.counted, self.outcomes)
        ]
        return self._text(outcomes, list(self._tests()) if tested else [], title, [*header, *notes])
