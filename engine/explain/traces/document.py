"""A trace: the rules, the answers and every step of one case, as a versioned JSON document.

`trace.schema.json`, in the folder above, is the published schema.
"""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ...errors import HedgerowError, InputError, Source
from ...inference.atoms import GroundAtom
from ...inference.cases.case import Case, admit_constants, input_named
from ...inference.cases.lists import is_list
from ...inference.cases.subjects import NO_OTHERS
from ...inference.evaluation import Evaluation
from ...inference.planning import steps as st
from ...inference.planning.steps import Step, descend
from ...language.model import Model, Symbol
from ...language.syntax.words import fold
from ...language.types.spellings import is_same_unit
from ...language.types.value_type import Answer
from ...saving import CannotWrite, save_text
from ...version import VERSION
from ..labels import concluded, label, position
from .about import About, stamped

FORMAT = "hedgerow-trace"
FORMAT_VERSION = 2
MAX_TRACE_BYTES = 1_000_000_000

Trace = dict[str, Any]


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


def _step(evaluation: Evaluation, step: Step, ids: Mapping[Step, int], files: Mapping[int, int]) -> dict[str, Any]:
    source, at = position(evaluation.plan.model, step)
    value, low, high = (_number(evaluation.values[slot]) for slot in step.lanes[:3])
    line, column = source.place(at)
    entry: dict[str, Any] = {"id": ids[step], "kind": step.kind, "label": label(step)}
    entry |= {"value": value, "low": low, "high": high}
    if isinstance(step, st.Firing):
        conclusion = step.conclusion
        entry |= {"concludes": concluded(step), "cf": conclusion.factor}
        entry |= {"binding": dict(step.context.binding)} if step.context.binding else {}
    operands = [ids[operand] for operand in step.operands]
    return entry | {"operands": operands, "file": files[id(source)], "line": line, "column": column}


def _goal(evaluation: Evaluation, goal: str, step: Step, ids: Mapping[Step, int]) -> dict[str, Any]:
    entry = {"goal": goal, "step": ids[step], "value": evaluation.value(goal), "settled": evaluation.settled(goal)}
    return entry | {"certainty": evaluation.certainty(goal)} if isinstance(step, st.NumberGoal) else entry


def record_case(model: Model, case: Case) -> Trace:
    """The subjects and answers of a trace. A subject's domain is named by an input position that has it."""
    homes = {model.domains[s.name, i]: (s.name, i) for s in reversed(model.with_role("input")) for i in range(s.arity)}
    lists = [{"input": symbol.name, "others": answer} for symbol, answer in case.lists.items()]
    return {
        **({"lists": lists} if lists else {}),
        "subjects": [
            {"input": homes[d][0], "argument": homes[d][1], "name": name or None} for d, name in case.subjects
        ],
        "answers": [
            {
                "input": atom.name,
                "arguments": list(atom.arguments),
                "answer": model.symbols[atom.name].type.as_json(answer),
            }
            for atom, answer in case.answers.items()
        ],
    }


def record(evaluation: Evaluation, about: About | None = None) -> Trace:
    plan, model = evaluation.plan, evaluation.plan.model
    steps = list(descend(plan.goals.values()))
    ids = {step: index for index, step in enumerate(steps)}
    files = {id(source): index for index, source in enumerate(model.sources)}
    trace = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "engine": VERSION,
        **({"about": stamped(about)} if about else {}),
        "rules": {
            "sha256": rules_hash(source.text for source in model.sources),
            # A folder's name can say whose machine, or whose case, this is.
            "files": [{"name": os.path.basename(source.file), "text": source.text} for source in model.sources],
        },
        **record_case(model, evaluation.case),
        "finished": evaluation.defaults,
        "goals": [_goal(evaluation, str(goal), step, ids) for goal, step in plan.goals.items()],
        "steps": [_step(evaluation, step, ids, files) for step in steps],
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


def restore_case(model: Model, recorded: Trace, earlier: Model) -> tuple[Case, list[str]]:
    """The subjects and answers, given under an `earlier` rulebase, that fit another; and why the others do not."""
    faults: list[str] = []
    case = Case({}, tuple(dict.fromkeys(_subjects(model, recorded, faults))))
    answers, subjects = {}, case.subjects
    for entry in recorded["answers"]:
        try:
            key = str(GroundAtom(entry["input"], tuple(entry["arguments"])))
            atom = input_named(model, key)
            symbol, answer = model.symbols[atom.name], entry["answer"]
            unit = found.unit if (found := earlier.find(atom.name)) else None
            if answer is not None and unit and symbol.unit and not is_same_unit(unit, symbol.unit):
                message = f"`{key}` was given in {unit}, and is now in {symbol.unit}"
                raise InputError(message, code="changed-unit", input=key)
            if atom.arguments:
                (atom,), subjects = admit_constants(model, [atom], subjects)
            answers[atom] = symbol.read(dict.fromkeys(symbol.values, 0) if answer == {} else answer, key)
        except InputError as error:
            faults.append(str(error))
    return Case(answers, subjects, dict(_lists(model, recorded, answers))), faults


def _lists(model: Model, recorded: Trace, answers: Mapping[GroundAtom, Answer]) -> Iterator[tuple[Symbol, Answer]]:
    """A trace without `lists` still shows which were unknown, by their answer for the unnamed subject."""
    others = {fold(entry["input"]): entry["others"] for entry in recorded.get("lists", ())}
    for symbol in (x for x in model.with_role("input") if x.can_be_listed):
        if fold(symbol.name) in others:
            yield symbol, symbol.read(others[fold(symbol.name)])
        elif (
            is_list(symbol)
            and answers.get(GroundAtom(symbol.name, (model.domains[symbol.name, 0].unnamed,)), 0.0) is None
        ):
            yield symbol, None


def _subjects(model: Model, recorded: Trace, faults: list[str]) -> Iterator[Any]:
    for entry in recorded["subjects"]:
        symbol, name = model.find(entry["input"]), entry["name"] or NO_OTHERS
        name = model.spellings.get(fold(name), name)
        domain = model.domains.get((symbol.name, entry["argument"])) if symbol and symbol.role == "input" else None
        if name == NO_OTHERS:
            yield from [(domain, name)] if domain and entry["argument"] >= 0 else []
        elif (
            domain is None
            or entry["argument"] < 0
            or (domain.constants and not domain.open and name not in domain.members)
        ):
            faults.append(f"`{entry['input']}` can no longer take `{name}`")
        elif name not in domain.members:
            yield domain, name
