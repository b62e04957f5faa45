"""On a cycle, which step comes first: a proof must not credit a conclusion to a rule that only repeats it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import assert_never

from ..calculus.program.primitives import least_equal
from ..inference.planning import steps as st
from ..inference.planning.steps import Step, descend


def _grounds(step: Step, values: Sequence[float]) -> tuple[set[Step], int]:
    """The operands that could give a step its value, and how many of them it takes. None, if no cycle can."""
    enough = least_equal(values[step.lanes[0]])
    if enough <= (values[step.evidence.net.value] if isinstance(step, st.Belief) else 0):
        return set(), 0
    match step:
        case st.Firing() | st.And() | st.Positive():
            return set(step.operands), len(set(step.operands))
        case st.Belief() | st.Or() | st.In() | st.Bindings():
            strong = {part for part in step.operands if values[part.lanes[0]] >= enough}
            return strong, min(1, len(strong))
        case _ if isinstance(step, st.ValueStep | st.Not | st.Xor | st.AtLeast | st.Hedge | st.Gate):
            return set(), 0
        case _:
            assert_never(step)


def well_founded_order(roots: Iterable[Step], values: Sequence[float]) -> dict[Step, int]:
    """A number for each step, such that steps with lower numbers are enough to give it its value."""
    users: dict[Step, list[Step]] = defaultdict(list)
    waiting: dict[Step, int] = {}
    founded: list[Step] = []
    for step in descend(roots):
        needs, count = _grounds(step, values)
        waiting[step] = count
        founded += [] if count else [step]
        for part in needs:
            users[part].append(step)
    for step in founded:  # the list grows on the way
        for user in users[step]:
            waiting[user] -= 1
            founded += [] if waiting[user] else [user]
    return dict.fromkeys(waiting, len(waiting)) | {step: place for place, step in enumerate(founded)}
