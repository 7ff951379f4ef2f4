"""Limits that hold across processes and replicas: rates, and one build at a time."""

import math
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from sqlalchemy import case, delete, select, update

from verus_agent.errors import InputError, SetupError
from verus_agent.store.database import Database
from verus_agent.store.names import digest
from verus_agent.store.tables import builds, counters

LEASE_SECONDS = 30.0
"""How long a build's lock outlives a holder that died on another machine."""


def count(database: Database, key: str, limit: int, seconds: float) -> int:
    """Count one event in a window that opens at its first. Gives 0 within the limit, else the seconds to wait."""
    now, key = time.time(), digest(key)
    over = counters.c.expires_at <= now
    hit = (
        database.insert(counters)
        .values(digest=key, hits=1, expires_at=now + seconds)
        .on_conflict_do_update(
            index_elements=["digest"],
            set_={
                "hits": case((over, 1), else_=counters.c.hits + 1),
                "expires_at": case((over, now + seconds), else_=counters.c.expires_at),
            },
        )
    )
    with database.writing() as connection:
        connection.execute(hit)
        row = connection.execute(select(counters).where(counters.c.digest == key)).one()
    return 0 if row.hits <= limit else math.ceil(row.expires_at - now)


def forget(database: Database, key: str) -> None:
    with database.writing() as connection:
        connection.execute(delete(counters).where(counters.c.digest == digest(key)))


def forget_expired(database: Database) -> None:
    with database.writing() as connection:
        connection.execute(delete(counters).where(counters.c.expires_at < time.time()))


@contextmanager
def build_lock(database: Database, owner: str) -> Iterator[None]:
    """A lease that its holder keeps renewing. It is free at once when its holder ran on this machine and is gone."""
    token = _take_lease(database, owner)
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE_SECONDS / 3):
            with suppress(SetupError), database.writing() as connection:
                renewal = update(builds).values(expires_at=time.time() + LEASE_SECONDS)
                connection.execute(renewal.where(builds.c.token == token))

    threading.Thread(target=renew, name="build-lease", daemon=True).start()
    try:
        yield
    finally:
        done.set()
        # A lease that cannot be given back runs out.
        with suppress(SetupError), database.writing() as connection:
            connection.execute(delete(builds).where(builds.c.token == token))


def _take_lease(database: Database, owner: str) -> str:
    token, host, now = uuid4().hex, socket.gethostname(), time.time()
    lease = {"owner": owner, "token": token, "host": host, "pid": os.getpid(), "expires_at": now + LEASE_SECONDS}
    holder = select(builds).where(builds.c.owner == owner)
    with database.writing() as connection:
        held = connection.execute(holder).first()
        if held and (held.expires_at < now or (held.host == host and not _alive(held.pid))):
            connection.execute(delete(builds).where(builds.c.token == held.token))
        connection.execute(database.insert(builds).values(lease).on_conflict_do_nothing())
        held = connection.execute(holder).first()
    if held is None or held.token != token:
        raise InputError("Another build of yours is still running. Wait for it to end, or stop it.")
    return token


def _alive(pid: int) -> bool:
    import psutil

    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.Error as error:
        return not isinstance(error, psutil.NoSuchProcess)
