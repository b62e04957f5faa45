"""Opening a stored trace, and refusing one that is damaged or newer than this release."""

import json
import math
import os
from functools import cache
from importlib.resources import files
from typing import Any

import fastjsonschema

from .document import FORMAT, FORMAT_VERSION, MAX_TRACE_BYTES, Trace, TraceError


def schema_text() -> str:
    return files("hedgerow.explain").joinpath("trace.schema.json").read_text("utf-8")


@cache
def _validator() -> Any:
    return fastjsonschema.compile(json.loads(schema_text()))


def _finite(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return value


def _whole(text: str) -> int:
    _finite(text)
    return int(text)


def read_trace(path: str | os.PathLike[str]) -> Trace:
    try:
        if os.path.getsize(path) > MAX_TRACE_BYTES:
            raise TraceError(f"{path} is larger than the limit of {MAX_TRACE_BYTES // 10**9} GB for a trace")
        with open(path, "rb") as stream:
            data = stream.read(MAX_TRACE_BYTES)
    except OSError as error:
        raise TraceError(f"cannot read {path}: {error.strerror}") from None
    return parse_trace(data, str(path))


def parse_trace(data: bytes, name: str) -> Trace:
    try:
        trace = json.loads(data, parse_float=_finite, parse_int=_whole, parse_constant=_finite)
    except (ValueError, RecursionError) as error:
        reason = "it nests too deeply" if isinstance(error, RecursionError) else error
        raise TraceError(f"{name} is damaged, or is not a trace: {reason}") from None
    return _checked(trace, name)


def _checked(trace: Any, name: str) -> Trace:
    if not isinstance(trace, dict) or trace.get("format") != FORMAT:
        raise TraceError(f"{name} is not a Hedgerow trace; `hedgerow run --trace` and `save` write one")
    if isinstance(version := trace.get("version"), int | float) and version > FORMAT_VERSION:
        raise TraceError(
            f"{name} is a version {version} trace, and this release reads up to {FORMAT_VERSION}; upgrade Hedgerow"
        )
    try:
        _validator()(trace)
    except fastjsonschema.JsonSchemaValueException as error:
        raise TraceError(f"{name} is damaged: {error.message.replace('data', 'trace', 1)}") from None
    steps = range(len(trace["steps"]))
    for index, step in enumerate(trace["steps"]):
        links = [step["id"] == index, step["file"] in range(len(trace["rules"]["files"]))]
        if not all(links) or not all(operand in steps for operand in step["operands"]):
            raise TraceError(
                f"{name} is damaged: step {index} is out of place, or refers to something that is not there"
            )
        step["file"], step["operands"] = int(step["file"]), list(map(int, step["operands"]))
    for goal in trace["goals"]:
        if goal["step"] not in steps:
            raise TraceError(f"{name} is damaged: the goal `{goal['goal']}` refers to a step that is not there")
        goal["step"] = int(goal["step"])
    return trace
