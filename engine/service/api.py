"""The two calls of the JSON API, and the limit on the names that a case brings."""

from collections.abc import Iterator, Mapping
from typing import Any

from ..dialogue.asking import ask
from ..dialogue.events import as_json
from ..errors import InputError
from ..inference.cases.keys import domain_named, find_input, listed_input
from ..inference.cases.lists import read_list, read_names
from ..language.model import Model
from ..language.syntax.words import fold
from ..rulebase import Rulebase
from .messages import Reply, json_reply, read_request
from .templates import filled_reply

MOST_NAMES = 2_000


def names_in(model: Model, key: str, answer: Any) -> Iterator[str]:
    """The constants that one answer is about, folded."""
    if symbol := listed_input(model, key):
        yield from (fold(word) for row, _ in read_list(model, symbol, answer) or () for word in row)
    elif domain_named(model, key):
        yield from map(fold, read_names(answer, {}, False) or ())
    elif atom := find_input(model, key):
        yield from map(fold, atom.arguments)


def refuse_too_many_names(model: Model, answers: Mapping[str, Any]) -> None:
    names: set[str] = set()
    for key, answer in answers.items():
        names.update(name for name in names_in(model, key, answer) if name not in model.spellings)
        if len(names) > MOST_NAMES:
            message = f"`{key}` takes the case past the limit of {MOST_NAMES:,} names and dates of its own"
            raise InputError(message, "`hedgerow run --case` takes larger cases", code="limit", input=key)


def read_case_request(book: Rulebase, body: bytes, fields: Mapping[str, type]) -> dict[str, Any]:
    request = read_request(body, fields)
    if len(body) > 2 * MOST_NAMES and book.model.domains:  # a shorter one has no room for that many
        refuse_too_many_names(book.model, request["answers"] | request.get("given", {}))
    return request


def run(book: Rulebase, body: bytes) -> Reply:
    result = book.run(read_case_request(book, body, {})["answers"])
    return Reply(filled) if (filled := filled_reply(result)) else json_reply(result.as_json())


def consult(book: Rulebase, body: bytes) -> Reply:
    consultation = book.consult(read_case_request(book, body, {})["answers"])
    question = consultation.question
    asked = as_json(ask(consultation, question)) if question else None
    return json_reply({"question": asked, "settled": consultation.settled, **consultation.result.as_json()})
