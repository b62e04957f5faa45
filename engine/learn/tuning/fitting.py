"""The numbers that best explain some rows, given that the author's were a fair guess.

The search works in coordinates that are 0 at the author's numbers, and in which a move of 1 is a usual error of
judgement. It makes least the target's loss plus half the squared distance from 0. Each step is Gauss-Newton's, from
differences of the engine's own program, and is the best one that keeps the bounds and the order of places. A threshold
has no slope, and a ramp may have none where it was guessed, so those are also tried at some places along their scales.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import solve_triangular
from scipy.optimize import nnls
from scipy.special import expit, logit

from ...language.syntax import tree as s
from ..calibration import fit_sharpness
from ..features import Floats
from ..rounding import rounded, shortest_between
from .cases import Indexes
from .parameters import LEAST_GAP, Parameter, Role, neighbours
from .programs import GoalProgram
from .targets import Numbers, Target

# Usual errors: of a cf's log-odds, of a width's logarithm, and of a place in standard deviations of its number.
_CF_ERROR, _WIDTH_ERROR, _PLACE_ERROR = 1.0, 0.5, 0.7
_USUAL_SHARPNESS, _SHARPNESS_ERROR = 2.0, 0.3
_DIFFERENCE = 0.01
_SHARES_OF_STEP = np.array([1.6, 1.0, 0.4])
_LEAPS, _FLAT = np.array([-2, -0.8, 0.8, 2]), 2.0
_MOST_STEPS, _FEWEST_SAMPLED = 40, 150
_CELLS_AT_ONCE = 1_000_000


class Problem(NamedTuple):
    program: GoalProgram
    parameters: Sequence[Parameter]
    measured: Mapping[int, Floats]
    target: Target


class Fit:
    """One search, on some rows. The last coordinate is the sharpness of a classifier, which the file does not hold."""

    def __init__(self, problem: Problem, rows: Indexes, held: Collection[int] = ()) -> None:
        self.program, self.parameters, self.measured, self.target = problem
        self.start, self.rows = np.array([parameter.value for parameter in self.parameters]), rows
        if isinstance(
            self.target, Numbers
        ):  # rows that lack the answers for a value would only hide the others' errors
            valued = rows[~np.isnan(self.program.run(self.start[None], rows)[0, 0])]
            self.rows = valued if len(valued) else rows
            self.target = target_for(self.target, self.rows)
        roles = np.array([parameter.role for parameter in self.parameters])
        self._is_cf, self._is_width = roles == "cf", roles == "width"
        self._sizes = np.array([parameter.size for parameter in self.parameters])[self._is_cf]
        self._units = np.array([self._unit(index) for index in range(len(self.start))])
        self._free = [index for index in self.program.parameters if index not in held]
        self._smooth = self._axes()
        """The coordinates along which steps are being taken."""
        self._limits, self._margins = self._constraints()
        self._curvature = np.ones(len(self.start) + 1)

    def _axes(self, *roles: Role) -> list[int]:
        """Those of the free parameters with some roles, and that of the sharpness."""
        return [*(index for index in self._free if self.parameters[index].role in roles), len(self.start)]

    def _unit(self, index: int) -> float:
        parameter = self.parameters[index]
        if parameter.role == "coefficient":  # as much as moves some row's output by the target's spread
            change = _DIFFERENCE * (abs(parameter.value) or 1)
            outputs = self.program.run(self.start + [[0], [change]] * (np.arange(len(self.start)) == index), self.rows)
            slope = np.nan_to_num(abs(outputs[1] - outputs[0])).max() / change
            spread = self.target.spread if isinstance(self.target, Numbers) else 0.25
            return float(2 * spread / slope) if slope else abs(parameter.value) or 1.0
        known = self._known(index)
        spread = max(float(known.std()) if len(known) else 0.0, parameter.size / 4)
        return _PLACE_ERROR * (spread or abs(parameter.value) / 4 or 1.0)

    def _known(self, index: int) -> Floats:
        """What the rows hold on the scale of a place."""
        numbers = self.measured[index][self.rows] if index in self.measured else np.empty(0)
        node = self.parameters[index].numerals[0].node
        return numbers[np.isfinite(numbers)] * (100 if isinstance(node, s.Number) and node.percent else 1)

    def values(self, points: Floats) -> Floats:
        """From coordinates to the numbers of the file, for each of some candidates."""
        moves, is_cf, is_width = points[:, :-1], self._is_cf, self._is_width
        values: Floats = self.start + moves * self._units
        values[:, is_cf] = self._sizes * expit(logit(self.start[is_cf] / self._sizes) + _CF_ERROR * moves[:, is_cf])
        values[:, is_width] = self.start[is_width] * np.exp(_WIDTH_ERROR * moves[:, is_width])
        return values

    def _point(self, values: Floats) -> Floats:
        moves, is_cf, is_width = (values - self.start) / self._units, self._is_cf, self._is_width
        moves[is_cf] = (logit(values[is_cf] / self._sizes) - logit(self.start[is_cf] / self._sizes)) / _CF_ERROR
        moves[is_width] = np.log(values[is_width] / self.start[is_width]) / _WIDTH_ERROR
        return np.append(moves, 0.0)

    def _constraints(self) -> tuple[Floats, Floats]:
        """A point is allowed where `limits @ point + margins` is nowhere below 0."""
        axes = np.eye(len(self.start) + 1)
        ends = np.sort(
            [self._point(np.array([getattr(x, end) for x in self.parameters])) for end in ("low", "high")], 0
        )
        limits = [(sign * axes[i], -sign * end[i]) for i in self._free for sign, end in zip((1, -1), ends, strict=True)]
        for lower, upper in neighbours(self.parameters):
            gap = self.start[upper] - self.start[lower]
            limits.append(((axes[upper] * self._units[upper] - axes[lower] * self._units[lower]) / gap, 1 - LEAST_GAP))
        finite = [(axes[-1], 20.0), *(pair for pair in limits if np.isfinite(pair[1]))]
        return np.array([limit for limit, _ in finite]), np.array([margin for _, margin in finite])

    def _batches(self, candidates: int) -> list[Indexes]:
        return np.array_split(self.rows, 1 + len(self.rows) * candidates * self.program.outputs // _CELLS_AT_ONCE)

    def _sharpness(self, points: Floats) -> Floats:
        sharpness: Floats = _USUAL_SHARPNESS * np.exp(_SHARPNESS_ERROR * points[:, -1].clip(-20, 20))
        return sharpness

    def _costs(self, points: Floats) -> Floats:
        values, sharpness, losses = self.values(points), self._sharpness(points), np.zeros(len(points))
        for rows in self._batches(len(points)):
            scores = self.target.scores(self.program.run(values, rows), sharpness)
            losses += self.target.losses(scores, rows).sum(axis=1)
        costs: Floats = self.target.total(losses, len(self.rows)) + (points**2).sum(axis=1) / 2
        return np.where(np.isnan(costs), np.inf, costs)

    def _slopes(self, point: Floats) -> tuple[Floats, Floats]:
        """The gradient and curvature of the cost, along the smooth coordinates."""
        size = len(self._smooth)
        gradient, curvature, losses = np.zeros(size), np.zeros((size, size)), 0.0
        points = np.array([point, point + _DIFFERENCE])
        (values, changed), sharpness = self.values(points), self._sharpness(points).repeat([size, 1])
        for rows in self._batches(size):
            outputs = self.program.run_changed(values, changed, self._smooth[:-1], rows)
            scores = self.target.scores(np.concatenate([outputs, outputs[:1]]), sharpness)
            first, second = self.target.slopes(scores[0], (scores[1:] - scores[0]) / _DIFFERENCE, rows)
            gradient, curvature = gradient + first, curvature + second
            losses += self.target.losses(scores[:1], rows).sum()
        weight = self.target.weight(losses, len(self.rows))
        return weight * gradient + point[self._smooth], weight * curvature + np.eye(size)

    def _step(self, point: Floats, gradient: Floats, curvature: Floats) -> Floats:
        """The allowed step that a quadratic says is best: Lawson and Hanson's least distance programming."""
        root = np.linalg.cholesky(curvature)
        pull = solve_triangular(root, gradient, lower=True)
        limits = solve_triangular(root, self._limits[:, self._smooth].T, lower=True)
        needs = pull @ limits - (self._limits @ point + self._margins).clip(0)
        change = np.zeros(len(pull))
        if (needs > 0).any():
            scale = max(1.0, float(np.linalg.norm(pull)))
            system, unit = np.vstack([limits, needs / scale]), np.append(change, 1.0)
            system /= np.linalg.norm(system, axis=0).clip(1e-300)
            rest = system @ nnls(system, unit, maxiter=50 * len(needs))[0] - unit
            change = -scale * rest[:-1] / rest[-1]
        step = np.zeros(len(point))
        step[self._smooth] = solve_triangular(root.T, change - pull)
        return step

    def _best(self, points: Floats) -> tuple[Floats, float]:
        """Of those that are allowed."""
        points = points[(points @ self._limits.T + self._margins >= -1e-7).all(axis=1)]
        if not len(points):
            return np.zeros(points.shape[1]), np.inf
        costs = self._costs(points)
        return points[costs.argmin()], float(costs.min())

    def _descend(self, point: Floats, cost: float, progress: Callable[[float], None]) -> tuple[Floats, float]:
        damping = 1.0
        for turn in range(_MOST_STEPS):
            progress(turn / _MOST_STEPS)
            gradient, curvature = self._slopes(point)
            self._curvature[self._smooth] = curvature.diagonal()
            for _ in range(3):
                step = self._step(point, gradient, curvature + damping * np.eye(len(gradient)))
                found, lower = self._best(point + _SHARES_OF_STEP[:, None] * step)
                is_full = lower < cost and np.abs(found - point).sum() > 0.9 * np.abs(step).sum()
                damping = damping / 4 if is_full else (damping + 1) * (3 if lower < cost else 20)
                if lower < cost:
                    break
            gain = cost - lower
            if gain > 0:
                point, cost = found, lower
            if gain < self._least_gain():
                break
        return point, cost

    def _along(self, point: Floats, index: int, places: Floats) -> Floats:
        """The points that differ from one in a single coordinate."""
        points = np.tile(point, (len(places), 1))
        points[:, index] = places
        return points

    def _scan_thresholds(self, point: Floats, cost: float) -> tuple[Floats, float]:
        for index in (index for index in self._free if self.parameters[index].role == "threshold"):
            cuts = self._cuts(index, self.values(point[None])[0, index])
            found, lower = self._best(self._along(point, index, (cuts - self.start[index]) / self._units[index]))
            if lower < cost:
                point, cost = found, lower
        return point, cost

    def _scan_places(self, point: Floats, cost: float) -> tuple[Floats, float]:
        """Try a leap for each place about which few rows have anything to say."""
        for index in self._free:
            if self.parameters[index].role == "place" and self._curvature[index] < _FLAT:
                found, lower = self._best(self._along(point, index, point[index] + _LEAPS))
                if lower < cost:
                    point, cost = found, lower
        return point, cost

    def _cuts(self, index: int, current: float) -> Floats:
        """Short numbers all along the scale of a threshold, and more of them near where it is."""
        known = np.sort(self._known(index))
        if not len(known):
            return known
        distinct = np.unique(known)
        nearest = distinct[np.argsort(abs(distinct - current))[:20]]
        coarse = (rounded(place, 0.03 * known.std()) for place in known[:: 1 + len(known) // 40].tolist())
        return np.unique([*coarse, *(rounded(place, 0.005 * known.std()) for place in nearest.tolist())])

    def search(self, progress: Callable[[float], None]) -> list[float]:
        """The tuned numbers, rounded. A long table is approached by way of ever larger samples of it."""
        samples, point = [self.rows], np.zeros(len(self.start) + 1)
        while len(samples[-1]) >= 5 * max(_FEWEST_SAMPLED, 4 * len(self._free)):
            samples.append(samples[-1][::5])
        # Strengths come first. Otherwise a rule that is too strong may have its terms pushed away from all the rows.
        self.rows, self._smooth = samples[-1], self._axes("cf", "coefficient")
        point, _ = self._descend(point, float(self._costs(point[None])[0]), progress)
        self._smooth = self._axes("cf", "coefficient", "place", "width")
        for self.rows in reversed(samples):
            point, cost = self._scan_thresholds(point, float(self._costs(point[None])[0]))
            for _ in range(3):
                point, settled = self._descend(point, cost, progress)
                point, cost = self._scan_thresholds(*self._scan_places(point, settled))
                if settled - cost < 4 * self._least_gain():
                    break
        return self._rounded(point)

    def _least_gain(self) -> float:
        """Less than this, in log-likelihood, is not worth another step."""
        return min(len(self.rows) / 700, math.sqrt(len(self.rows)) / 25)

    def _rounded(self, point: Floats) -> list[float]:
        """Each number to the fewest digits that the rows cannot tell from it, or back to the author's."""
        slack = np.minimum(0.1, 0.3 / np.sqrt(self._curvature))
        values, below, above = self.values(np.array([point, point - slack, point + slack]))
        lows = np.maximum(np.minimum(below, above), [parameter.low for parameter in self.parameters])
        highs = np.minimum(np.maximum(below, above), [parameter.high for parameter in self.parameters])
        for lower, upper in neighbours(self.parameters):
            third = (values[upper] - values[lower]) / 3
            highs[lower], lows[upper] = (
                min(highs[lower], values[lower] + third),
                max(lows[upper], values[upper] - third),
            )
        numbers = []
        for index, (parameter, value) in enumerate(zip(self.parameters, values.tolist(), strict=True)):
            if point[index] == 0 or (parameter.role != "threshold" and lows[index] <= parameter.value <= highs[index]):
                numbers.append(parameter.value)
            elif parameter.role == "threshold":
                numbers.append(rounded(value, 1e-9 * self._units[index]))
            elif parameter.role == "cf":
                short = round(value, 2 if abs(parameter.size) == 1 else 0)
                numbers.append(float(f"{np.clip(short, parameter.low, parameter.high):.12g}"))
            else:
                numbers.append(shortest_between(*sorted((float(lows[index]), float(highs[index])))))
        return numbers


def target_for(target: Target, rows: Indexes) -> Target:
    """A target that knows of no rows but these."""
    if not isinstance(target, Numbers):
        return target
    return replace(target, mean=float(target.truth[rows].mean()), spread=float(target.truth[rows].std()) or 1.0)


def fitted_sharpness(target: Target, outputs: Floats, rows: Indexes) -> Floats:
    """The sharpness that suits one candidate's outputs on some rows, as an array of one."""
    if isinstance(target, Numbers):
        return np.ones(1)
    certainties = -np.expm1(-abs(weights := target.weights(outputs[0]).T)) * np.sign(weights)
    return np.array([fit_sharpness(certainties, target.truth[rows], np.ones(len(rows)))])
