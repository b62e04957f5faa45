"""A trace: the rules, the answers and every step of one case, as a versioned JSON document.

`trace.schema.json`, in the folder above, is the published schema.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ...errors import HedgerowError, Source
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step
from ...saving import CannotWrite, save_text
from ...version import VERSION
from ..labels import concluded, label, position
from .about import About, stamped
from .cases import Trace as Trace
from .cases import record_case
from .pruning import kept_steps

FORMAT = "hedgerow-trace"
FORMAT_VERSION = 3
MAX_TRACE_BYTES = 1_000_000_000


class TraceError(HedgerowError, ValueError):
    """A trace is damaged, or is from a newer release."""


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()


def rules_hash(texts: Iterable[str]) -> str:
    """For one file, the SHA-256 of its text. The texts of several are joined by a NUL."""
    return _sha256("\0".join(texts))


def checksum(trace: Trace) -> str:
    """It covers all else in the trace, and survives a tool that changes the layout or writes 1.0 as 1."""
    content = json.dumps({key: value for key, value in trace.items() if key != "checksum"})
    return _sha256(json.dumps(json.loads(content, parse_int=float), sort_keys=True))


def _number(value: float) -> float | None:
    return value + 0.0 if value == value else None


def _step(
    evaluation: Evaluation, step: Step, operands: Iterable[Step], ids: Mapping[Step, int], files: Mapping[int, int]
) -> dict[str, Any]:
    source, at = position(model := evaluation.plan.model, step)
    value, low, high = (_number(evaluation.values[slot]) for slot in step.lanes[:3])
    line, column = source.place(at)
    entry: dict[str, Any] = {"id": ids[step], "kind": step.kind, "label": label(step)}
    entry |= {"value": value, "low": low, "high": high}
    if isinstance(step, st.Firing):
        conclusion = step.conclusion
        entry |= {"concludes": concluded(step), "cf": conclusion.factor}
    if isinstance(step, st.Firing | st.Member) and step.context.binding:
        entry["binding"] = dict(step.context.binding)
    if isinstance(step, st.Input | st.Let) and (declared := model.symbols[step.atom.name].type).is_date:
        entry["date"] = None if value is None else declared.text(value)
    entry["operands"] = [ids[operand] for operand in operands]
    return entry | {"file": files[id(source)], "line": line, "column": column}


def _goal(evaluation: Evaluation, goal: str, step: st.AtomStep, ids: Mapping[Step, int]) -> dict[str, Any]:
    entry = {"goal": goal, "step": ids[step], "value": evaluation.value(goal), "settled": evaluation.settled(goal)}
    if isinstance(step, st.NumberGoal):
        entry["certainty"] = evaluation.certainty(goal)
    return entry | {"applies": evaluation.applies(goal)} if step.atom in evaluation.plan.applies else entry


def _advice(evaluation: Evaluation, ids: Mapping[Step, int]) -> list[dict[str, Any]]:
    steps = {str(atom): ids[step] for atom, step in evaluation.plan.advice.items() if step in ids}
    return [{**asdict(given), "step": steps[given.statement]} for given in evaluation.advice()]


def record(evaluation: Evaluation, about: About | None = None, prunes: bool = True) -> Trace:
    """Before version 3 no step was pruned, so those traces are compared with one that has them all."""
    plan, model = evaluation.plan, evaluation.plan.model
    steps = kept_steps(evaluation, prunes)
    ids = {step: index for index, step in enumerate(steps)}
    files = {id(source): index for index, source in enumerate(model.sources)}
    trace = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "engine": VERSION,
        **({"about": notes} if (notes := stamped(about)) else {}),
        "rules": {
            "sha256": rules_hash(source.text for source in model.sources),
            **({"version": model.version} if model.version else {}),
            **({"source": model.citation} if model.citation else {}),
            # A folder's name can say whose machine, or whose case, this is.
            "files": [{"name": os.path.basename(source.file), "text": source.text} for source in model.sources],
        },
        **record_case(model, evaluation.case),
        "finished": evaluation.defaults,
        **({"advice": _advice(evaluation, ids)} if model.advice else {}),
        "goals": [_goal(evaluation, str(goal), step, ids) for goal, step in plan.goals.items() if step in ids],
        "steps": [_step(evaluation, step, operands, ids, files) for step, operands in steps.items()],
    }
    return trace | {"checksum": checksum(trace)}


def trace_text(trace: Trace) -> str:
    """JSON with one answer, goal or step to a line, so that it can be read and compared line by line."""

    def text(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n" + ",\n".join(f"  {json.dumps(item)}" for item in value) + "\n ]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f" {json.dumps(key)}: {text(value)}" for key, value in trace.items()) + "\n}\n"


def sources(trace: Trace) -> list[Source]:
    return [Source(file["name"], file["text"]) for file in trace["rules"]["files"]]


def refuse_rule_file(path: str | os.PathLike[str], own: Iterable[Source]) -> None:
    """A trace or a report never takes the place of rules. A trace knows its own rule files only by their names."""
    names = {os.path.basename(path), os.path.basename(os.path.realpath(path))}
    is_own = not names.isdisjoint(os.path.basename(source.file) for source in own)
    if os.path.isfile(path) and (is_own or any(name.lower().endswith(".rules") for name in names)):
        raise CannotWrite(f"{os.fspath(path)} is a rule file; give the output another name")


def save_trace(
    evaluation: Evaluation, path: str | os.PathLike[str], never_over: Iterable[str] = (), about: About | None = None
) -> None:
    own = evaluation.engine.model.sources
    refuse_rule_file(path, own)
    save_text(path, trace_text(record(evaluation, about)), [*never_over, *(source.file for source in own)])
