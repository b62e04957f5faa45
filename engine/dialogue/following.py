"""What follows from an answer: how it was read, and the steps that it decided."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

from ..explain.progress import steps_that_followed
from ..explain.reasons.wording import title
from ..inference.atoms import GroundAtom
from ..inference.cases.subjects import unrecognised
from ..language.syntax.words import fold
from ..phrases import listed
from ..result import Result
from .asking import MOST_NAMES
from .events import Event, LineTree, Notice

Steps: TypeAlias = Literal["on", "off", "full"]
STEPS: tuple[Steps, ...] = "on", "off", "full"


def understood(after: Result, atom: GroundAtom, typed: str) -> Iterator[Event]:
    """How an answer was read, unless that is just how it was typed."""
    declared, answer = after.engine.model.symbols[atom.name].type, after.case.answers[atom]
    if conversion := declared.conversion(answer):
        yield Notice(f"taken as {conversion}", "understood")
    elif fold(typed) not in (fold(declared.text(answer)), fold(replace(declared, unit=None, units=()).text(answer))):
        yield Notice(f"taken as {declared.text(answer)}", "understood")


def conversions(before: Result, after: Result) -> Iterator[Event]:
    """For each new answer that was given in another unit, how it was read."""
    model, earlier = after.engine.model, before.case.answers
    for atom, answer in after.case.answers.items():
        if earlier.get(atom) is not answer and (text := model.symbols[atom.name].type.conversion(answer)):
            yield Notice(f"{title(model, atom)}: {text}", "understood")


def new_names(before: Result, after: Result) -> Iterator[Event]:
    known = set(before.case.subjects)
    if names := unrecognised(tuple(pair for pair in after.case.subjects if pair not in known)):
        yield Notice(f"not named in the rules: {listed(names, MOST_NAMES)}", "doubt")


def steps_between(before: Result, after: Result, steps: Steps = "on") -> Iterator[Event]:
    """`before` and `after` are a consultation's `progress`."""
    if steps != "off" and (lines := steps_that_followed(before, after, full=steps == "full").lines):
        yield LineTree(lines, follows_answer=True)
