"""Opens the database, migrates it, and hands out transactions. The two dialects differ only here."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sqlalchemy import URL, Connection, Engine, Executable, Table, create_engine, event, exc, inspect, make_url, text

from verus_agent.errors import SetupError
from verus_agent.settings import Settings
from verus_agent.store.tables import REVISION

if TYPE_CHECKING:
    from sqlalchemy.dialects.postgresql import Insert

FILE_NAME = "verus.db"
BUSY_SECONDS = 30
CONNECT_SECONDS = 10
MIGRATION_LOCK = 0x7665727573
"""The number of PostgreSQL's advisory lock; any number that all replicas agree on."""

_MIGRATIONS = Path(__file__).parent / "migrations"
# Alembic keeps its context in module globals.
_alembic_in_use = threading.Lock()


class Database:
    def __init__(self, settings: Settings) -> None:
        self._url = _url(settings)
        self._sqlite = self._url.get_backend_name() == "sqlite"
        self._engine = _open_sqlite(self._url) if self._sqlite else _open_postgres(self._url)
        # SQLite makes a second writer poll; a lock lets this process's threads queue instead.
        self._writer: AbstractContextManager[Any] = threading.Lock() if self._sqlite else nullcontext()
        try:
            self._migrate()
        except SetupError:
            self.close()
            raise

    def describe(self) -> str:
        if self._sqlite:
            return f"SQLite at {self._url.database}"
        # The query can hold a password too.
        place = self._url.set(drivername="postgresql", query={})
        return f"PostgreSQL at {place.render_as_string(hide_password=True)}"

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except (exc.DBAPIError, exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise SetupError(f"The store ({self.describe()}) cannot be used: {cause}") from error

    def lookup(self, query: Executable) -> str | None:
        """The first column of the first row, if there is one."""
        with self.reading() as connection:
            found: str | None = connection.scalar(query)
        return found

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction: all of it is stored, or none."""
        with self._writer, self.reading() as connection:
            if self._sqlite:
                # A transaction that began by reading could not wait for the write lock later.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def insert(self, table: Table) -> "Insert":
        """An INSERT that takes ON CONFLICT, which both dialects spell alike."""
        statement: Insert = import_module(f"sqlalchemy.dialects.{self._engine.dialect.name}").insert(table)
        return statement

    def put(self, table: Table, **row: Any) -> "Insert":
        """Insert a row, or replace the one with its key. The replaced row's `created_at` stays."""
        keys = [column.name for column in table.primary_key]
        statement = self.insert(table).values(row)
        changes = {name: statement.excluded[name] for name in row if name not in (*keys, "created_at")}
        return statement.on_conflict_do_update(index_elements=keys, set_=changes)

    def _migrate(self) -> None:
        with self.reading() as connection:
            if _revision(connection) == REVISION:
                return
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        with _alembic_in_use, self.writing() as connection:
            if not self._sqlite:
                connection.execute(text("SELECT pg_advisory_xact_lock(:lock)"), {"lock": MIGRATION_LOCK})
            known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
            if (found := _revision(connection)) not in (None, *known):
                raise SetupError(
                    f"The store ({self.describe()}) was written by a newer release of verus-agent "
                    f"(schema {found}; this release knows {REVISION}). Upgrade verus-agent to open it."
                )
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.home / FILE_NAME))
    try:
        url = make_url(settings.database_url.get_secret_value())
    except (exc.ArgumentError, ValueError):
        url = URL.create("unreadable")
    # An unescaped @ would leave the end of the password in the host's name, and so in error messages.
    if url.get_backend_name() in ("postgres", "postgresql") and "@" not in (url.host or ""):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database and url.database != ":memory:":
        return URL.create("sqlite", database=str(Path(url.database).absolute()))
    raise SetupError(
        "VERUS_DATABASE_URL must look like postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with special characters percent-encoded, or like sqlite:///FILE."
    )


def _open_postgres(url: URL) -> Engine:
    options = {} if "connect_timeout" in url.query else {"connect_timeout": CONNECT_SECONDS}
    return create_engine(url, connect_args=options, pool_pre_ping=True, pool_size=10, hide_parameters=True)


def _open_sqlite(url: URL) -> Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():
            # SQLite gives its journal files the mode of this one.
            path.touch(mode=0o600)
    except OSError as error:
        raise SetupError(f"The store cannot be made at {path}: {error.strerror}. Set VERUS_HOME.") from error
    options = {"timeout": BUSY_SECONDS, "isolation_level": None}
    engine = create_engine(url, connect_args=options, pool_size=10, hide_parameters=True)
    event.listen(engine, "connect", _prepare_sqlite)
    return engine


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # SQLite does not wait for a lock when it changes the journal mode.
    deadline = time.monotonic() + BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    connection.executescript("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON")
