"""The language server, run as a process and driven by pygls's own client."""

import asyncio
import itertools
import json
import subprocess
import sys

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.client import LanguageClient

import hedgerow

TEXT = """hedge slightly = power 0.8
input age: number 0..120 ask "How old? 🙂" unit "age"
  term old = ramp(60, 90)
input smoke: one of none, light, heavy default light
input drink: one of light, heavy
goal risk: one of low, high

# age is old
rule a: if age is slightly old and smoke in (light, heavy) then risk is high cf 0.7
rule b: if drink is light then mild
rule c: if mild or max(age, 1) > 0 then risk is low cf 0.1

test "🙂": given AGE = 90, smoke = "light 60%, heavy 40%" expect risk is high
"""
NAMES = itertools.count()


class Editor:
    def __init__(self):
        self.loop = asyncio.new_event_loop()
        self.client, self.published, self.texts = LanguageClient("tests", "1"), {}, {}

        @self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def note(params):
            self.published[params.uri] = params.diagnostics

    def run(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, 60))

    def ask(self, method, params):
        async def request():
            return await getattr(self.client, f"{method}_async")(params)

        return self.run(request())

    def tell(self, method, params):
        async def notify():
            getattr(self.client, method)(params)

        self.run(notify())

    def type(self, uri, text):
        self.published.clear()
        if uri in self.texts:
            document = lsp.VersionedTextDocumentIdentifier(version=next(NAMES), uri=uri)
            changes = [lsp.TextDocumentContentChangeWholeDocument(text)]
            self.tell("text_document_did_change", lsp.DidChangeTextDocumentParams(document, changes))
        else:
            self.tell("text_document_did_open", lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "x", 0, text)))
        self.texts[uri] = text
        return uri

    def open(self, text):
        return self.type(f"untitled:{next(NAMES)}", text)

    def diagnostics(self, uri):
        async def wait():
            while uri not in self.published:
                await asyncio.sleep(0.01)

        self.run(wait())
        return list(self.published[uri])

    def at(self, uri, marked):
        """The place of the | in a piece of a document."""
        text = self.texts[uri]
        before = text[: text.index(marked.replace("|", "")) + marked.index("|")]
        column = len(before.rpartition("\n")[2].encode("utf-16-le")) // 2
        return {"text_document": lsp.TextDocumentIdentifier(uri), "position": lsp.Position(before.count("\n"), column)}

    def rename(self, uri, marked, name):
        return self.ask("text_document_rename", lsp.RenameParams(**self.at(uri, marked), new_name=name)).changes


def applied(text, edits):
    lines = [line.encode("utf-16-le") for line in text.splitlines(keepends=True)]
    data = b"".join(lines)
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (sum(map(len, lines[: x.line])) + 2 * x.character for x in (edit.range.start, edit.range.end))
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


@pytest.fixture(scope="module")
def editor():
    editor = Editor()
    editor.run(editor.client.start_io(sys.executable, "-m", "hedgerow", "lsp", "--stdio"))
    editor.ask("initialize", lsp.InitializeParams(lsp.ClientCapabilities()))
    editor.tell("initialized", lsp.InitializedParams())
    yield editor
    editor.ask("shutdown", None)
    editor.tell("exit", None)
    editor.run(editor.client.stop())
    editor.loop.close()


def test_diagnostics_follow_the_typing_and_are_those_of_check(editor, check):
    uri = editor.open(TEXT)
    assert editor.diagnostics(uri) == []
    editor.type(uri, TEXT.replace("AGE =", "aeg ="))
    (error,) = editor.diagnostics(uri)
    assert error.range.start == editor.at(uri, "|aeg")["position"] and error.severity == lsp.DiagnosticSeverity.Error
    editor.type(uri, text := TEXT.replace("> 0", "> 50"))
    found = editor.diagnostics(uri)
    assert found and [(x.code, x.range.start.line + 1) for x in found] == [(x.code, x.line) for x in check(text)]
    editor.published.clear()
    editor.tell("text_document_did_close", lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier(uri)))
    assert editor.diagnostics(uri) == []


@pytest.mark.parametrize(
    ("typed", "offered", "withheld"),
    [
        ("rule z: if a", "age", "old"),
        ("rule z: if age is ", "old", "smoke"),
        ("rule z: if smoke is light and age is very o", "old", "light"),
        ("rule z: if age is old and ", "smoke", "old"),
        ("rule z: if mild then risk is ", "high", "old"),
        ("rule z: if smoke in (none, ", "heavy", "age"),
        ("input w: ", "one of", "age"),
        ("input w: number term t = ", "trapezoid", "age"),
        ('test "t": given smoke = ', "none", "age"),
        ("# check: ignore ", "gap", "age"),
    ],
)
def test_completion(typed, offered, withheld, editor):
    uri = editor.open(f"{TEXT}\n{typed}")
    found = editor.ask("text_document_completion", lsp.CompletionParams(**editor.at(uri, f"high\n\n{typed}|")))
    labels = [item.label for item in found.items]
    assert offered in labels and withheld not in labels


@pytest.mark.parametrize(
    ("marked", "shown", "line"),
    [
        ("if a|ge is", "input age: number 0..120", 1),
        ("slightly o|ld", "term old = ramp(60, 90)", 2),
        ("is s|lightly", "power 0.8", 0),
        ("drink is l|ight", "input drink", 4),
        ("expect risk|", "Concluded by rule a and rule c", 5),
        ("if |mild", "Concluded by rule b", 9),
    ],
)
def test_hover_and_definition(marked, shown, line, editor):
    place = editor.at(editor.open(TEXT), marked)
    assert shown in editor.ask("text_document_hover", lsp.HoverParams(**place)).contents.value
    (location,) = editor.ask("text_document_definition", lsp.DefinitionParams(**place))
    assert location.range.start.line == line


@pytest.mark.parametrize(
    ("marked", "name", "count"),
    [("given A|GE", "years lived", 4), ("smoke in (l|ight", "some", 4), ("term |old", "end", 2), ("|mild\n", "ok", 2)],
)
def test_rename_changes_every_use_and_nothing_else(marked, name, count, editor, cli, write):
    uri = editor.open(TEXT)
    edits = editor.rename(uri, marked, name)[uri]
    text = applied(TEXT, edits)
    assert len(edits) == count and "# age is old" in text and 'unit "age"' in text and "drink is light" in text
    assert cli("test", write(text)).status == 0


@pytest.mark.parametrize(
    ("text", "marked", "name", "message"),
    [
        (TEXT, "if a|ge is", "Smoke", "already"),
        (TEXT, "m|ax(", "most", "nothing"),
        (TEXT, "is s|lightly", "very", "built in"),
        (TEXT + "rule z: if age then", "if a|ge is", "years", "syntax"),
    ],
)
def test_a_rename_that_would_break_something_is_refused(text, marked, name, message, editor):
    with pytest.raises(JsonRpcException, match=message):
        editor.rename(editor.open(text), marked, name)


def test_formatting(editor):
    def edits(text):
        document = lsp.TextDocumentIdentifier(editor.open(text))
        options = lsp.FormattingOptions(4, True)
        return editor.ask("text_document_formatting", lsp.DocumentFormattingParams(document, options))

    text = "goal   p\r\nfact p # 🙂"
    assert applied(text, edits(text)) == "goal p\r\nfact p  # 🙂\r\n"
    assert not edits("goal   p\nfact")


def test_an_included_file_is_read_with_its_includer(editor, folder, write):
    main = folder / write('include "part.rules"\ninput x: number\ngoal p\n', "main.rules")
    part = folder / write("rule 1: if x > 1 then p\n", "part.rules")
    uri = editor.type(part.as_uri(), "rule 1: if x > 1 and x < 9 then p\n")
    assert editor.diagnostics(uri) == []
    (location,) = editor.ask("text_document_definition", lsp.DefinitionParams(**editor.at(uri, "|x <")))
    assert (location.uri, location.range.start.line) == (main.as_uri(), 1)
    changes = editor.rename(uri, "|x <", "size")
    part.write_text(applied(editor.texts[uri], changes[uri]))
    main.write_text(applied(main.read_text(), changes[main.as_uri()]))
    assert hedgerow.load(main).run({"size": 5}).certainty("p") == 1


def test_positions_count_a_byte_order_mark_that_the_editor_sent(editor):
    text = "\ufeffinput a:yes/no input b: yes/no goal p rule 1: if a then p\nrule 2: if not a then p"
    uri = editor.open(text)
    (unused,) = editor.diagnostics(uri)
    assert text[unused.range.start.character : unused.range.end.character] == "b"
    renamed = text.replace(" a:", " fever:").replace(" a ", " fever ")
    assert all(applied(text, editor.rename(uri, place, "fever")[uri]) == renamed for place in ("|a:", "a|:", "not |a"))
    params = lsp.DocumentFormattingParams(lsp.TextDocumentIdentifier(uri), lsp.FormattingOptions(2, True))
    assert applied(text, editor.ask("text_document_formatting", params)).startswith("\ufeffinput a: yes/no\n")


@pytest.mark.parametrize(("last", "status"), [(["shutdown", "exit"], 0), (["shutdown"], 0), (["exit"], 1), ([], 1)])
def test_the_exit_status_says_whether_the_editor_asked_to_shut_down(last, status):
    messages = [{"method": "initialize", "id": 0, "params": {"capabilities": {}}}]
    messages += [{"method": method, "id": 1} if method == "shutdown" else {"method": method} for method in last]
    bodies = (json.dumps(message | {"jsonrpc": "2.0"}).encode() for message in messages)
    sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
    ended = subprocess.run([sys.executable, "-m", "hedgerow", "lsp"], input=sent, capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (status, b"")
