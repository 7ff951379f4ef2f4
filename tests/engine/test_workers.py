"""The workers: bounded, replaceable, shared, and gone when their parent is."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import psutil
import pytest

from tests.engine.writing import Asker, code
from verus_agent.engine import Engine
from verus_agent.engine.cache import DiskCache
from verus_agent.engine.limits import MAX_WARM_KBS
from verus_agent.errors import EngineError, StoppedError
from verus_agent.logic import Job, Query

DOUBLE = ("x, y : () -> Int", "y() = 2 * x().")
CUBES = "x() * x() * x() + y() * y() * y() + z() * z() * z() = 33"
HARD = Query(task="satisfy", formula=CUBES)


@pytest.fixture
def alone():
    with Engine(workers=1, timeout=60) as engine:
        yield Asker(engine, "x, y, z : () -> Int")


def test_stop_ends_the_work(alone):
    (pid,) = alone.engine.pool.pids
    job = Job()
    threading.Timer(0.3, job.stop).start()
    with pytest.raises(StoppedError):
        alone.engine.solve(alone.kb, HARD, job)
    assert not psutil.pid_exists(pid)
    assert alone.value("x()", {"x()": 1}) == 1


def test_a_call_outlives_one_killed_worker_and_no_more(alone):
    killed = set()
    with ThreadPoolExecutor(1) as threads:
        answer = threads.submit(alone.engine.solve, alone.kb, HARD)
        while not wait([answer], timeout=0.3).done:
            for pid in set(alone.engine.pool.pids) - killed:
                psutil.Process(pid).kill()
                killed.add(pid)
    assert (answer.result().status, len(killed)) == ("timeout", 2)
    assert alone.value("x()", {"x()": 1}) == 1


def test_a_worker_has_a_memory_limit():
    with Engine(memory_mb=10) as engine, pytest.raises(EngineError, match="10 MB"):
        engine.load(code(*DOUBLE))


def test_conversations_share_workers_and_nothing_else():
    with Engine(workers=2) as engine, ThreadPoolExecutor(6) as threads:
        ask = Asker(engine, *DOUBLE)
        assert list(threads.map(lambda x: ask.value("y()", {"x()": x}), range(40))) == list(range(0, 80, 2))
        assert ask.value("y()") is None
        assert len(engine.pool.pids) <= 2


def test_an_answer_does_not_depend_on_earlier_calls(alone):
    ask = Asker(alone.engine, "x, y : () -> Int  p : () -> Bool", "x() >= 0. y() = x() + (if p() then 7 else 0).")
    queries = [Query(task=task, formula="y() > 9") for task in ("explain", "satisfy", "expand", "relevance")]
    first = [ask.engine.solve(ask.kb, query) for query in queries]
    for x in (-1, 500, 3):
        ask("explain", {"x()": x, "p()": True}, formula="y() > 9")
    assert [ask.engine.solve(ask.kb, query) for query in queries] == first


def test_a_knowledge_base_that_was_dropped_comes_back(engine):
    first = Asker(engine, *DOUBLE)
    for number in range(MAX_WARM_KBS + 1):
        engine.load(code("x : () -> Int", f"x() = {number}."))
    assert first.value("y()", {"x()": 4}) == 8


def test_the_disk_cache_is_used_and_survives_damage(tmp_path):
    parts = ("type P := {A, B} x : () -> Real ok : P -> Bool", "{ !p in P: ok(p) <- x() / 3 > 0.1. }")

    def reopen():
        with Engine(cache_dir=tmp_path / "cache") as engine:
            ask = Asker(engine, *parts)
            assert ask.value("ok(A)", {"x()": 1}) is True
        (entry,) = (tmp_path / "cache").iterdir()
        return ask.kb, entry, entry.stat().st_ino

    kb, entry, written = reopen()
    assert reopen() == (kb, entry, written)
    entry.write_bytes(entry.read_bytes().replace(b'"<"', b'"="'))
    assert reopen()[0] == kb
    key = entry.name.partition("-")[0]
    small = DiskCache(tmp_path / "small", max_bytes=int(1.5 * entry.stat().st_size))
    for name in ("one", "two", "three"):
        small.put(name, DiskCache(entry.parent).get(key))
    assert len(list(small.folder.iterdir())) == 1


SCRIPT = f"""
import sys
from verus_agent.engine import Engine
from verus_agent.logic import Query
engine = Engine(timeout=60)
kb = engine.load({code("x, y, z : () -> Int")!r})
assert not {{"z3", "idp_engine"}} & set(sys.modules)
print(*engine.pool.pids, flush=True)
engine.solve(kb, Query(task="satisfy", formula={CUBES!r}))
"""


def test_a_script_needs_no_main_guard_and_its_workers_die_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(SCRIPT)
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([worker], timeout=5)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in alive)
    assert not list(Path.cwd().iterdir())
