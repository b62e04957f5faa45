"""The Language Server Protocol, over pygls."""

import asyncio
import os
import re
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.uris import from_fs_path, to_fs_path

from ...errors import Diagnostic, HedgerowError, RuleError, Source
from ...language.syntax.files import source_of
from ...version import VERSION
from ..checks.inspection import inspect
from ..formatting.layout import lay_out
from . import hints, renaming
from .occurrences import Occurrence, spelling
from .projects import Project

_PAUSE = 0.15
"""Seconds without typing before the files are checked."""
_QUICK = 100_000
"""In a longer file, completion draws on the last reading instead of waiting for a new one."""
_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
    "note": lsp.DiagnosticSeverity.Information,
}
_KINDS = {
    "name": lsp.CompletionItemKind.Variable,
    "value": lsp.CompletionItemKind.EnumMember,
    "function": lsp.CompletionItemKind.Function,
    "keyword": lsp.CompletionItemKind.Keyword,
}


def _file_of(uri: str) -> str:
    return to_fs_path(uri) or uri


@contextmanager
def _refusing() -> Iterator[None]:
    """An editor shows this error's message to its user."""
    try:
        yield
    except HedgerowError as error:
        raise JsonRpcException(str(error), lsp.LSPErrorCodes.RequestFailed.value) from None


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("hedgerow", VERSION, text_document_sync_kind=lsp.TextDocumentSyncKind.Full)
        self._projects: dict[str, Project] = {}
        self._stale: set[str] = set()
        self._unchecked: set[str] = set()
        self._edits = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._checking = asyncio.Lock()
        self.was_shut_down = False

    def source(self, uri: str) -> Source:
        return source_of(self.workspace.get_text_document(uri).source, _file_of(uri))

    def _buffers(self) -> dict[str, Source]:
        documents = self.workspace.text_documents.values()
        return {os.path.realpath(_file_of(document.uri)): self.source(document.uri) for document in documents}

    def project(self, uri: str, may_be_stale: bool = False) -> Project:
        if uri not in self._projects or (uri in self._stale and not may_be_stale):
            self._projects[uri] = Project(self.source(uri), self._buffers())
            self._stale.discard(uri)
        return self._projects[uri]

    def reread(self, uri: str) -> Project:
        """With the files that are not open as they now are on disk."""
        self._stale.add(uri)
        return self.project(uri)

    def _margin(self, uri: str | None, line: int) -> int:
        """The width of a byte-order mark before a line. An editor that sends one counts it, and a `Source` has none."""
        marked = line == 0 and uri is not None and self.workspace.get_text_document(uri).source.startswith("\ufeff")
        return self.workspace.position_codec.client_num_units("\ufeff") if marked else 0

    def position(self, uri: str | None, line: int, before: str) -> lsp.Position:
        """The place after the start of a line. Lines count from 0, and a file that is not open has no `uri`."""
        return lsp.Position(line, self._margin(uri, line) + self.workspace.position_codec.client_num_units(before))

    def offset(self, uri: str, source: Source, position: lsp.Position) -> int:
        lines = source.text.split("\n")
        before, line = lines[: position.line], "".join(lines[position.line : position.line + 1])
        widths = map(self.workspace.position_codec.client_num_units, line)
        ends = list(accumulate(widths, initial=self._margin(uri, position.line)))
        column = min(len(line), bisect_left(ends, position.character))
        return min(len(source.text), sum(map(len, before)) + len(before) + column)

    def _range(self, uri: str | None, line: int, before: str, word: str) -> lsp.Range:
        return lsp.Range(self.position(uri, line - 1, before), self.position(uri, line - 1, before + word))

    def location(self, occurrence: Occurrence) -> lsp.Location:
        source, start = occurrence.source, occurrence.start
        line, column = source.place(start)
        uris = (document.uri for document in self.workspace.text_documents.values())
        path = os.path.realpath(source.file)
        opened = next((uri for uri in uris if os.path.realpath(_file_of(uri)) == path), None)
        span = self._range(opened, line, source.text[start - column + 1 : start], source.text[start : occurrence.end])
        return lsp.Location(opened or from_fs_path(path) or path, span)

    def _diagnostic(self, uri: str, problem: Diagnostic, own: bool) -> lsp.Diagnostic:
        """A problem of an included file is shown at the top, since the file cannot be used until it is put right."""
        message, start = problem.advised, problem.column - 1
        span = self._range(uri, problem.line, problem.excerpt[:start], problem.excerpt[start : start + problem.length])
        if not own:
            message, span = f"{problem.file}:{problem.line}: {message}", self._range(uri, 1, "", "")
        return lsp.Diagnostic(span, message, _SEVERITIES[problem.severity], problem.code, source="hedgerow")

    def publish(self, uri: str, diagnostics: list[lsp.Diagnostic], version: int | None = None) -> None:
        self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, diagnostics, version))

    def recheck(self, changed: str) -> None:
        """Soon check a file, and the open ones that share a rulebase with it. A later edit takes over from this one."""
        self._edits += 1
        path = os.path.realpath(_file_of(changed))
        self._stale.add(changed)
        for uri, project in self._projects.items():
            if any(os.path.realpath(x.source.file) == path for reading in project.readings for x in reading.files):
                self._stale.add(uri)
        self._unchecked |= self._stale
        self._tasks.add(task := asyncio.create_task(self._check_all(self._edits)))
        task.add_done_callback(self._tasks.discard)

    async def _check_all(self, edit: int) -> None:
        await asyncio.sleep(_PAUSE)
        async with self._checking:
            for document in list(self.workspace.text_documents.values()):
                if edit == self._edits and (uri := document.uri) in self._unchecked:
                    await self._check(uri, document.version, edit)

    async def _check(self, uri: str, version: int | None, edit: int) -> None:
        try:
            project = await asyncio.to_thread(Project, self.source(uri), self._buffers())
            if edit != self._edits:
                return
            self._projects[uri] = project
            self._stale.discard(uri)
            found = await asyncio.to_thread(inspect, project.readings[0])
            owned = [(problem, project.is_own(problem.file)) for problem in found]
        except RuleError as error:  # too large to read at all
            owned = [(problem, True) for problem in error.diagnostics]
        if edit == self._edits:
            self._unchecked.discard(uri)
            shown = [self._diagnostic(uri, *pair) for pair in owned if pair[1] or pair[0].severity == "error"]
            self.publish(uri, shown, version)

    def forget(self, uri: str) -> None:
        self._projects.pop(uri, None)
        self.publish(uri, [])

    def word_at(self, uri: str, position: lsp.Position) -> tuple[Project, Occurrence | None]:
        project = self.project(uri)
        return project, project.at(self.offset(uri, project.source, position))


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    ls.recheck(params.text_document.uri)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    ls.forget(params.text_document.uri)
    ls.recheck(params.text_document.uri)


def _complete(ls: Server, params: lsp.CompletionParams) -> lsp.CompletionList:
    source = ls.source(uri := params.text_document.uri)
    scope = ls.project(uri, may_be_stale=len(source.text) > _QUICK).readings[0].scope
    offers = hints.completions(scope, source.text[: ls.offset(uri, source, params.position)])
    items = [lsp.CompletionItem(offer.text, kind=_KINDS[offer.kind], detail=offer.detail or None) for offer in offers]
    return lsp.CompletionList(is_incomplete=False, items=items)


def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    project, word = ls.word_at(params.text_document.uri, params.position)
    code, sentence = hints.description(project, word) if word else ("", "")
    if word is None or not (code or sentence):
        return None
    fence = "```" + max(re.findall("`+", code), key=len, default="")
    escaped = re.sub(r"([\\`*\[\]<>&!~]|(?<![^\W_])_)", r"\\\1", sentence)
    text = f"{fence}hedgerow\n{code}\n{fence}\n{escaped}" if code else escaped
    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), ls.location(word).range)


def _definition(ls: Server, params: lsp.DefinitionParams) -> list[lsp.Location]:
    project, word = ls.word_at(params.text_document.uri, params.position)
    return list(map(ls.location, project.definitions(word) if word else ()))


def _references(ls: Server, params: lsp.ReferenceParams) -> list[lsp.Location]:
    project, word = ls.word_at(params.text_document.uri, params.position)
    uses = project.uses(word) if word else ()
    return [ls.location(use) for use in uses if params.context.include_declaration or not use.declares]


def _prepare_rename(ls: Server, params: lsp.PrepareRenameParams) -> lsp.PrepareRenamePlaceholder:
    with _refusing():
        project = ls.project(uri := params.text_document.uri)
        word = renaming.renameable(project, ls.offset(uri, project.source, params.position))
    return lsp.PrepareRenamePlaceholder(ls.location(word).range, spelling(word))


def _rename(ls: Server, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
    with _refusing():
        project = ls.reread(uri := params.text_document.uri)
        edits = renaming.rename(project, ls.offset(uri, project.source, params.position), params.new_name)
    changes: dict[str, list[lsp.TextEdit]] = {}
    for occurrence, text in edits:
        location = ls.location(occurrence)
        changes.setdefault(location.uri, []).append(lsp.TextEdit(location.range, text))
    return lsp.WorkspaceEdit(changes=changes)


def _format(ls: Server, params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
    project = ls.project(uri := params.text_document.uri)
    reading, old = project.readings[0], project.source.text
    if reading.errors:
        return []
    new = lay_out(next(file for file in reading.files if project.is_own(file.source.file)))
    ending = "\r\n" if "\r\n" in ls.workspace.get_text_document(uri).source else "\n"
    whole = lsp.Range(ls.position(uri, 0, ""), ls.position(uri, old.count("\n"), old.rpartition("\n")[2]))
    return [lsp.TextEdit(whole, new.replace("\n", ending))] if new != old else []


def _shut_down(ls: Server, params: None) -> None:
    ls.was_shut_down = True


def create() -> Server:
    server = Server()
    for method in (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_SAVE):
        server.feature(method)(_changed)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions())(_complete)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_DEFINITION)(_definition)
    server.feature(lsp.TEXT_DOCUMENT_REFERENCES)(_references)
    server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)(_prepare_rename)
    server.feature(lsp.TEXT_DOCUMENT_RENAME)(_rename)
    server.feature(lsp.TEXT_DOCUMENT_FORMATTING)(_format)
    server.feature(lsp.SHUTDOWN)(_shut_down)
    return server
