"""The frame of each page, and the files that the pages load. Addresses are relative, to work under any prefix."""

from collections.abc import Mapping
from functools import cache
from html import escape
from importlib.resources import files
from typing import NamedTuple
from urllib.parse import quote

from ...explain.reports.html import stylesheet
from ...explain.reports.markup import attribute, name, text
from ...phrases import plural
from ...rulebase import Rulebase
from ..messages import Reply

FILES = "page.css", "page.js", "case.js", "controls.js", "names.js", "watch.js"


class Frame(NamedTuple):
    name: str
    title: str
    faults: str
    edition: str
    """Empty unless the files are watched."""

    @property
    def path(self) -> str:
        return quote(self.name, safe="")


@cache
def file(called: str) -> Reply:
    content = files(__package__).joinpath(called).read_text("utf-8")
    if called.endswith(".css"):
        return Reply((stylesheet("tokens", "fragments") + content).encode(), "text/css; charset=utf-8")
    return Reply(content.encode(), "text/javascript; charset=utf-8")


def _document(title: str, body: str, root: str = "./", head: str = "") -> str:
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{attribute(title)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}-/page.css">
{head}
</head>
<body>
{body}
</body>
</html>
"""


def _watching(frame: Frame, root: str) -> str:
    if not frame.edition:
        return ""
    edition = f'<meta name="edition" content="{frame.edition}" data-address="{root}-/{frame.path}/edition">'
    return f'{edition}<script type="module" src="{root}-/watch.js"></script>'


def _faults(frame: Frame) -> str:
    if not frame.faults:
        return ""
    heading = "<p><b>The rule file has faults, so the last good version is in use.</b></p>"
    return f'<div class="alert diagnostics">{heading}<pre>{escape(frame.faults)}</pre></div>'


def index(books: Mapping[str, Rulebase]) -> str:
    def item(called: str, book: Rulebase) -> str:
        path, version = quote(called, safe=""), book.model.version
        notes = [plural(len(book.inputs), "input"), *([f"version {version}"] if version else [])]
        link = f'<a class="title" href="./{path}">{name(book.title or called)}</a>'
        return f'<li>{link}<p class="hint">{text(" · ".join(notes))} · <a href="./{path}/rules">the rules</a></p></li>'

    items = "".join(item(*pair) for pair in books.items())
    return _document(
        "Consultations",
        f'<header><h1>Consultations</h1></header><main><ul class="rulebases">{items}</ul></main>'
        '<footer><a href="openapi.json">The API, as OpenAPI</a></footer>',
    )


def consultation(frame: Frame) -> str:
    views = {"step": "Questions", "form": "Form", "summary": "Summary"}
    tabs = "".join(f'<button type="button" data-view="{view}">{label}</button>' for view, label in views.items())
    body = f"""<header>
<h1>{name(frame.title)}</h1>
<nav aria-label="Views">{tabs}<button type="button" data-do="new">New case</button></nav>
</header>
<main data-actions="./-/{frame.path}/" data-name="{attribute(frame.name)}">
{_faults(frame)}
<noscript><p class="alert">This page needs JavaScript.</p></noscript>
<div id="trouble" role="alert"></div>
<div id="urgent" role="alert"></div>
<div id="unsent" class="enough" hidden><p>Something that you entered has not been sent, and does not count yet.</p>
<button type="button" data-view="form">Show it</button></div>
<div id="view"></div>
</main>
<footer>
<button type="button" class="link" data-do="open">Open a saved trace</button>
<input type="file" id="trace" accept=".json,application/json" hidden>
<a href="./{frame.path}/rules">The rules</a> <a href="./">All consultations</a>
<p>The answers are kept only in this tab, until you begin a new case or close it.</p>
</footer>
<dialog id="forget" aria-labelledby="forget-title">
<h2 id="forget-title">Begin a new case?</h2><p>Every answer in this tab will be forgotten.</p>
<div class="buttons"><button type="button" data-do="keep">Keep this case</button>
<button type="button" class="primary" data-do="forget">Forget it</button></div>
</dialog>"""
    scripts = '<script type="module" src="./-/page.js"></script>'
    scripts += "".join(f'<link rel="modulepreload" href="./-/{part}.js">' for part in ("case", "controls", "names"))
    return _document(frame.title, body, head=scripts + _watching(frame, "./"))


def rulebase(frame: Frame, contents: str) -> str:
    body = (
        f'<header><h1>{name(frame.title)}</h1></header><main class="rulebase">{_faults(frame)}{contents}</main>'
        f'<footer><a href="../{frame.path}">The consultation</a> <a href="../">All consultations</a></footer>'
    )
    return _document(f"{frame.title}: the rules", body, "../", _watching(frame, "../"))
