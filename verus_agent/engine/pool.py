"""A pool of warm worker processes. Each call has a deadline and a memory limit, and can be stopped.

A worker is a plain `python -m` subprocess: that starts alike on every platform and never imports the caller's script.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import Any

from verus_agent.engine.limits import LOAD_SECONDS
from verus_agent.errors import EngineError
from verus_agent.logic import Job

POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


class WorkerDiedError(EngineError):
    """A worker crashed, or was killed by something other than its pool."""


class Worker:
    def __init__(self, memory_mb: int, cache_dir: Path | None) -> None:
        self.keys: set[str] = set()
        """The knowledge bases that it probably has compiled."""
        self._memory_mb = memory_mb
        self._dismissed = False
        search_path = [str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])]
        try:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "verus_agent.engine.worker", str(os.getpid()), str(cache_dir or "")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=tempfile.gettempdir(),
                # A fixed hash seed makes the order of sets, and so the choice among equal answers, repeatable.
                env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path), "PYTHONHASHSEED": "0"},
                # Ctrl-C is for the parent, which then ends its workers.
                start_new_session=True,
            )
        except OSError as error:
            raise EngineError(f"The solver could not be started: {error}.") from error
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._replies: SimpleQueue[bytes] = SimpleQueue()
        threading.Thread(target=self._relay, daemon=True, name="solver-pipe").start()

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def call(self, request: dict[str, Any], seconds: float, job: Job) -> dict[str, Any]:
        """Any failure ends the worker, since its state is then unknown."""
        try:
            self._requests.put(json.dumps(request).encode() + b"\n")
            reply: dict[str, Any] = json.loads(self._wait(seconds, job))
            if "failed" in reply:
                log.error("The solver failed:\n%s", reply["failed"])
                raise EngineError("The solver failed on this problem.")
        except BaseException:
            self.kill()
            raise
        return reply

    def kill(self) -> None:
        self._dismissed = True
        self.process.kill()
        self.process.wait()
        self._requests.put(b"")

    def _relay(self) -> None:
        """Pipes block, and cannot be polled on Windows, so a thread does the writing and reading."""
        stdin, stdout = self.process.stdin, self.process.stdout
        assert stdin and stdout
        with suppress(OSError), stdout, stdin:
            while request := self._requests.get():
                stdin.write(request)
                stdin.flush()
                self._replies.put(stdout.readline())
        self._replies.put(b"")

    def _wait(self, seconds: float, job: Job) -> bytes:
        deadline = monotonic() + seconds
        while True:
            with suppress(Empty):
                if (line := self._replies.get(timeout=POLL_SECONDS)).endswith(b"\n"):
                    return line
                raise (EngineError if self._dismissed else WorkerDiedError)("The solver stopped unexpectedly.")
            job.check()
            if monotonic() > deadline:
                raise EngineError("The solver ran out of time.")
            if self._megabytes() > self._memory_mb:
                raise EngineError(f"The solver needed more than its {self._memory_mb} MB of memory.")

    def _megabytes(self) -> float:
        import psutil

        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            # In a virtual environment on Windows, the process that we started is only a launcher.
            family = [process, *(process.children() if os.name == "nt" else ())]
            return float(sum(member.memory_info().rss for member in family) / 2**20)
        return 0


class Pool:
    def __init__(self, size: int, memory_mb: int, cache_dir: Path | None) -> None:
        self._size, self._memory_mb, self._cache_dir = size, memory_mb, cache_dir
        self._idle: list[Worker] = []
        self._busy: set[Worker] = set()
        self._changed = threading.Condition()

    @property
    def pids(self) -> list[int]:
        with self._changed:
            return [worker.process.pid for worker in (*self._idle, *self._busy) if worker.alive]

    @contextmanager
    def worker(self, key: str, job: Job) -> Iterator[Worker]:
        """Borrow a worker; one that has this knowledge base warm, if it is free."""
        worker = self._take(key, job)
        try:
            yield worker
        finally:
            with self._changed:
                self._busy.discard(worker)
                if worker.alive:
                    self._idle.append(worker)
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            workers, self._idle = [*self._idle, *self._busy], []
        for worker in workers:
            worker.kill()

    def _take(self, key: str, job: Job) -> Worker:
        deadline = monotonic() + LOAD_SECONDS
        with self._changed:
            job.check()
            while len(self._busy) >= self._size:
                self._changed.wait(POLL_SECONDS)
                job.check()
                if monotonic() > deadline:
                    raise EngineError("The solver is too busy. Try again in a moment.")
            for dead in [worker for worker in self._idle if not worker.alive]:
                self._idle.remove(dead)
                dead.kill()
            if self._idle:
                worker = max(reversed(self._idle), key=lambda worker: key in worker.keys)
                self._idle.remove(worker)
            else:
                worker = Worker(self._memory_mb, self._cache_dir)
            self._busy.add(worker)
            return worker
