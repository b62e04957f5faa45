"""From a table and its labels to `Examples`, which is all that a learner sees."""

import hashlib
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, bad_option, bad_table, suggestion
from ..inference.columns.cells import encode
from ..language.syntax.words import fold
from ..language.types.spellings import UNKNOWN_WORDS
from ..phrases import listed, plural
from .column_names import names_a_person
from .features import TOO_FINE, Feature, Floats, cell_text, too_fine
from .identifiers import IF_PUBLIC, is_identifier, people_of, tells_rows_apart
from .kinds import ColumnReading, categories, read_feature, readable
from .privacy import HANDFUL, is_kept, rare_codes, without_rare_values
from .writing import spare

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
DEFAULT_GOAL = "label"


@dataclass(frozen=True)
class Dataset:
    """Columns by name, and what the user or the file says of them."""

    columns: Mapping[str, NDArray[Any]]
    nominal: Mapping[str, bool] = field(default_factory=dict)
    """Whether a column's numbers are codes."""
    units: Mapping[str, str] = field(default_factory=dict)
    keep: Collection[str] = ()
    """The columns that hold nothing private, so that nothing of them is withheld."""
    ignored: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """The columns that are not learned from. They may still say which rows are one person's."""

    def take(self, rows: NDArray[Any]) -> "Dataset":
        columns, ignored = (
            {name: cells[rows] for name, cells in part.items()} for part in (self.columns, self.ignored)
        )
        return replace(self, columns=columns, ignored=ignored)


@dataclass(frozen=True, eq=False)
class Examples:
    features: tuple[Feature, ...]
    """The columns that can tell rows apart."""
    goal: str
    classes: tuple[str, ...]
    """The goal's values."""
    labels: NDArray[np.intp]
    """Each row's index into `classes`."""
    class_weights: Floats
    """Scaled so that the mean weight of a row is 1."""
    originals: NDArray[Any]
    """The classes as the caller gave them."""
    people: Floats
    """Whom each row is about."""
    notes: tuple[str, ...] = ()
    """What the user should know about how the table was read. They may quote its cells."""
    withheld: tuple[str, ...] = ()
    """What is left out because it could point to a person. These quote no cell, so they can stand in the rule file."""
    misfits: Mapping[str, NDArray[np.intp]] = field(default_factory=dict)
    """By feature, the rows whose cell the engine would refuse."""

    @property
    def weights(self) -> Floats:
        """Of each row."""
        return self.class_weights[self.labels]

    def take(self, rows: NDArray[Any]) -> "Examples":
        features = tuple(feature.take(rows) for feature in self.features)
        return replace(self, features=features, labels=self.labels[rows], people=self.people[rows], misfits={})

    @property
    def messages(self) -> list[str]:
        """All that the user should be told."""
        return [*self.notes, *(f"{note}; {IF_PUBLIC}" for note in self.withheld[:1]), *self.withheld[1:]]

    def refused_by(self, inputs: Collection[str]) -> NDArray[np.bool_]:
        """The rows on which rules with these inputs give an error, and no class."""
        refused = np.zeros(len(self.labels), bool)
        for name in self.misfits.keys() & inputs:
            refused[self.misfits[name]] = True
        return refused

    def crisp(self) -> "Examples":
        """With each degree of a yes/no rounded to yes or no, which is all that the searches know."""
        rounded = (replace(f, cells=f.cells.round()) if f.type.is_condition else f for f in self.features)
        return replace(self, features=tuple(rounded))

    def joined(self, other: "Examples") -> "Examples":
        """With the rows of another that has the same features."""
        pairs = zip(self.features, other.features, strict=True)
        features = tuple(replace(ours, cells=np.concatenate([ours.cells, theirs.cells])) for ours, theirs in pairs)
        return replace(self, features=features, labels=np.concatenate([self.labels, other.labels]))

    def digest(self) -> str:
        """The SHA-256 of the table as it was read."""
        digest = hashlib.sha256(repr([self.classes, *((f.name, f.type.values) for f in self.features)]).encode())
        for cells in (self.labels, *(feature.cells for feature in self.features)):
            digest.update(np.nan_to_num(cells.astype("<f8"), nan=np.inf).tobytes())
        return digest.hexdigest()


def read_examples(table: Dataset, labels: NDArray[Any], goal: str | None, class_weight: ClassWeight = None) -> Examples:
    names = Counter(fold(name.strip()) for name in table.columns)
    if twice := [name for name in table.columns if names[fold(name.strip())] > 1]:
        raise bad_table(f"the columns `{twice[0]}` and `{twice[1]}` have the same name", "rules ignore letter case")
    if goal is not None and fold(goal) in names:
        raise bad_table(f"`{goal}` is both the target and a column to learn from", "leave it out of the table")
    goal = spare(goal or DEFAULT_GOAL, names)
    classes, originals, codes, notes = _read_labels(labels, goal)
    if len(classes) > HANDFUL and names_a_person(goal) and not is_kept(goal, table.keep):
        raise InputError(
            f"`{goal}` looks like an identifier, and the rules would list its values", IF_PUBLIC, code="identifier"
        )
    readings, more = _read_columns(table)
    people = people_of([*(reading.feature for reading in readings), *readable(table.ignored)], len(codes))
    if rare := [classes[code] for code in np.flatnonzero(rare_codes(codes, people, len(classes)))]:
        notes += (f"`{goal}` has classes of {HANDFUL} people or fewer, which the rules must name: {listed(rare, 10)}",)
    features, withheld = _withhold([reading.feature for reading in readings], table, people)
    usable = {feature.name for feature in features}
    notes += (*(note for reading in readings if reading.feature.name in usable for note in reading.notes), *more)
    misfits = {reading.feature.name: reading.misfits.rows for reading in readings if reading.misfits}
    weights = _class_weights(class_weight, classes, codes)
    return Examples(features, goal, classes, codes, weights, originals, people, notes, withheld, misfits)


def is_class(label: Any) -> bool:
    """Whether a label names a class. The word `unknown` does, as for a cause that was never found."""
    return (text := cell_text(label)) is not None and (text.lower() == "unknown" or text.lower() not in UNKNOWN_WORDS)


def labelled_rows(labels: NDArray[Any], goal: str, note: Callable[[str], None]) -> NDArray[np.bool_]:
    """Which rows have a class. The user is told of the others."""
    coded = encode(labels)
    labelled: NDArray[np.bool_] = np.array([*map(is_class, coded.labels)], bool)[coded.codes]
    if not labelled.all():
        words = ", ".join(f'"{label}"' for label in coded.labels if isinstance(label, str) and not is_class(label))
        spelt = f" (these mean missing: {words})" if words else ""
        note(f"rows with no `{goal}` are left out: {(~labelled).sum()} of {len(labelled)}{spelt}")
    return labelled


def _read_labels(
    labels: NDArray[Any], goal: str
) -> tuple[tuple[str, ...], NDArray[Any], NDArray[np.intp], tuple[str, ...]]:
    """The classes as the rules spell them and as they were given, each row's class, and notes."""
    coded = encode(labels)
    for code, label in enumerate(coded.labels):
        if not is_class(label):
            spelt = f' ("{text}" means missing)' if (text := cell_text(label)) else ""
            row = int(np.argmax(coded.codes == code)) + 1
            raise bad_table(f"`{goal}` has no class in row {row}{spelt}", "leave such rows out")
    texts = [str(cell_text(label)) for label in coded.labels]
    names, notes = categories(goal, texts)
    first: dict[str, Any] = {}
    for text, label in zip(texts, coded.labels, strict=True):
        first.setdefault(names[text], label)
    if len(first) < 2:
        found = f"only one class, `{texts[0]}`" if texts else "no rows"
        advice = "; ".join(["rules need at least two classes to tell apart", *notes])
        raise bad_table(f"`{goal}` has {found}", advice)
    if len(first) > max(20, len(labels) // 2):
        raise bad_table(f"`{goal}` has {len(first)} different values in {len(labels)} rows, so it holds no classes")
    if "unknown" in map(fold, first):
        notes += (f"`{goal}`: `unknown` is learned as a class; to leave its rows out, empty those cells",)
    classes = tuple(sorted(first, key=lambda name: (isinstance(first[name], str), first[name])))
    positions = {name: position for position, name in enumerate(classes)}
    codes = np.array([positions[names[text]] for text in texts], np.intp)[coded.codes]
    return classes, np.array([first[name] for name in classes], labels.dtype), codes, notes


def _varies(feature: Feature) -> bool:
    return bool(len(known := feature.known) and known.min() < known.max())


def _read_columns(table: Dataset) -> tuple[list[ColumnReading], list[str]]:
    """Those that can tell rows apart, and notes on the others."""
    readings, notes = [], []
    for name, cells in table.columns.items():
        if not name.strip():
            notes.append("a column with no name is left out")
            continue
        reading = read_feature(name.strip(), cells, table.nominal.get(name), table.units.get(name, ""))
        if reason := reading.unusable or (TOO_FINE if too_fine(reading.feature.known) else ""):
            notes.append(f"`{name.strip()}` {reason}. It is left out")
        elif _varies(reading.feature):
            readings.append(reading)
        else:
            notes += reading.notes
    return readings, notes


def _withhold(features: list[Feature], table: Dataset, people: Floats) -> tuple[tuple[Feature, ...], tuple[str, ...]]:
    """The features without what could point to a person, and what that was."""
    # A lone column of counting numbers is what the user means to learn from.
    lone = len(features) == 1 and features[0].type.is_quantity
    usable, withheld = [], []
    for feature in features:
        if is_kept(feature.name, table.keep):
            usable.append(feature)
        elif is_identifier(feature, features) or (not lone and tells_rows_apart(feature)):
            withheld.append(f"`{feature.name}` looks like an identifier, and is left out")
        elif not _varies(common := without_rare_values(feature, people)):
            withheld.append(f"`{feature.name}` is left out, since too few people share its values")
        else:
            usable.append(common)
            if rare := len(feature.type.values) - len(common.type.values):
                values = f"{plural(rare, 'value')} of {HANDFUL} people or fewer"
                withheld.append(f"`{feature.name}` has {values}, left out and read as unknown")
    return tuple(usable), tuple(withheld)


def _class_weights(given: ClassWeight, classes: tuple[str, ...], labels: NDArray[np.intp]) -> Floats:
    counts, weights = np.bincount(labels), np.ones(len(classes))
    if isinstance(given, Mapping):
        positions = {fold(name): position for position, name in enumerate(classes)}
        for label, weight in given.items():
            if (position := positions.get(fold(str(cell_text(label))))) is None:
                advice = suggestion(str(label), classes, "the classes are")
                raise bad_option(f"a weight is given for `{label}`, which is not a class", advice)
            if not 0 < weight < np.inf:
                raise bad_option(f"the weight of the class `{label}` must be above 0, not {weight}")
            weights[position] = weight
    elif given == "balanced":
        weights = 1 / counts
    elif given is not None:
        raise bad_option(f'class_weight is None, "balanced" or a weight for each class, not {given!r}')
    return weights * (len(labels) / float(weights @ counts))
