"""Replacing files, and standard streams that are redirected, closed or full. All data is synthetic."""

import os
import signal
import stat
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

import hedgerow

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses the devices and permissions of Linux")

RULES = "input dose: number\ngoal größe\nrule r: if dose > 1 then größe cf -0.5\n"
COMMAND = [sys.executable, "-m", "hedgerow"]
ACCESS_LIST = "system.posix_acl_access"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.rules").write_text(RULES, encoding="utf-8")
    Path("in.csv").write_text("dose\n2\n")


def shell(words, **environment):
    line = ["sh", "-c", f'"$@" {words}', "sh", *COMMAND]
    return subprocess.run(line, capture_output=True, env=os.environ | environment, encoding="utf-8")


def old_file(mode):
    (path := Path("out.csv")).write_text("old")
    path.chmod(mode)
    return path


def replace(cli):
    assert cli("run", "a.rules", "--table", "in.csv", "--out", "out.csv").status == 0
    return os.stat("out.csv")


def give_access_list(path, name=ACCESS_LIST):
    """The owner may write and user 4321 may read; the group and others may not."""
    entries = [(1, 6, -1), (2, 4, 4321), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    value = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr(path, name, value)
    except OSError:
        pytest.skip("this file system has no access lists")
    return value


def give_away(path):
    try:
        os.chown(path, 1234, 5678)
    except OSError:
        pytest.skip("only root can give a file away")


def test_a_replaced_file_keeps_its_owner_and_group(cli):
    give_away(old_file(0o640))
    status = replace(cli)
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 5678, 0o640)


@pytest.mark.parametrize(("before", "after"), [(0o640, 0o600), (0o664, 0o644), (0o604, 0o600)])
def test_a_group_that_cannot_be_kept_passes_its_rights_to_no_other(before, after, cli, monkeypatch):
    def refuse(*_):
        raise PermissionError

    give_away(old_file(before))
    monkeypatch.setattr(os, "chown", refuse)
    assert stat.S_IMODE(replace(cli).st_mode) == after


def test_a_replaced_file_keeps_its_access_list(cli):
    value = give_access_list(old_file(0o600))
    replace(cli)
    assert os.getxattr("out.csv", ACCESS_LIST) == value


def test_a_replaced_file_gains_no_access_list_from_its_folder(cli):
    old_file(0o640)
    give_access_list(".", "system.posix_acl_default")
    replace(cli)
    assert ACCESS_LIST not in os.listxattr("out.csv")


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\r\n"), ("utf-8-sig", "\n"), ("utf-16", "\r\n")])
def test_a_saved_test_keeps_the_encoding_and_line_breaks(encoding, end, cli):
    Path("a.rules").write_bytes(before := RULES.replace("\n", end).encode(encoding))
    cli("consult", "a.rules", typed="2\nsave test a.rules\n")
    after = Path("a.rules").read_bytes()
    assert after.startswith(before) and "\n" not in after.decode(encoding).replace(end, "")
    assert len(hedgerow.load("a.rules").model.tests) == 1


@pytest.mark.parametrize(
    "words", ["run a.rules --set dose=2", "run a.rules --table in.csv", "consult a.rules", "fmt - <a.rules", "--help"]
)
@pytest.mark.parametrize("redirection", [">/dev/full", ">&- <&-"])
def test_an_output_that_takes_nothing_is_an_error(words, redirection):
    ran = shell(f"</dev/null {redirection} {words}")
    assert ran.returncode == 1 and ran.stderr.startswith("error: cannot write to standard output: ")
    assert ran.stderr.count("\n") == 1


def test_closed_streams_that_are_not_needed_do_no_harm():
    assert shell("run a.rules --table in.csv --out out.csv >&- <&-").returncode == 0
    assert shell("run a.rules --table in.csv 2>&-").stdout == Path("out.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["/dev/stdout >>log", "/dev/fd/5 5>>log"])
def test_a_log_is_appended_to(target):
    Path("log").write_text("earlier\n")
    shell(f"run a.rules --table in.csv --out {target}")
    assert Path("log").read_text(encoding="utf-8").startswith("earlier\ndose,größe,")


def test_redirected_output_is_utf8_in_any_locale():
    shown = shell("run a.rules --set dose=2", PYTHONIOENCODING="cp1252").stdout
    assert "größe" in shown and "−0.5" in shown


def test_a_terminal_in_a_narrow_encoding_keeps_its_signs():
    screen, terminal = os.openpty()
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    subprocess.run([*COMMAND, "run", "a.rules", "--set=dose=2"], stdout=terminal, env=environment, check=True)
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, suppress(OSError):
        while block := stream.read(4096):
            shown += block
    assert "-0.5" in shown.decode("ascii")


def test_a_hang_up_leaves_no_draft_of_a_workbook(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    Path("in.csv").write_text("dose\n" + "2\n" * 500_000)
    with subprocess.Popen(
        [*COMMAND, "run", "a.rules", "--table", "in.csv", "--out", "out.xlsx"],
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as child:
        while child.poll() is None and not any(draft.stat().st_size for draft in scratch.glob("openpyxl*")):
            time.sleep(0.02)
        child.send_signal(signal.SIGHUP)
        assert child.communicate()[1] == b"" and child.returncode == 128 + signal.SIGHUP
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.rules", "in.csv", "scratch"]
