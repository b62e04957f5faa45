"""The rule files that come with Hedgerow hold to its own tools."""

from pathlib import Path

import pytest
from pygments.token import Comment, Error, Keyword, Literal, Name, String

from hedgerow.authoring.editor.lexer import RulesLexer
from hedgerow.language.syntax.files import shipped_names

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.rules"))
GUIDELINES = [path for path in EXAMPLES if path.stem in ("sick_child", "medication_review", "child_benefit")]


@pytest.mark.parametrize("name", [*shipped_names(), *GUIDELINES], ids=lambda name: Path(name).stem)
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


def test_the_lexer_knows_dates_aggregates_and_the_names_in_advice():
    text = 'rule r: if count(p(?t) and ?t < 2020-02-29 08:00) > 1 then advise urgent "Give {dose}, {{now}}." # so'
    kinds = {piece: kind for kind, piece in RulesLexer().get_tokens(text)}
    assert kinds["count"] is Name.Builtin and kinds["2020-02-29 08:00"] is Literal.Date
    assert kinds["advise urgent"] is Keyword and kinds["{dose}"] is String.Interpol
    assert kinds[", {{now}}."] is String.Double and kinds["# so"] in Comment
