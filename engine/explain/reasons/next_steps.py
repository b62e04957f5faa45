"""What to find out next, in a few lines that name each unknown input once."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from ...inference.atoms import GroundAtom
from ...inference.planning import steps as st
from ...phrases import listed
from ..readings import Readings
from .missing import Missing, missing_for
from .overview import Next
from .wording import title

_ADVICE = "the advice"
_MOST_GROUPS = 3
_MOST_GOALS = 4
_MOST_SUBJECTS = 6


class _Bearing(IntEnum):
    """The most that an answer to one input could do by itself."""

    URGENT = 0
    DECISIVE = 1
    HELPFUL = 2


class _Need(NamedTuple):
    bearing: _Bearing
    goal: str
    missing: Missing


def _needs(readings: Readings, goals: Sequence[st.AtomStep]) -> Iterator[_Need]:
    """Those of some goals, of advice that is open, and of the figures that are lacking in advice that is given."""
    plan, model = readings.evaluation.plan, readings.model
    counts = Counter(goal.atom.name for goal in goals)
    waiting: list[tuple[st.AtomStep, str, _Bearing]] = []
    for goal in goals:
        atom = goal.atom if counts[goal.atom.name] <= _MOST_SUBJECTS else GroundAtom(goal.atom.name)
        waiting.append((goal, title(model, atom), _Bearing.DECISIVE))
    for atom, step in plan.advice.items():
        is_given = readings.fires(step)
        bearing = _Bearing.URGENT if model.advice[atom.name].urgent and not is_given else _Bearing.DECISIVE
        parts = [step, *plan.named[atom]] if is_given else [step]
        waiting += [(x, _ADVICE, bearing) for x in parts if isinstance(x, st.AtomStep) and not readings.is_closed(x)]
    found = missing_for(readings.evaluation, [step for step, *_ in waiting]) if waiting else []
    for (_, name, bearing), missing in zip(waiting, found, strict=True):
        yield from (_Need(bearing if each.decisive else _Bearing.HELPFUL, name, each) for each in missing)


def _effect(bearing: _Bearing, count: int, what: str) -> str:
    if bearing is _Bearing.HELPFUL:
        return f"could help to settle {what}"
    alone = "this alone" if count == 1 else "any one of these"
    return f"{alone} could call for urgent advice" if bearing is _Bearing.URGENT else f"{alone} could change {what}"


def next_steps(readings: Readings, goals: Sequence[st.AtomStep]) -> Iterator[Next]:
    """Inputs on which the same goals wait share a line. If that makes many lines, so do all of the same bearing."""
    plan = readings.evaluation.plan
    by_input: dict[str, list[_Need]] = defaultdict(list)
    for need in sorted(_needs(readings, goals), key=lambda need: need.missing.decisive, reverse=True):
        if not (earlier := by_input[need.missing.input]) or earlier[0].missing.decisive == need.missing.decisive:
            earlier.append(need)
    firsts = {name: min(needs, key=lambda need: (need.bearing, need.missing.rank)) for name, needs in by_input.items()}
    names = {name: tuple(dict.fromkeys(need.goal for need in needs)) for name, needs in by_input.items()}
    is_by_goal = len({(firsts[name].bearing, names[name]) for name in firsts}) <= _MOST_GROUPS
    groups: dict[tuple[_Bearing, tuple[str, ...]], list[Missing]] = defaultdict(list)
    for bearing, _, missing in sorted(firsts.values(), key=lambda need: (need.bearing, need.missing.rank)):
        is_apart = is_by_goal and bearing is not _Bearing.URGENT
        groups[bearing, names[missing.input] if is_apart else ()].append(missing)
    for (bearing, _), members in groups.items():
        each = {names[member.input]: None for member in members}
        together = tuple(sorted({goal: None for some in each for goal in some}, key=lambda goal: goal == _ADVICE))
        if len(plan.goals) == 1 and not plan.advice:
            what = "the conclusion"
        elif len(each) == 1:
            what = listed(together)
        elif len(together) <= _MOST_GOALS:
            what = listed(together, last="or")
        else:
            what = "a conclusion or the advice" if _ADVICE in together else "a conclusion"
        inputs, labels = tuple(x.input for x in members), tuple(x.label for x in members)
        yield Next(inputs, labels, together, bearing is not _Bearing.HELPFUL, _effect(bearing, len(members), what))
