"""The commands that read or write files: `reload`, `save` and `save test`."""

import os
import re

from ..errors import InputError
from ..language.syntax.files import read_source
from ..language.syntax.words import quote
from ..result import Result
from ..rulebase import load, loads
from .events import Event, Notice
from .state import SessionState

_FILE_AND_TITLE = re.compile(r'"([^"]+)"\s*(.*)|(\S+)\s*(.*)', re.DOTALL)


def reload(session: SessionState, _: str) -> list[Event]:
    from ..explain.traces.cases import record_case

    if session.origin is None:
        advice = "to use a file, start with `consult RULES --resume FILE`"
        raise InputError("these rules came from the trace", advice, code="bad-command")
    recorded = record_case(session.book.model, session.consultation.case) | {"finished": False}
    return [Notice(f"Reloaded {session.origin}."), *session.take_over(load(session.origin), recorded, session.book)]


def _path(text: str) -> str:
    if "\0" in text:
        raise InputError("a file's name cannot hold a NUL character", code="bad-command")
    return os.path.expanduser(text[1:-1] if len(text) > 2 and text[0] == text[-1] in "\"'" else text)


def _has_content(path: str) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


def save(session: SessionState, rest: str) -> list[Event]:
    path = _path(rest)
    if _has_content(path) and os.path.realpath(path) not in map(os.path.realpath, session.own_files):
        advice = f"choose another name, or type `save over {rest}`"
        raise InputError(f"{path} already exists", advice, code="file-exists")
    return save_over(session, rest)


def save_over(session: SessionState, rest: str) -> list[Event]:
    from ..explain.traces.about import TIME
    from ..explain.traces.document import save_trace

    save_trace(session.consultation.result, path := _path(rest), about=session.about)
    session.own_files.append(path)
    notes = ", ".join(f"{name} {text}" for name, text in session.about.items() if name.lower() != TIME)
    saved = f"{path} ({notes})" if notes else path
    return [Notice(f"Saved {saved}, for `hedgerow explain`, `replay` and `consult --resume`.")]


def save_test(session: SessionState, rest: str) -> list[Event]:
    match = _FILE_AND_TITLE.fullmatch(rest)
    assert match
    path, title = _path(match[1] or match[3]), (match[2] or match[4] or "").strip('"')
    _add_test(session.consultation.result, path, title)
    return [Notice(f"Added a test to {path}; `hedgerow test {path}` runs it.")]


def _add_test(result: Result, path: str, title: str) -> None:
    """A new file includes the rule file, or holds a copy of rules that have none."""
    from ..authoring.testing.recording import as_test_block
    from ..saving import rewrite_text, save_text

    sources, folder = result.plan.model.sources, os.path.dirname(path)
    main = sources[-1]
    if exists := _has_content(path):
        text = read_source(path).text
    elif os.path.isfile(main.file):
        text = f"include {quote(os.path.relpath(main.file, folder or '.'))}"
    elif len(sources) == 1:
        text = main.text
    else:
        advice = "name the rule file to add the test to"
        raise InputError("these rules came from a trace of several files", advice, code="bad-command")
    title = title or f"consultation {len(loads(text, path, folder).model.tests) + 1}"
    text = f"{text.rstrip()}\n\n{as_test_block(result, title)}\n"
    loads(text, path, folder)
    if exists:
        rewrite_text(path, text)
    else:
        save_text(path, text)
