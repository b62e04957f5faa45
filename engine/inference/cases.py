"""Reading a case: which input each key names, what each answer is, and which constants the case brings."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from ..errors import InputError, suggestion
from ..language.model import Domain, Model
from ..language.words import fold
from .answers import Answer, read_answer
from .statements import Statement, check_arity, find_subject, no_such

Brought: TypeAlias = tuple[tuple[Domain, str], ...]
"""Constants that the rulebase does not name."""


@dataclass(frozen=True)
class Case:
    answers: Mapping[Statement, Answer]
    """In the order given. An input that is left out is not here; one that is unknown is, as None."""
    brought: Brought = ()


def find_input(model: Model, key: object) -> Statement | None:
    """The input that a key or a column's name stands for, if any."""
    found = find_subject(model, key) if isinstance(key, str) else None
    if found is None or found[0].role != "input":
        return None
    check_arity(*found, str(key))
    return Statement(found[0].name, found[1])


def input_named(model: Model, key: object) -> Statement:
    if statement := find_input(model, key):
        return statement
    if find_subject(model, str(key)):
        raise InputError(f"`{key}` is not an input: the rules work it out. Only `input`s can be given")
    raise no_such("input", str(key), [symbol.name for symbol in model.with_role("input")])


def admit_constants(
    model: Model, inputs: Iterable[Statement], brought: Brought = ()
) -> tuple[list[Statement], Brought]:
    """The inputs with each constant spelt one way, and the constants brought so far.

    Where the rulebase names a position's constants, only an `open` input may add to them.
    """
    spellings = {fold(constant): constant for _, constant in brought}
    statements = [
        statement._replace(arguments=tuple(spellings.setdefault(fold(word), word) for word in statement.arguments))
        if statement.arguments
        else statement
        for statement in inputs
    ]
    added = dict.fromkeys(brought)
    for statement in sorted((s for s in statements if s.arguments), key=lambda s: not model.symbols[s.name].open):
        for index, constant in enumerate(statement.arguments):
            domain = model.domains[statement.name, index]
            if constant not in domain.members and (domain, constant) not in added:
                if domain.constants and not model.symbols[statement.name].open:
                    advice = suggestion(constant, domain.constants, "it knows")
                    raise InputError(f"`{statement}`: the rulebase has no {domain.noun} `{constant}`; {advice}")
                added[domain, constant] = None
    return statements, tuple(added)


def read_case(model: Model, given: Mapping[Any, Any], start: Case | None = None) -> Case:
    """A case from a mapping. Its answers are added to those of `start`, and replace any for the same inputs."""
    if not hasattr(given, "items"):
        raise InputError(f"a case is a mapping from input names to answers, not {type(given).__name__}")
    pairs = list(given.items())
    statements, brought = admit_constants(
        model, [input_named(model, key) for key, _ in pairs], start.brought if start else ()
    )
    answers: dict[Statement, Answer] = {}
    for statement, (_, raw) in zip(statements, pairs, strict=True):
        if statement in answers:
            raise InputError(f"`{statement}` is given twice")
        answers[statement] = read_answer(model.symbols[statement.name], raw, str(statement))
    return Case({**start.answers, **answers} if start else answers, brought)
