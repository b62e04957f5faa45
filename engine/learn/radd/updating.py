"""Corrected cases: joining them to the earlier table, and comparing two rulebases on both."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...language.syntax.words import fold
from ...rulebase import Rulebase
from ..features import Feature, Floats
from ..intake import ClassWeight, Dataset, Examples, read_examples
from ..scores import class_certainties

_SHARE = 0.1
"""New cases are weighted up towards this share of the table, so that a few are not lost among many."""
_MOST_EMPHASIS = 5.0


@dataclass(frozen=True, eq=False)
class Corrected(Examples):
    """Earlier rows followed by new cases. An earlier row with the same inputs as a new case has given way to it."""

    new: int = 0
    replaced: int = 0
    table: Dataset = field(default_factory=lambda: Dataset({}))

    @property
    def weights(self) -> Floats:
        weights = super().weights
        weights[-self.new :] *= min(max(_SHARE * len(weights) / self.new, 1.0), _MOST_EMPHASIS)
        return weights * (len(weights) / float(weights.sum()))

    def answers(self, book: Rulebase) -> NDArray[np.str_]:
        """The class that a learned rulebase gives each row. Its classes and categories may differ from theirs."""
        columns, features = {fold(name.strip()): cells for name, cells in self.table.columns.items()}, []
        for name, symbol in book.inputs.items():
            if fold(name) not in columns:
                raise InputError(
                    f"the rules to update need `{name}`, which is not among the columns", code="missing-column"
                )
            features.append(Feature(name, symbol.type).filled(columns[fold(name)])[0])
        spellings = {fold(name): name for name in self.classes}
        values = [spellings.get(fold(value), value) for value in next(iter(book.goals.values())).values]
        answers: NDArray[np.str_] = np.array(values)[class_certainties(book, features, len(self.labels)).argmax(1)]
        return answers


def _stacked(earlier: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
    return np.concatenate([earlier, new], dtype=None if earlier.dtype == new.dtype else object)


def corrected(
    earlier: tuple[Dataset, NDArray[Any]], new: tuple[Dataset, NDArray[Any]], goal: str, class_weight: ClassWeight
) -> Corrected:
    """Both tables have the same columns."""
    (table, labels), (cases, verdicts) = earlier, new
    columns = {name: _stacked(cells, cases.columns[name]) for name, cells in table.columns.items()}
    ignored = {name: _stacked(cells, np.full(len(verdicts), None)) for name, cells in table.ignored.items()}
    table = replace(table, columns=columns, ignored=ignored)
    labels = _stacked(labels, verdicts)
    features = read_examples(table, labels, goal).features
    records = np.column_stack([np.zeros(len(labels)), *(np.nan_to_num(f.cells, nan=np.inf) + 0.0 for f in features)])
    keys = [record.tobytes() for record in records]
    earlier_keys, new_keys = keys[: -len(verdicts)], set(keys[-len(verdicts) :])
    # Where several earlier rows share a case's inputs they are different people, and it cannot say which was wrong.
    uses = Counter(earlier_keys)
    kept = np.array([key not in new_keys or uses[key] > 1 for key in earlier_keys] + [True] * len(verdicts))
    examples = read_examples(table.take(kept), labels[kept], goal, class_weight)
    return Corrected(**vars(examples), new=len(verdicts), replaced=int((~kept).sum()), table=table.take(kept))
