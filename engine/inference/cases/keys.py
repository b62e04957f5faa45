"""Which input a key of a case, or a column's name, stands for."""

from ...errors import InputError
from ...language.model import Domain, Model, Symbol
from ..atoms import GroundAtom, check_arity, find_subject, no_such
from .subjects import request_keys


def find_input(model: Model, key: object) -> GroundAtom | None:
    """The input that a key or a column's name stands for, if any."""
    found = find_subject(model, key) if isinstance(key, str) else None
    if found is None or found[0].role != "input":
        return None
    check_arity(*found, str(key))
    return GroundAtom(found[0].name, found[1])


def input_named(model: Model, key: object) -> GroundAtom:
    if atom := find_input(model, key):
        return atom
    if find_subject(model, str(key)):
        message = f"`{key}` is not an input: the rules work it out. Only `input`s can be given"
        raise InputError(message, code="wrong-type", input=str(key))
    raise no_such("input", str(key), [symbol.name for symbol in model.with_role("input")], input=str(key))


def listed_input(model: Model, key: object) -> Symbol | None:
    """The input with arguments that a key names as a whole: `takes`, for `takes(?drug)`."""
    symbol = model.find(key.strip()) if isinstance(key, str) else None
    return symbol if symbol and symbol.role == "input" and symbol.arity else None


def domain_named(model: Model, key: object) -> Domain | None:
    """The domain whose subjects a key such as `?organism` names."""
    return request_keys(model).get(key) if isinstance(key, str) and key.startswith("?") else None
