"""Adding a consultation to a rule file, as a `test` block."""

import os

from ...authoring.testing.recording import test_text
from ...errors import InputError
from ...language.syntax.files import read_source
from ...language.syntax.words import quote
from ...result import Result
from ...rulebase import loads
from ...saving import rewrite_text, save_text


def add_test(result: Result, path: str, title: str) -> None:
    """A new file includes the rule file, or holds a copy of rules that have none."""
    sources, folder = result.plan.model.sources, os.path.dirname(path)
    main = sources[-1]
    exists = os.path.isfile(path) and os.path.getsize(path) > 0
    if exists:
        text = read_source(path).text
    elif os.path.isfile(main.file):
        text = f"include {quote(os.path.relpath(main.file, folder or '.'))}"
    elif len(sources) == 1:
        text = main.text
    else:
        raise InputError("these rules came from a trace of several files; name the rule file to add the test to")
    title = title or f"consultation {len(loads(text, path, folder).model.tests) + 1}"
    text = f"{text.rstrip()}\n\n{test_text(result, title)}\n"
    loads(text, path, folder)
    if exists:
        rewrite_text(path, text)
    else:
        save_text(path, text)
