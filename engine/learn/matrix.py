"""Features as a matrix with a number in every cell, for methods that cannot take a table as it is."""

from collections.abc import Sequence

import numpy as np

from .features import Feature, Floats

_MOST_VALUES = 100


class Encoder:
    """A number is standardised. A missing one becomes the median, with a column that says so.

    A category becomes a column of 0 and 1 for each of its commonest values.
    """

    def __init__(self, features: Sequence[Feature]) -> None:
        self._scales: dict[int, tuple[float, float]] = {}
        self._flags: dict[int, Floats] = {}
        for index, feature in enumerate(features):
            known = feature.known
            if not feature.type.is_quantity:
                codes, counts = np.unique(known, return_counts=True)
                self._flags[index] = codes[np.argsort(-counts, kind="stable")[:_MOST_VALUES]]
            elif len(known) and known.std() > 0:
                self._scales[index] = float(np.median(known)), float(known.std())
                self._flags[index] = np.full(int(len(known) < len(feature.cells)), np.nan)
        self.numbers = len(self._scales)
        """How many of the columns, which come first, hold standardised numbers."""

    def matrix(self, features: Sequence[Feature], rows: int) -> Floats:
        """The last column is constant, so that there is always one."""
        numbers = [np.nan_to_num((features[i].cells - middle) / sd) for i, (middle, sd) in self._scales.items()]
        flags = [
            features[index].cells == code if code == code else np.isnan(features[index].cells)
            for index, codes in self._flags.items()
            for code in codes
        ]
        return np.column_stack([*numbers, *flags, np.zeros(rows)]).clip(-1e6, 1e6)
