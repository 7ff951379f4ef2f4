"""A Job: the handle by which a caller watches and stops one turn or build, from any thread."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Literal
from uuid import uuid4

from verus_agent.errors import StoppedError
from verus_agent.logic.report import Usage


@dataclass
class Progress:
    """One visible step. It is reported twice under one id: when it starts, and when it is done."""

    name: str
    kind: Literal["tool", "llm", "run"] = "run"
    input: str = ""
    output: str = ""
    done: bool = False
    failed: bool = False
    id: str = field(default_factory=lambda: str(uuid4()))


class Job:
    def __init__(self, on_progress: Callable[[Progress], None] | None = None) -> None:
        self.usage = Usage()
        self._on_progress = on_progress or (lambda _: None)
        self._stop = threading.Event()
        self._lock = threading.Lock()

    def stop(self) -> None:
        self._stop.set()

    @property
    def stopped(self) -> bool:
        return self._stop.is_set()

    def check(self, wait: float = 0) -> None:
        """Raise StoppedError if the job is stopped now, or within `wait` seconds."""
        if self._stop.wait(wait):
            raise StoppedError("Stopped.")

    def spend(self, usage: Usage) -> None:
        with self._lock:
            self.usage += usage

    @contextmanager
    def step(self, name: str, kind: Literal["tool", "llm", "run"] = "run", input: str = "") -> Iterator[Progress]:
        """Report a step; the body sets its `output`."""
        self.check()
        progress = Progress(name, kind, input)
        self._on_progress(replace(progress))
        try:
            yield progress
        except Exception:
            progress.failed = True
            raise
        finally:
            self._on_progress(replace(progress, done=True))
