"""The consultation on a real pseudo-terminal."""

import os
import select
import subprocess
import sys

import pytest

pty = pytest.importorskip("pty", reason="this system has no pseudo-terminals")


class Terminal:
    def __init__(self, folder):
        self.end, other = pty.openpty()
        environment = {**os.environ, "TERM": "xterm", "HOME": str(folder), "PROMPT_TOOLKIT_NO_CPR": "1"}
        command = [sys.executable, "-m", "hedgerow", "consult", "ward.rules", "--set=takes(warfarin)=no"]
        command += ["--set=takes(lithium)=no", "--set=age=30", "--set=fever=no"]
        self.process = subprocess.Popen(command, stdin=other, stdout=other, stderr=other, env=environment)
        os.close(other)
        self.unread = b""

    def wait_for(self, text):
        while text.encode() not in self.unread:
            assert select.select([self.end], [], [], 60)[0], self.unread
            self.unread += os.read(self.end, 65536)
        assert b"Traceback" not in self.unread
        self.unread = self.unread.partition(text.encode())[2]

    def type(self, keys):
        self.wait_for("\x1b[?2004h")  # the line editor turns on bracketed paste once it has the terminal
        os.write(self.end, keys.encode())


@pytest.fixture
def terminal(folder):
    opened = Terminal(folder)
    yield opened
    opened.process.kill()
    opened.process.wait()
    os.close(opened.end)


def test_tab_completes_an_answer_and_ctrl_d_leaves_no_history(terminal, folder):
    terminal.type("se")
    os.write(terminal.end, b"v\t")
    terminal.wait_for("ere")
    os.write(terminal.end, b"\r")
    terminal.wait_for("Conclusions")
    terminal.type("\x04")
    assert terminal.process.wait(60) == 0
    assert [path.name for path in folder.iterdir()] == ["ward.rules"]


def test_ctrl_c_leaves_cleanly(terminal):
    terminal.type("mi\x03")
    assert terminal.process.wait(60) == 130
