"""The worker process: one JSON request a line in, one JSON reply a line out.

A request names an operation, the keys of the knowledge bases that it works on, and its arguments. To add an operation,
write a function of those Compiled objects and arguments, and put it in OPERATIONS.
"""

import gc
import json
import os
import sys
import threading
import time
import traceback
from collections import OrderedDict
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

from verus_agent.engine.analysis import analyse
from verus_agent.engine.cache import DiskCache
from verus_agent.engine.compiled import Compiled
from verus_agent.engine.export import export
from verus_agent.engine.language.compiler import compile_code
from verus_agent.engine.language.tokens import SourceError
from verus_agent.engine.limits import MAX_WARM_CONSTRAINTS, MAX_WARM_KBS
from verus_agent.engine.review.audit import audit
from verus_agent.engine.review.diff import diff
from verus_agent.engine.solving.clock import Clock
from verus_agent.engine.solving.incremental import WARM
from verus_agent.engine.tasks.answer import answer
from verus_agent.engine.tasks.case import Case
from verus_agent.errors import InvalidKBError
from verus_agent.logic import Query

RECURSION_LIMIT = 15_000
"""The library sets this on import. It is set here too, so that answers do not depend on whether it was imported."""


def _solve(compiled: Compiled, query: dict[str, Any], timeout: float) -> Any:
    return answer(compiled, Query.model_validate(query), timeout).model_dump(exclude_defaults=True)


def _check(compiled: Compiled, query: dict[str, Any]) -> str | None:
    try:
        Case(compiled, Query.model_validate(query), Clock(0))
    except SourceError as error:
        return str(error)
    return None


OPERATIONS: dict[str, Callable[..., Any]] = {
    "outline": lambda compiled: compiled.program.outline(),
    "solve": _solve,
    "check": _check,
    "export": export,
    "audit": audit,
    "diff": diff,
}


class Shelf:
    """The compiled knowledge bases of this worker; the least recently used go first."""

    def __init__(self, cache: DiskCache | None) -> None:
        self._cache = cache
        self._warm: OrderedDict[str, Compiled] = OrderedDict()

    def handle(self, request: dict[str, Any]) -> dict[str, Any]:
        if request["operation"] == "open":
            return self._open(**request["arguments"])
        if missing := [key for key in request["keys"] if key not in self._warm]:
            return {"missing": missing}
        for key in request["keys"]:
            self._warm.move_to_end(key)
        WARM.take_back()
        compiled = [self._warm[key] for key in request["keys"]]
        return {"result": OPERATIONS[request["operation"]](*compiled, **request["arguments"])}

    def _open(self, key: str, code: str, elements: dict[str, list[str]], symbols: list[str]) -> dict[str, Any]:
        if key in self._warm:
            self._warm.move_to_end(key)
            return {"result": None}
        # Collecting garbage while the tree grows takes nearly half of the time.
        gc.disable()
        try:
            self._warm[key] = self._compiled(key, code, elements, symbols)
            self._warm[key].prepare()
        except InvalidKBError as error:
            return {"invalid": str(error), "findings": [finding.model_dump() for finding in error.findings]}
        finally:
            gc.enable()
        # The last two stay whatever their size: one operation may need both.
        while len(self._warm) > 2 and (
            len(self._warm) > MAX_WARM_KBS or sum(kb.size for kb in self._warm.values()) > MAX_WARM_CONSTRAINTS
        ):
            self._warm.popitem(last=False)
        return {"result": None}

    def _compiled(self, key: str, code: str, elements: dict[str, list[str]], symbols: list[str]) -> Compiled:
        if self._cache and (program := self._cache.get(key)):
            return Compiled(code, program)
        program, with_role = compile_code(code, elements, symbols)
        compiled = Compiled(code, program)
        analyse(compiled, with_role)
        if self._cache:
            self._cache.put(key, program)
        return compiled


def _end_with(parent: int) -> None:
    """An idle worker sees its pipe close when the parent ends; this is for one in the middle of a long check."""
    if os.name == "nt":
        import psutil

        psutil.Process(parent).wait()
    while os.name != "nt" and os.getppid() == parent:
        time.sleep(0.5)
    os._exit(0)


def serve(replies: BinaryIO, parent: int, cache_dir: str) -> None:
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
    shelf = Shelf(DiskCache(Path(cache_dir)) if cache_dir else None)
    for request in map(json.loads, sys.stdin.buffer):
        try:
            reply = json.dumps(shelf.handle(request))
        except Exception:  # The parent logs it and replaces this worker.
            reply = json.dumps({"failed": traceback.format_exc(limit=-12)})
        replies.write(reply.encode() + b"\n")
        replies.flush()
        gc.collect(1)


if __name__ == "__main__":
    sys.setrecursionlimit(RECURSION_LIMIT)
    # A full collection walks every warm formula, so `serve` collects only what each call leaves.
    gc.set_threshold(50_000)
    # Replies get a descriptor of their own, so that nothing that a library prints can end up among them.
    channel = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    serve(channel, int(sys.argv[1]), sys.argv[2])
