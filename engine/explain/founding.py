"""On a cycle, which step comes first: a proof must not credit a conclusion to a rule that only repeats it."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from ..calculus.primitives import TOLERANCE
from ..inference.steps import Step, descend


def founding_order(roots: Iterable[Step], values: Sequence[float]) -> dict[Step, int]:
    """A number for each step, such that steps with lower numbers are enough to give it its value."""
    users: dict[Step, list[Step]] = defaultdict(list)
    waiting: dict[Step, int] = {}
    founded: list[Step] = []
    for step in descend(roots):
        needs: set[Step] = set()
        enough, count = values[step.lanes[0]] - TOLERANCE, 0
        if enough > 0 and step.kind in ("rule", "and", "positive"):
            count = len(needs := set(step.operands))
        elif enough > (values[step.detail.net.value] if step.kind == "conclusion" else 0) and step.kind in (
            "conclusion",
            "or",
            "in",
            "bindings",
        ):
            count = min(1, len(needs := {part for part in step.operands if values[part.lanes[0]] >= enough}))
        waiting[step] = count
        founded += [step] * (not count)
        for part in needs:
            users[part].append(step)
    for step in founded:  # the list grows on the way
        for user in users[step]:
            waiting[user] -= 1
            founded += [user] * (not waiting[user])
    return dict.fromkeys(waiting, len(waiting)) | {step: place for place, step in enumerate(founded)}
