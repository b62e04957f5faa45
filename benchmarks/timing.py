"""What every benchmark script shares: processor-time measurements, and rows that show a ratio to a peer."""

import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

_WARM_UP = 0.5
"""Seconds of each work before a race, in which a rulebase is planned and compiled."""


class Usage(NamedTuple):
    """What a finished command used and printed."""

    seconds: float
    megabytes: float
    status: int
    output: str


def seconds(work: Callable[[], object], repeats: int = 3, at_least: float = 0.1) -> float:
    """The least processor time of one call, over `repeats` rounds that each last `at_least` seconds.

    Processor time and the best round, because other programs on the machine can only make a round slower.
    """
    best = float("inf")
    for _ in range(repeats):
        calls, batch, start = 0, 1, time.process_time()
        while True:
            for _ in range(batch):
                work()
            calls += batch
            spent = time.process_time() - start
            if spent >= at_least:
                break
            batch = calls  # Reading the clock costs as much as a short call, so it is read rarely.
        best = min(best, spent / calls)
    return best


def rate(work: Callable[[], object], items: int = 1, repeats: int = 3, at_least: float = 0.1) -> float:
    """Items per processor second, where one call of `work` handles `items` of them."""
    return items / seconds(work, repeats, at_least)


def rates(works: Sequence[Callable[[], object]], rounds: int = 7, at_least: float = 0.04) -> list[float]:
    """Calls per processor second of each work. They take turns, so that a busy spell slows them all alike."""
    for work in works:
        seconds(work, 1, _WARM_UP)
    turns = [[rate(work, 1, 1, at_least) for work in works] for _ in range(rounds)]
    return [max(column) for column in zip(*turns, strict=True)]


def race(label: str, ours: Callable[[], object], peers: Mapping[str, Callable[[], object]], items: int = 1) -> None:
    """Print our rate beside that of the fastest peer. One call of each handles `items` cases."""
    mine, *theirs = rates([ours, *peers.values()])
    fastest, peer = max(zip(theirs, peers, strict=True))
    row(label, mine * items, fastest * items, peer)


def usage(command: Sequence[str | Path], typed: str = "", cwd: Path | None = None) -> Usage:
    """Run a command to its end (POSIX only). The peak memory is never below this process's own at the call."""
    with tempfile.TemporaryFile() as keys, tempfile.TemporaryFile() as screen:
        keys.write(typed.encode())
        keys.seek(0)
        child = subprocess.Popen(command, stdin=keys, stdout=screen, stderr=screen, cwd=cwd)
        _, status, used = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        screen.seek(0)
        output = screen.read().decode(errors="replace")
    per_megabyte = 1024**2 if sys.platform == "darwin" else 1024
    return Usage(used.ru_utime + used.ru_stime, used.ru_maxrss / per_megabyte, child.returncode, output)


def row(label: str, ours: float, theirs: float, peer: str, unit: str = "/s") -> None:
    """Print our figure, the peer's, and ours divided by theirs: high is good for rates, low for times."""
    print(
        f"{label:<48}{_figure(ours):>12} {unit:<4}{peer:>18}{_figure(theirs):>12} {unit:<4}{ours / theirs:>9.2f}x",
        flush=True,
    )


def hardware() -> str:
    """One line that names the processor, the system and the Python."""
    processor = platform.processor() or platform.machine()
    details = Path("/proc/cpuinfo")
    if details.exists():
        models = [line for line in details.read_text().splitlines() if line.startswith("model name")]
        processor = models[0].partition(":")[2].strip() if models else processor
    return f"{processor}, {os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}"


def _figure(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"
