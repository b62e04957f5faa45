"""Processes that do the work whose cost depends on the case. One that overruns the time limit is ended.

A thread could not be stopped, and an exception thrown into the engine could leave a plan half made.
"""

import asyncio
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from .messages import Reply, refusal
from .rulebases import Served

MOST_WORKERS = 4
_LONGEST_WAIT = 60
_MOST_WAITING = 1_000
_ENDED = OSError, EOFError, ValueError, pickle.UnpicklingError
_STOPPED = refusal(503, "stopped", "the process that had this request was stopped; try again")
_BUSY = refusal(503, "busy", "the server has too much to do; try again shortly")


class _Worker:
    """This end of the pipes to one process, which runs `worker.py`."""

    def __init__(self, time_limit: float) -> None:
        command = [sys.executable, "-P", "-m", f"{__package__}.worker", str(time_limit)]
        pipe = subprocess.PIPE
        self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, start_new_session=True)
        self._digests: dict[str, str] = {}

    def exchange(self, *message: object) -> Any:
        assert self._process.stdin and self._process.stdout
        pickle.dump(message, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def load(self, served: Served) -> None:
        if self._digests.get(served.name) != (digest := served.digest):
            self.exchange("load", served.name, served.book)
            self._digests[served.name] = digest

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def end(self) -> None:
        with suppress(OSError), self._process:
            self._process.kill()


class Workers:
    """They are started as needed, with one to spare, so that a heavy case leaves another ready."""

    def __init__(self, rulebases: Collection[Served], time_limit: float) -> None:
        self._rulebases, self._time_limit = rulebases, time_limit
        self._threads = ThreadPoolExecutor(MOST_WORKERS)
        self._idle: queue.LifoQueue[_Worker | None] = queue.LifoQueue()
        self._all: set[_Worker] = set()
        self._lock = threading.Lock()
        self._waiting, self._is_starting, self._is_closed = 0, False, False

    def open(self) -> None:
        self._idle, self._is_closed = queue.LifoQueue(), False
        self._keep_one_spare()

    def close(self) -> None:
        with self._lock:
            workers, self._all, self._is_closed = self._all, set(), True
        for worker in workers:
            worker.end()
        for _ in range(MOST_WORKERS):
            self._idle.put(None)  # wakes a thread that waits for a worker

    async def perform(self, action: str, served: Served, body: bytes) -> Reply:
        if self._waiting >= _MOST_WAITING:
            return _BUSY
        self._waiting += 1
        try:
            deadline, loop = time.monotonic() + _LONGEST_WAIT, asyncio.get_running_loop()
            return await loop.run_in_executor(self._threads, self._perform, action, served, body, deadline)
        except asyncio.CancelledError:  # the server is stopping, and its time of grace is over
            return _STOPPED
        finally:
            self._waiting -= 1

    def _keep_one_spare(self) -> None:
        with self._lock:
            if self._is_closed or self._is_starting or len(self._all) >= MOST_WORKERS or not self._idle.empty():
                return
            self._all.add(worker := _Worker(self._time_limit))
            self._is_starting = True
        threading.Thread(target=self._prepare, args=(worker,), daemon=True).start()

    def _prepare(self, worker: _Worker) -> None:
        try:
            # Loading one takes a process through its imports. Small ones are loaded as they are needed.
            for served in [x for x in self._rulebases if not x.quick_actions] or [*self._rulebases][:1]:
                worker.load(served)
        except _ENDED:
            self._discard(worker)
        else:
            self._idle.put(worker)
        finally:
            self._is_starting = False

    def _discard(self, worker: _Worker) -> None:
        worker.end()
        with self._lock:
            self._all.discard(worker)

    def _take(self, deadline: float) -> _Worker | None:
        while not self._is_closed and time.monotonic() < deadline:
            self._keep_one_spare()
            with suppress(queue.Empty):
                worker = self._idle.get(timeout=1)
                if worker is None or worker.is_alive:
                    self._keep_one_spare()
                    return worker
                self._discard(worker)
        return None

    def _perform(self, action: str, served: Served, body: bytes, deadline: float) -> Reply:
        if (worker := self._take(deadline)) is None:
            return _BUSY
        start = time.monotonic()
        try:
            worker.load(served)
            reply: Reply = worker.exchange(action, served.name, body)
        except _ENDED:
            self._discard(worker)
            self._keep_one_spare()
            if time.monotonic() - start < self._time_limit:
                return _STOPPED
            return refusal(422, "time-limit", f"this case took longer than the limit of {self._time_limit:g} s")
        self._idle.put(worker)
        return reply
