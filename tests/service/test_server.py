import asyncio
import base64
import json
import select
import socket
from http.client import HTTPConnection

import pytest
from starlette.applications import Starlette
from starlette.routing import Mount

from hedgerow.service import application, rulebases

TOKEN = "a-token-for-these-tests"
SMALL = "input fever: yes/no\ngoal ill\nrule hot: if fever then ill\n"
# Each further name multiplies the work.
HEAVY = """
input size(?item): number
goal triples = count(size(?a) < size(?b) and size(?b) < size(?c))
"""


def call(app, path, client="127.0.0.1"):
    """The status and body of a GET, made in this process with no socket."""
    scope = {"type": "http", "method": "GET", "path": path, "headers": [(b"host", b"localhost")], "client": (client, 1)}
    sent = []

    async def send(message):
        sent.append(message)

    asyncio.run(app(scope, None, send))
    return sent[0]["status"], sent[1]["body"].decode()


@pytest.mark.parametrize("path", ["/", "/tibial", "/tibial/rules", "/openapi.json", "/-/page.js", "/nothing"])
def test_no_reply_may_be_stored_or_load_from_elsewhere(server, path):
    headers = server.request(path).headers
    assert headers["cache-control"] == "no-store"
    assert "default-src 'none'" in headers["content-security-policy"]
    assert "unsafe" not in headers["content-security-policy"]


@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("Host", "localhost:8000", 200),
        ("Host", "[::1]:8000", 200),
        ("Host", "other.test", 403),
        ("Host", "localhost.other.test", 403),
        ("Host", "[", 403),
        ("Origin", "http://other.test", 403),
        ("Origin", "http://127.0.0.1:1", 403),
        ("Origin", "null", 403),
        ("X-Forwarded-For", "192.0.2.1", 403),
        ("Forwarded", "for=192.0.2.1", 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, header, value, status):
    assert server.request("/api/tibial/run", {"answers": {}}, {header: value}).status == status


def test_the_application_guards_itself_under_any_server_and_prefix(folder, monkeypatch):
    monkeypatch.delenv("HEDGEROW_TOKEN", raising=False)
    app = Starlette(routes=[Mount("/guides", application("ward.rules"))])
    assert 'href="./ward"' in call(app, "/guides/")[1]
    assert '"servers":[{"url":"/guides"}]' in call(app, "/guides/openapi.json")[1]
    assert call(app, "/guides/ward", client="192.0.2.1")[0] == 403


def test_a_token_guards_pages_and_api_in_every_process(serving, tmp_path):
    (tmp_path / "small.rules").write_text(SMALL)
    password = base64.b64encode(f"anyone:{TOKEN}".encode()).decode()
    with serving("small.rules", "--workers", 2, token=TOKEN, cwd=tmp_path) as server:
        for path, body in ("/small", None), ("/openapi.json", None), ("/api/small/run", {"answers": {}}):
            offers = "", f"Bearer {TOKEN}x", "Basic ?", f"Bearer {TOKEN}", f"Basic {password}"
            statuses = [server.request(path, body, {"Authorization": offer}).status for offer in offers]
            assert statuses == [401, 401, 401, 200, 200]
        proxied = {"Authorization": f"Bearer {TOKEN}", "Host": "guidelines.test", "X-Forwarded-For": "192.0.2.1"}
        assert server.request("/", headers=proxied).status == 200
        assert server.request("/").headers["www-authenticate"].startswith("Basic")
        assert server.stop()[0] == 0
    assert [path.name for path in tmp_path.iterdir()] == ["small.rules"]


def sizes(count):
    return {"answers": {"size": {f"i{n}": n for n in range(count)}}}


def test_a_heavy_case_holds_up_neither_another_nor_stopping(serving, tmp_path):
    (tmp_path / "heavy.rules").write_text(HEAVY)
    with serving(tmp_path / "heavy.rules", "--time-limit", 600) as server:
        waiting = HTTPConnection("127.0.0.1", server.port, timeout=120)
        waiting.request("POST", "/api/heavy/consult", json.dumps(sizes(90)))
        assert server.request("/").status == 200
        assert server.request("/api/heavy/run", sizes(3)).json["goals"]["triples"]["value"] == 1
        assert select.select([waiting.sock], [], [], 0)[0] == [], "the heavy case has no reply yet"
        assert server.stop()[0] == 0
        assert waiting.getresponse().status == 503
        waiting.close()


def test_a_case_is_stopped_at_the_time_limit_and_the_next_is_served(serving, tmp_path):
    (tmp_path / "heavy.rules").write_text(HEAVY)
    with serving(tmp_path / "heavy.rules", "--time-limit", 3) as server:
        reply = server.request("/api/heavy/consult", sizes(90))
        assert (reply.status, reply.json["code"]) == (422, "time-limit")
        assert server.request("/api/heavy/run", sizes(3)).status == 200
        assert server.stop() == (0, "")


def test_a_small_rulebase_that_proves_slow_is_left_to_the_workers(folder):
    (folder / "small.rules").write_text(SMALL)
    served = rulebases.Served("small.rules")
    for seconds in *[0.01] * 1_000, 1, 1:
        served.note_time("consult", seconds)
    assert "consult" in served.quick_actions
    served.note_time("consult", 2)
    assert served.quick_actions == ("run", "step")


@pytest.mark.parametrize("workers", [1, 2])
def test_no_process_outlives_a_server_that_is_killed(serving, workers):
    with serving("tibial", "--workers", workers) as server:
        assert server.request("/tibial/rules").status == 200
        server.process.kill()
        server.process.communicate(timeout=120)  # every process shares its stderr, which closes with the last of them


def test_watching_follows_included_files_that_come_and_go(folder):
    (folder / "small.rules").write_text(SMALL)
    app = application("small.rules", watch=True)
    (folder / "small.rules").write_text(f'include "later.rules"\n{SMALL}')
    assert "there is no file" in call(app, "/small")[1]
    (folder / "later.rules").write_text("input cough: yes/no\n")
    assert "there is no file" not in call(app, "/small")[1]
    (folder / "later.rules").write_text("input wheezing: yes/no\n")
    assert "wheezing" in call(app, "/openapi.json")[1]


def test_a_file_that_is_emptied_in_saving_does_not_replace_the_rules(folder):
    (folder / "small.rules").write_text(SMALL)
    app = application("small.rules", watch=True)
    (folder / "small.rules").write_text("")
    assert "fever" in call(app, "/openapi.json")[1]
    (folder / "small.rules").write_text(SMALL)
    assert "is empty" not in call(app, "/small")[1]


def test_what_stops_it_from_starting_is_named(cli, folder, monkeypatch):
    monkeypatch.delenv("HEDGEROW_TOKEN", raising=False)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        status, _, printed = cli("serve", "ward.rules", "--port", port)
        assert (status, printed) == (1, f"error: port {port} is in use on 127.0.0.1; choose another with --port\n")
    with monkeypatch.context() as patch:
        patch.delattr(socket, "create_server")  # it must refuse before it listens
        assert "set HEDGEROW_TOKEN" in cli("serve", "ward.rules", "--host", "0.0.0.0").err
    (folder / "tibial.rules").write_text(SMALL)
    assert "both be served as /tibial" in cli("serve", "tibial", "tibial.rules", "--port", 0).err
    (folder / "broken.rules").write_text("rule r: if")
    assert "broken.rules:1:" in cli("serve", "broken.rules", "--port", 0).err
    monkeypatch.setenv("HEDGEROW_TOKEN", "")
    assert "at least 16 characters" in cli("serve", "ward.rules", "--port", 0).err
