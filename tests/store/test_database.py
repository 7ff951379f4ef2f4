import os
import socket
import subprocess
import sys
import time

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import text

from verus_agent.errors import SetupError
from verus_agent.settings import Settings
from verus_agent.store import Store, database, tables

OPEN = """
import sys
from verus_agent.logic import KnowledgeBase
from verus_agent.settings import Settings
from verus_agent.store import Store
"""


def python(code):
    return subprocess.Popen(
        [sys.executable, "-c", OPEN + code], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


def test_the_migrations_make_exactly_the_tables(store):
    assert ScriptDirectory(str(database._MIGRATIONS)).get_current_head() == tables.REVISION
    with store._database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_processes_that_start_together_migrate_once(settings):
    code = """
import alembic.command
print(flush=True); input()
print(Store(Settings()).save_kb("a", KnowledgeBase(name="k", code="")).version)
"""
    children = [python(code) for _ in range(3)]
    for child in children:
        child.stdout.readline()
    for child in children:
        child.stdin.write("\n")
        child.stdin.flush()
    assert sorted(child.communicate()[0].strip() for child in children) == ["1", "2", "3"]


def test_a_kill_during_migration_leaves_nothing_half_made(settings):
    child = python("""
import os, alembic.op
alembic.op.create_index = lambda *_: os.kill(os.getpid(), 9)
Store(Settings())
""")
    assert child.wait() == -9
    with Store(settings) as store:
        assert store.list_kbs("a") == []


def test_a_build_killed_at_any_point_leaves_the_store_whole(store):
    """The child forks one build for each statement that a build runs, and kills it just after that statement."""
    child = python("""
import itertools, os
from sqlalchemy import Engine, event

def build(last):
    store, statements = Store(Settings()), itertools.count()
    event.listen(Engine, "after_cursor_execute", lambda *_: next(statements) == last and os.kill(os.getpid(), 9))
    with store.building("a"):
        store.call_cache("a").put("key", "reply")
        store.save_kb("a", KnowledgeBase(name="k", code="x" * 100_000))
    os._exit(0)

import psutil
Store(Settings()).close()
for last in range(100):
    pid = os.fork() or build(last)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    print(status, flush=True)
    if status != -9:
        break
""")
    *killed, finished = child.communicate()[0].split()
    assert len(killed) >= 8
    assert finished == "0"
    assert_whole(store)


def test_a_kill_in_the_middle_of_writing_leaves_the_store_whole(store):
    child = python("""
store = Store(Settings())
with store.building("a"):
    while True:
        print(store.save_kb("a", KnowledgeBase(name="k", code="x" * 100_000)).version, flush=True)
""")
    child.stdout.readline()
    time.sleep(0.1)
    child.kill()
    reported = child.communicate()[0].split()
    assert assert_whole(store) >= len(reported)


def assert_whole(store):
    with store.building("a"):
        [entry] = store.list_kbs("a")
    assert {len(store.load_kb("a", "k", n + 1).code) for n in range(entry.ref.version)} == {100_000}
    return entry.ref.version


def test_a_store_from_a_newer_release_is_refused(store, settings):
    with store._database.writing() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(SetupError, match="newer release"):
        Store(settings)


def test_an_up_to_date_store_opens_without_alembic():
    Store(Settings()).close()
    assert python("Store(Settings()); print('alembic' in sys.modules)").communicate()[0].strip() == "False"


@pytest.mark.skipif(os.name != "posix", reason="file modes are POSIX")
def test_only_the_user_can_read_the_files(home):
    with Store(Settings()) as store:
        store.accounts.signing_secret()
        modes = {path.name: path.stat().st_mode & 0o077 for path in (home, *home.iterdir())}
    assert modes == dict.fromkeys(["home", "verus.db", "verus.db-wal", "verus.db-shm"], 0)


def test_an_odd_folder_name_is_taken_as_it_is(tmp_path):
    folder = tmp_path / "a b?c#d%20é"
    Store(Settings(home=folder)).close()
    assert (folder / "verus.db").stat().st_size > 0


def test_a_damaged_file_is_named_and_left_alone(home):
    home.mkdir()
    (home / "verus.db").write_text("not a database, " * 100)
    with pytest.raises(SetupError, match=r"verus\.db.*not a database"):
        Store(Settings())
    assert (home / "verus.db").read_text().startswith("not a database")


@pytest.mark.parametrize(
    "url",
    [
        "postgres://u:hunter2@127.0.0.1:{port}/d",
        "postgresql://127.0.0.1:{port}/d?password=hunter2",
        "postgresql://u:x@hunter2@127.0.0.1:{port}/d",
        "mysql://u:hunter2@127.0.0.1:{port}/d",
        "hunter2",
    ],
)
def test_a_bad_url_is_a_setup_error_without_the_password(url):
    with socket.socket() as nobody_listens, pytest.raises(SetupError) as refusal:
        nobody_listens.bind(("127.0.0.1", 0))
        Store(Settings(database_url=url.format(port=nobody_listens.getsockname()[1])))
    assert "hunter2" not in str(refusal.value)
