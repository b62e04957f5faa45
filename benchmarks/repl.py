"""Start-up of each command, and each command of a consultation, on synthetic rulebases.

    python benchmarks/repl.py [RULES]

The floor for the first question is importing numpy, lark, rich and prompt_toolkit. The floor for a command of the
consultation is starting the program on the same rules.
"""

import compileall
import contextlib
import os
import pty
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import hardware, row, usage

import hedgerow
from hedgerow.cli.main import COMMANDS
from hedgerow.cli.terminal.views import Screen
from hedgerow.dialogue.session import Session

HEDGEROW = [sys.executable, "-m", "hedgerow"]


def synthetic_rules(count, shape):
    """`flat`: every rule votes on one choice. `layered`: through intermediate steps. `list`: one `first match`."""
    rng, width = random.Random(count), max(4, count // 10)
    lines = [f"input x{i}: number 0..100 term low = ramp(60, 20) term high = ramp(40, 80)" for i in range(width)]
    lines += [f"input p{i}: yes/no" for i in range(width)] + ["goal g: one of a, b, c, d"]

    def condition():
        i = rng.randrange(width)
        return rng.choice(
            [f"x{i} is low", f"x{i} is very high", f"x{i} > {rng.randrange(10, 90)}", f"p{i}", f"not p{i}"]
        )

    rules = []
    for i in range(count):
        conditions, conclusion = [condition() for _ in range(3)], f"g is {'abcd'[i % 4]}"
        if shape == "layered":
            conditions[1:] = [f"s{rng.randrange(i // 8, min(i, int(count * 0.9)) // 4)}"] if i >= 8 else []
            conclusion = f"s{i // 4}" if i < count * 0.9 else conclusion
        rules.append(f"rule r{i}: if {' and '.join(conditions)} then {conclusion} cf {rng.uniform(0.05, 0.6):.2f}")
    return "\n".join([*lines, *(["first match", *rules, "end"] if shape == "list" else rules)])


def least(command, typed="", cwd=None):
    return min(usage(command, typed, cwd).seconds for _ in range(5))


def at_a_terminal(rules):
    """Processor time up to the first prompt and out again, with the line editor in use."""
    ours, theirs = pty.openpty()
    environment = {**os.environ, "TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    child = subprocess.Popen([*HEDGEROW, "consult", rules], stdin=theirs, stdout=theirs, env=environment)
    os.close(theirs)
    shown = b""
    while b"\x1b[?2004h" not in shown:
        shown += os.read(ours, 65536)
    os.write(ours, b"\x03")
    _, child.returncode, used = os.wait4(child.pid, 0)
    os.close(ours)
    return used.ru_utime + used.ru_stime


def start_up(folder):
    floor = least([sys.executable, "-c", "import numpy, lark, rich.console, prompt_toolkit"]) * 1000
    row("first question of tibial", min(at_a_terminal("tibial") for _ in range(5)) * 1000, floor, "the imports", "ms")
    case = ["run", "tibial", "--set=age=24", "--set=weight=55"]
    calls = [case, [*case, "--json"], [*case, "--explain"], [*case, "--trace", "t.json"], ["replay", "t.json"]]
    calls += [["explain", "t.json"], ["explain", "t.json", "--html"], *([name, "--help"] for name in COMMANDS)]
    for call in calls:
        label = " ".join(word for word in call if not word.startswith("--set"))
        row(label, least([*HEDGEROW, *call], cwd=folder) * 1000, floor, "the imports", "ms")


def command_times(path):
    """The slowest use of each command, with none, a third and two thirds of the inputs answered."""
    book, rng, times = hedgerow.load(path), random.Random(0), {}
    lines = ["why", "how", "how g all", "why not g", "what if x0 = 5", "flip", "plot x0", "rule r7", "facts"]
    lines += ["sensitivity 50", "prove g is b", f"save over {path}.json", "change x0 = 9", "undo", "help", "done"]
    lines += ["continue", "reload", "restart", "undo"]
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        screen, session = Screen(), Session(book, files=True, origin=str(path))

        def answer(name):
            return str(rng.randrange(100)) if name.startswith("x") else rng.choice(["yes", "no", "60%"])

        for part in 0, 1 / 3, 2 / 3:
            names = rng.sample(list(book.inputs), int(len(book.inputs) * part))
            session.consultation = session.book.consult({name: answer(name) for name in names})
            for line in ["answer"] * 5 + lines:
                start = time.process_time()
                if line != "answer":
                    screen.draw(session.send(line))
                elif session.question:
                    screen.draw(session.send(answer(session.question.name)))
                label = "save" if line.startswith("save") else line
                times[label] = max(times.get(label, 0), time.process_time() - start)
    return times


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    print(hardware())
    compileall.compile_dir(hedgerow.__path__[0], quiet=1)  # as installing does
    with tempfile.TemporaryDirectory() as folder:
        if not sys.argv[1:]:
            start_up(folder)
        for shape in "flat", "layered", "list":
            path = Path(folder, f"{shape}.rules")
            path.write_text(synthetic_rules(count, shape))
            start = min(at_a_terminal(path) for _ in range(3))
            for line, spent in command_times(path).items():
                row(f"{count:,} {shape} rules: {line}", spent * 1000, start * 1000, "starting", "ms")


if __name__ == "__main__":
    main()
