"""An intact trace of another release: what it recorded, beside what this release gives for its rules and answers."""

from collections import defaultdict, deque
from typing import Any, NamedTuple

from ...inference.evaluation import Evaluation
from ...language.syntax.words import fold
from ...version import VERSION
from ..reports.blocks import Block, Section, Table
from .comparing import advice_result, agree, answer_rows, goal_result, step_key, step_name, step_result
from .document import Trace, record

_NOT_TAKEN = "not a step"


class StepPair(NamedTuple):
    recorded: dict[str, Any]
    fresh: dict[str, Any] | None
    """None if this release takes no such step."""

    @property
    def differs(self) -> bool:
        return self.fresh is not None and not agree(self.recorded, self.fresh, ("value", "low", "high", "cf"))


def pair_steps(stored: Trace, fresh: Trace | None) -> list[StepPair]:
    """Each recorded step with its twin. Steps that are called the same pair off in order."""
    twins: dict[tuple[str, ...], deque[dict[str, Any]]] = defaultdict(deque)
    for step in fresh["steps"] if fresh else ():
        twins[step_key(step)].append(step)
    return [StepPair(old, found.popleft() if (found := twins[step_key(old)]) else None) for old in stored["steps"]]


def describe(stored: Trace, pair: StepPair) -> str:
    name, recorded = step_name(stored, pair.recorded), step_result(pair.recorded)
    if pair.fresh is None:
        return f"{name} was {recorded}, and is not a step in this release"
    if (now := step_result(pair.fresh)) == recorded:
        return f"{name} had cf {pair.recorded.get('cf')}, and now has cf {pair.fresh.get('cf')}"
    return f"{name} was {recorded}, and is now {now}"


def sections(stored: Trace, result: Evaluation | None) -> tuple[Section, Section]:
    """What goes before this release's own account of the case, and what goes after it."""
    fresh, units, worded = None, {}, {}
    if result:
        fresh = record(result, prunes=stored["version"] >= 3)
        units = {fold(str(goal)): result.plan.model.symbols[goal.name].unit for goal in result.plan.goals}
        worded = {
            str(atom): result.plan.model.symbols[atom.name].type.text(x) for atom, x in result.case.answers.items()
        }
    then, now = f"Recorded by {stored['engine']}", f"Given by {VERSION}"
    old, new = (
        {fold(g["goal"]): (g["goal"], goal_result(trace, g, units.get(fold(g["goal"])))) for g in trace["goals"]}
        if trace
        else {}
        for trace in (stored, fresh)
    )
    said = [{x["text"]: advice_result(x) for x in (trace or {}).get("advice", ())} for trace in (stored, fresh)]
    goals: list[tuple[str, ...]] = [
        (f"“{text}”", *(side.get(text, "not given") for side in said)) for text in said[0] | said[1]
    ]
    goals += [
        (name, *(side[key][1] if key in side else "not a goal" for side in (old, new)))
        for key, (name, _) in (old | new).items()
    ]
    pairs = pair_steps(stored, fresh)
    rows: list[tuple[str, ...]] = [
        (
            step_name(stored, recorded),
            ", ".join(map(str, recorded["operands"])),
            step_result(recorded),
            step_result(twin) if twin else _NOT_TAKEN,
        )
        for recorded, twin in pairs
    ]
    headings = "Step", "From steps", then, now
    notice = (
        f"Hedgerow {stored['engine']} wrote this trace, and it is intact. Hedgerow {VERSION} works the same rules and"
        " answers out differently; its changelog says why."
    )
    moved = Table(headings, [row for row, pair in zip(rows, pairs, strict=True) if pair.differs])
    first: list[Block] = [notice, Table(("Goal", then, now), goals), moved]
    answers: list[tuple[str, ...]] = [(name, worded.get(name, text)) for name, text in answer_rows(stored)]
    last = [Table(("Input", "Answer"), answers), Table(headings, rows)]
    return (
        Section("As recorded, and in this release", [b for b in first if not isinstance(b, Table) or b.rows]),
        Section("The whole record", [table for table in last if table.rows]),
    )
