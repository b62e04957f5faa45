"""The OpenAPI document, made from each rulebase's declarations."""

import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from ..inference.cases.subjects import brings_constants, request_keys
from ..language.model import Model, Symbol
from ..rulebase import Rulebase
from ..version import VERSION

Schema = dict[str, Any]

_TEXT: Schema = {"type": "string"}
_MAYBE_TEXT: Schema = {"type": ["string", "null"]}
_BOOLEAN: Schema = {"type": "boolean"}
_CERTAINTY: Schema = {"type": "number", "description": "From −1 to 1."}
_PAIR: Schema = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
_MOST_LISTED = 200
_REFUSALS = {
    "400": "The body is not JSON.",
    "403": "The `Host` or the `Origin` is foreign.",
    "413": "The body is larger than 1 MB.",
    "422": "An answer was refused, or the case is past a limit.",
    "503": "The server has too much to do.",
}
_ANSWERS = (
    "An input that is left out takes its default, or else is unknown. null is unknown. "
    "Any answer may also be text, as a person would type it: `121 lb`, `70%`."
)


def _array(items: Schema) -> Schema:
    return {"type": "array", "items": items}


def _record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties)}


def _shared(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _content(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}


_SHARED = {
    "Refusal": _record(error=_TEXT, code=_TEXT, input=_MAYBE_TEXT, meant=_MAYBE_TEXT),
    "Alert": _record(kind={"enum": ["urgent", "ask", "no value"]}, text=_TEXT),
    "Advice": _record(text=_TEXT, urgent=_BOOLEAN, certainty=_CERTAINTY, settled=_BOOLEAN, rule=_TEXT),
    "Reason": _record(rule=_TEXT, side={"enum": ["for", "against", "veto"]}, strength=_CERTAINTY, because=_TEXT),
    "Question": _record(
        name=_TEXT | {"description": "The key under which its answer goes."},
        control={"enum": ["value", "list", "names", "series"]},
        text=_TEXT,
        label=_TEXT,
        help=_TEXT,
        prompt=_TEXT,
        default=_MAYBE_TEXT,
        schema={"type": "object", "description": "The JSON Schema of its answer."},
    ),
}


def _whole_list(model: Model, symbol: Symbol) -> Schema:
    """A mapping for each argument, or a list of names or of rows."""
    mapping, words = symbol.type.schema(), list[Schema]()
    for domain in (model.domains[symbol.name, index] for index in reversed(range(symbol.arity))):
        is_listed = not brings_constants(symbol, domain) and len(domain.constants) <= _MOST_LISTED
        word = {"enum": list(domain.constants)} if is_listed else _TEXT | ({"format": "date"} if domain.dates else {})
        mapping = {"type": "object", "propertyNames": word, "additionalProperties": mapping}
        words.insert(0, word)
    least = symbol.arity if symbol.type.is_condition else symbol.arity + 1
    row = {"type": "array", "prefixItems": [*words, symbol.type.schema()], "minItems": least, "items": False}
    return {"anyOf": [_array(words[0] if symbol.can_be_listed else row), mapping, {"type": "null"}]}


def _input(model: Model, symbol: Symbol) -> Schema:
    schema = _whole_list(model, symbol) if symbol.arity else symbol.type.schema()
    notes = " ".join(filter(None, [symbol.ask, symbol.help, symbol.unit and f"In {symbol.unit}."]))
    return schema | {"title": symbol.caption} | ({"description": notes} if notes else {})


def _with_arguments(symbol: Symbol) -> str:
    """A pattern for keys such as `dose(warfarin)`. It escapes only what every dialect lets one escape."""
    return "^`?" + re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", symbol.name) + r"`?\(.+\)$"


def _answers(book: Rulebase) -> Schema:
    model, inputs = book.model, book.inputs.values()
    properties = {symbol.name: _input(model, symbol) for symbol in inputs}
    properties |= {key: {"type": ["array", "null"], "items": _TEXT} for key in request_keys(model)}
    patterns = {_with_arguments(symbol): symbol.type.schema() for symbol in inputs if symbol.arity}
    schema = {"type": "object", "description": _ANSWERS, "properties": properties, "additionalProperties": False}
    return schema | ({"patternProperties": patterns} if patterns else {})


def _goal(symbol: Symbol) -> Schema:
    declared, grade = symbol.type, {"certainty": _CERTAINTY, "range": _PAIR}
    own: dict[str, Schema]
    if declared.values:
        own = {
            "value": {"enum": [*declared.values, None]},
            "values": _record(**{value: _record(**grade) for value in declared.values}),
            "ranked": _array({"enum": list(declared.values)}),
            "tie": _BOOLEAN,
            "runner_up": _record(value={"enum": list(declared.values)}, certainty=_CERTAINTY, lead={"type": "number"})
            | {"type": ["object", "null"]},
        }
    elif declared.is_quantity:
        own = {
            "value": {"type": ["string" if declared.is_date else "number", "null"]},
            "certainty": _CERTAINTY,
            "unit": _MAYBE_TEXT,
            "interval": _PAIR | {"type": ["array", "null"]},
        }
    else:
        own = {"value": {"type": ["number", "null"]}, **grade}
    schema = _record(
        type={"const": declared.kind},
        label=_TEXT,
        **own,
        settled=_BOOLEAN,
        applies={"type": ["boolean", "null"]},
        remark=_MAYBE_TEXT,
        because=_MAYBE_TEXT,
        reasons=_array(_shared("Reason")),
        needs=_array(_TEXT),
    )
    if declared.values:  # a choice has these once one of its values leads
        schema["properties"] = schema["properties"] | grade
    return schema | {"title": symbol.caption}


def _conclusions(book: Rulebase) -> Schema:
    goals = book.goals.values()
    by_name: Schema = {"type": "object", "properties": {x.name: _goal(x) for x in goals if not x.arity}}
    if patterns := {_with_arguments(x): _goal(x) for x in goals if x.arity}:
        by_name["patternProperties"] = patterns
    return _record(
        alerts=_array(_shared("Alert")),
        advice=_array(_shared("Advice")),
        goals=by_name,
        not_applicable=_array(_TEXT),
        unrecognised=_array(_TEXT),
    )


def _operation(identity: str, summary: str, answers: Schema, reply: Schema, refusals: Mapping[str, str]) -> Schema:
    body = _record(answers=answers) | {"additionalProperties": False}
    refused = {status: {"description": text, **_content(_shared("Refusal"))} for status, text in refusals.items()}
    return {
        "post": {
            "operationId": identity,
            "summary": summary,
            "requestBody": {"required": True, **_content(body)},
            "responses": {"200": {"description": "The conclusions.", **_content(reply)}, **refused},
        }
    }


def document(books: Mapping[str, Rulebase], has_token: bool, root: str) -> Schema:
    schemas, paths = dict(_SHARED), {}
    refusals = _REFUSALS | ({"401": "The token is missing or wrong."} if has_token else {})
    next_question = _record(question={"anyOf": [_shared("Question"), {"type": "null"}]}, settled=_BOOLEAN)
    for name, book in books.items():
        key = re.sub(r"[^A-Za-z0-9_-]", lambda match: f".{ord(match[0]):x}.", name)
        schemas |= {f"{key}.answers": _answers(book), f"{key}.conclusions": _conclusions(book)}
        answers, conclusions, title = _shared(f"{key}.answers"), _shared(f"{key}.conclusions"), book.title or name
        calls = {
            "run": ("the conclusions of one case", conclusions),
            "consult": ("the next question, and the conclusions so far", {"allOf": [next_question, conclusions]}),
        }
        for call, (summary, reply) in calls.items():
            operation = _operation(f"{call}_{key}", f"{title}: {summary}", answers, reply, refusals)
            paths[f"/api/{quote(name, safe='')}/{call}"] = operation
    whole: Schema = {
        "openapi": "3.1.0",
        "info": {"title": "Hedgerow", "version": VERSION},
        **({"servers": [{"url": root}]} if root else {}),
        "paths": paths,
        "components": {"schemas": schemas},
    }
    if has_token:
        whole["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        whole["security"] = [{"token": []}]
    return whole
