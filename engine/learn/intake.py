"""From a table and its labels to `Examples`, which is all that a learner sees."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, suggestion
from ..inference.columns import encode
from ..language.words import fold
from .features import TOO_FINE, Feature, Floats, cell_text, is_identifier, read_feature, too_fine

ClassWeight: TypeAlias = str | Mapping[Any, float] | None
DEFAULT_GOAL = "label"


class Table(NamedTuple):
    """Columns by name. Those in `nominal` hold categories, even if they are spelt as numbers."""

    columns: Mapping[str, NDArray[Any]]
    nominal: Collection[str] = ()

    def take(self, rows: NDArray[Any]) -> "Table":
        return Table({name: cells[rows] for name, cells in self.columns.items()}, self.nominal)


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
    notes: tuple[str, ...] = ()
    """What the user should know about how the table was read."""

    @property
    def weights(self) -> Floats:
        """Of each row."""
        return self.class_weights[self.labels]

    def take(self, rows: NDArray[Any]) -> "Examples":
        return replace(self, features=tuple(feature.take(rows) for feature in self.features), labels=self.labels[rows])

    def joined(self, other: "Examples") -> "Examples":
        """With the rows of another that has the same features."""
        pairs = zip(self.features, other.features, strict=True)
        features = tuple(replace(ours, cells=np.concatenate([ours.cells, theirs.cells])) for ours, theirs in pairs)
        return replace(self, features=features, labels=np.concatenate([self.labels, other.labels]))

    def digest(self) -> str:
        """The SHA-256 of the table as it was read."""
        digest = hashlib.sha256(repr([self.classes, *((f.name, f.values) for f in self.features)]).encode())
        for cells in (self.labels, *(feature.cells for feature in self.features)):
            digest.update(np.nan_to_num(cells.astype("<f8"), nan=np.inf).tobytes())
        return digest.hexdigest()


def read_examples(table: Table, labels: NDArray[Any], goal: str | None, class_weight: ClassWeight = None) -> Examples:
    names = Counter(fold(name.strip()) for name in table.columns)
    if twice := [name for name in table.columns if names[fold(name.strip())] > 1]:
        raise InputError(f"the columns `{twice[0]}` and `{twice[1]}` have the same name; rules ignore letter case")
    if goal is not None and fold(goal) in names:
        raise InputError(f"`{goal}` is both the target and a column to learn from; leave it out of the table")
    goal = goal or DEFAULT_GOAL
    while fold(goal) in names:
        goal += "_"
    classes, originals, codes = _read_labels(labels, goal)
    features, notes = _read_features(table)
    return Examples(features, goal, classes, codes, _class_weights(class_weight, classes, codes), originals, notes)


def _read_labels(labels: NDArray[Any], goal: str) -> tuple[tuple[str, ...], NDArray[Any], NDArray[np.intp]]:
    """Labels that differ only in letter case are one class, as they are one value in a rule file."""
    coded = encode(labels)
    texts = [cell_text(label) for label in coded.labels]
    if None in texts:
        row = int(np.argmax(coded.codes == texts.index(None))) + 1
        raise InputError(f"`{goal}` has no class in row {row}; leave such rows out")
    first: dict[str, Any] = {}
    for text, label in zip(texts, coded.labels, strict=True):
        first.setdefault(fold(str(text)), label)
    if len(first) < 2:
        found = f"only one class, `{texts[0]}`" if texts else "no rows"
        raise InputError(f"`{goal}` has {found}; rules need at least two classes to tell apart")
    if len(first) > max(20, len(labels) // 2):
        raise InputError(f"`{goal}` has {len(first)} different values in {len(labels)} rows, so it holds no classes")
    originals = np.array(sorted(first.values(), key=lambda label: (isinstance(label, str), label)), labels.dtype)
    classes = tuple(str(cell_text(label)) for label in originals)
    positions = {fold(name): position for position, name in enumerate(classes)}
    return classes, originals, np.array([positions[fold(str(text))] for text in texts], np.intp)[coded.codes]


def _read_features(table: Table) -> tuple[tuple[Feature, ...], tuple[str, ...]]:
    features, notes = [], []
    for name, cells in table.columns.items():
        if not name.strip():
            notes.append("a column with no name is left out")
        elif cells.dtype.kind in "mM":
            notes.append(f"`{name}` holds dates or times, and is left out")
        else:
            feature, note = read_feature(name.strip(), cells, name in table.nominal)
            notes += [note] * bool(note)
            if too_fine(known := feature.known):
                notes.append(f"`{feature.name}` {TOO_FINE}. It is left out")
            elif len(known) and known.min() < known.max():
                features.append(feature)
    # A lone column of counting numbers is what the user means to learn from.
    lone = len(features) == 1 and features[0].kind == "number"
    identifiers = [] if lone else list(filter(is_identifier, features))
    notes += [f"`{feature.name}` looks like an identifier, and is left out" for feature in identifiers]
    return tuple(feature for feature in features if feature not in identifiers), tuple(notes)


def _class_weights(given: ClassWeight, classes: tuple[str, ...], labels: NDArray[np.intp]) -> Floats:
    counts, weights = np.bincount(labels), np.ones(len(classes))
    if isinstance(given, Mapping):
        positions = {fold(name): position for position, name in enumerate(classes)}
        for label, weight in given.items():
            if (position := positions.get(fold(str(cell_text(label))))) is None:
                advice = suggestion(str(label), classes, "the classes are")
                raise InputError(f"a weight is given for `{label}`, which is not a class; {advice}")
            if not 0 < weight < np.inf:
                raise InputError(f"the weight of the class `{label}` must be above 0, not {weight}")
            weights[position] = weight
    elif given == "balanced":
        weights = 1 / counts
    elif given is not None:
        raise InputError(f'class_weight is None, "balanced" or a weight for each class, not {given!r}')
    return weights * (len(labels) / float(weights @ counts))
