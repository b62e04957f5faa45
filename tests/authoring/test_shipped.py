"""The rule files that come with Hedgerow hold to its own tools."""

from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Name, String

from hedgerow.authoring.editor.lexer import RulesLexer
from hedgerow.language.syntax.files import shipped_names

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.rules"))


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_rulebase_is_clean(name, cli):
    assert cli("check", name, "--strict") == (0, "", "no problems found\n")


@pytest.mark.parametrize("name", [*shipped_names(), *EXAMPLES], ids=lambda name: Path(name).stem)
def test_is_formatted_and_passes_its_tests(name, cli):
    assert cli("fmt", name, "--diff") == (0, "", "")
    status, out, err = cli("test", name)
    assert status == 0, out + err


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_the_lexer_loses_nothing(path):
    tokens = list(RulesLexer().get_tokens(text := path.read_text("utf-8")))
    assert "".join(piece for _, piece in tokens) == text and all(kind is not Error for kind, _ in tokens)


def test_the_lexer_tells_words_apart():
    kinds = {piece: kind for kind, piece in RulesLexer().get_tokens('RULE r: if ruler is very "a # b" # if')}
    assert kinds["RULE"] in Keyword and kinds["ruler"] is Name and kinds["very"] is Name.Decorator
    assert kinds['"a # b"'] in String and kinds["# if"] in Comment
