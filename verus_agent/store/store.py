"""The Store: knowledge bases and their versions, conversations, waiting uploads and the cache of model calls."""

import time
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Self

from sqlalchemy import ColumnElement, Connection, Table, delete, exists, insert, select, update

from verus_agent.errors import InputError, NotFoundError
from verus_agent.logic import Conversation, Example, KBEntry, KBRef, KnowledgeBase, Upload
from verus_agent.settings import Settings
from verus_agent.store import limits
from verus_agent.store.accounts import Accounts
from verus_agent.store.database import Database
from verus_agent.store.history import History
from verus_agent.store.names import check_kb_name, digest
from verus_agent.store.tables import calls, conversations, kbs, tests, threads, uploads, versions

MAX_VERSION = 2**31 - 1
MAX_WAITING_UPLOADS = 20
UNUSED_THREAD_SECONDS = 7 * 24 * 3600

_OWNED = (versions, tests, uploads, calls, conversations, threads)
_NEWEST = kbs.join(
    versions, (versions.c.owner == kbs.c.owner) & (versions.c.name == kbs.c.name) & (versions.c.version == kbs.c.newest)
)


class StoredCalls:
    """One person's cache of model calls."""

    def __init__(self, database: Database, owner: str) -> None:
        self._database = database
        self._owner = owner

    def get(self, key: str) -> str | None:
        return self._database.lookup(
            select(calls.c.reply).where(calls.c.owner == self._owner, calls.c.digest == digest(key))
        )

    def put(self, key: str, text: str) -> None:
        with self._database.writing() as connection:
            connection.execute(self._database.put(calls, owner=self._owner, digest=digest(key), reply=text))


class Store:
    """Migrates on open. Safe to share between threads, processes and replicas; each change is one transaction."""

    def __init__(self, settings: Settings) -> None:
        self._database = Database(settings)
        self._turns_per_minute = settings.turns_per_minute
        self.accounts = Accounts(self._database)
        self.history = History(self._database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def describe(self) -> str:
        """Where the data is, without any password."""
        return self._database.describe()

    def save_kb(self, owner: str, kb: KnowledgeBase) -> KnowledgeBase:
        """Store the next version of `kb.name`. Numbers go on after a deletion, so a KBRef never changes its meaning."""
        check_kb_name(kb.name)
        first = self._database.insert(kbs).values(owner=owner, name=kb.name, newest=1, shared=False)
        number = first.on_conflict_do_update(index_elements=["owner", "name"], set_={"newest": kbs.c.newest + 1})
        with self._database.writing() as connection:
            connection.execute(number)
            version = connection.scalar(select(kbs.c.newest).where(_named(kbs, owner, kb.name)))
            saved = kb.model_copy(update={"owner": owner, "version": version})
            row = {"title": kb.notes.title, "body": saved.model_dump(), "created_at": time.time()}
            connection.execute(insert(versions).values(owner=owner, name=kb.name, version=version, **row))
        return saved

    def load_kb(self, reader: str, name: str, version: int | None = None, owner: str | None = None) -> KnowledgeBase:
        """The reader's own KB, or one that `owner` shares; the newest version unless one is given."""
        owner = owner or reader
        wanted = kbs.c.newest if version is None else max(0, min(version, MAX_VERSION))
        query = select(versions.c.body).select_from(kbs.join(versions))
        query = query.where(_named(kbs, owner, name), _readable(reader), versions.c.version == wanted)
        with self._database.reading() as connection:
            body = connection.scalar(query)
        if body is None:
            raise _no_kb(("" if owner == reader else f"{owner}/") + name + ("" if version is None else f"@{version}"))
        return KnowledgeBase.model_validate(body)

    def list_kbs(self, reader: str) -> list[KBEntry]:
        """The reader's own KBs, then those that others share."""
        with self._database.reading() as connection:
            rows = connection.execute(select(kbs, versions.c.title).select_from(_NEWEST).where(_readable(reader))).all()
        return [
            KBEntry(ref=KBRef(name=row.name, version=row.newest, owner=row.owner), title=row.title, shared=row.shared)
            for row in sorted(rows, key=lambda row: (row.owner != reader, row.owner, row.name))
        ]

    def delete_kb(self, owner: str, name: str) -> None:
        """Delete every version, with its saved tests and waiting upload."""
        with self._database.writing() as connection:
            _set_shared(connection, owner, name, False)
            for table in (versions, tests, uploads):
                connection.execute(delete(table).where(_named(table, owner, name)))

    def share_kb(self, owner: str, name: str, shared: bool) -> None:
        """Let everyone read every version, or only the owner."""
        with self._database.writing() as connection:
            _set_shared(connection, owner, name, shared)

    def add_test(self, owner: str, name: str, example: Example) -> None:
        check_kb_name(name)
        if example not in self.tests(owner, name):
            with self._database.writing() as connection:
                connection.execute(insert(tests).values(owner=owner, name=name, body=example.model_dump()))

    def tests(self, owner: str, name: str) -> list[Example]:
        with self._database.reading() as connection:
            bodies = connection.scalars(select(tests.c.body).where(_named(tests, owner, name)).order_by(tests.c.id))
            return [Example.model_validate(body) for body in bodies]

    def save_conversation(self, conversation: Conversation) -> None:
        row = {"owner": conversation.owner, "id": conversation.id, "body": conversation.model_dump()}
        with self._database.writing() as connection:
            connection.execute(self._database.put(conversations, **row, updated_at=time.time()))

    def load_conversation(self, owner: str, conversation_id: str) -> Conversation:
        with self._database.reading() as connection:
            body = connection.scalar(select(conversations.c.body).where(_conversation(owner, conversation_id)))
        if body is None:
            raise NotFoundError("There is no such conversation.")
        return Conversation.model_validate(body)

    def delete_conversation(self, owner: str, conversation_id: str) -> None:
        """Delete it, if it was ever saved, with its transcript and files."""
        with self._database.writing() as connection:
            connection.execute(delete(conversations).where(_conversation(owner, conversation_id)))
            connection.execute(
                delete(threads).where(threads.c.owner == owner, threads.c.conversation_id == conversation_id)
            )

    def call_cache(self, owner: str) -> StoredCalls:
        return StoredCalls(self._database, owner)

    def keep_upload(self, owner: str, name: str, files: Sequence[Upload]) -> None:
        """Keep documents until a model can build them, in place of any that wait under this name."""
        check_kb_name(name)
        with self._database.writing() as connection:
            connection.execute(delete(uploads).where(_named(uploads, owner, name)))
            waiting = connection.scalars(select(uploads.c.name).where(uploads.c.owner == owner).distinct()).all()
            if len(waiting) >= MAX_WAITING_UPLOADS:
                raise InputError(f"{MAX_WAITING_UPLOADS} uploads already wait for a model. Build or delete one first.")
            for position, file in enumerate(files):
                row = {"position": position, "file_name": file.name, "data": file.data}
                connection.execute(self._database.put(uploads, owner=owner, name=name, **row))

    def waiting_uploads(self, owner: str) -> dict[str, list[Upload]]:
        query = select(uploads).where(uploads.c.owner == owner).order_by(uploads.c.name, uploads.c.position)
        waiting: dict[str, list[Upload]] = {}
        with self._database.reading() as connection:
            for row in connection.execute(query):
                waiting.setdefault(row.name, []).append(Upload(row.file_name, row.data))
        return waiting

    def drop_upload(self, owner: str, name: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(uploads).where(_named(uploads, owner, name)))

    def building(self, owner: str) -> AbstractContextManager[None]:
        """Hold this person's one build; InputError while another runs."""
        return limits.build_lock(self._database, owner)

    def count_turn(self, owner: str) -> None:
        """InputError when this person is past the rate."""
        if wait := limits.count(self._database, f"turn {owner}", self._turns_per_minute, 60):
            raise InputError(
                f"That is more than {self._turns_per_minute} turns in a minute. Try again in {wait} seconds."
            )

    def sweep(self) -> None:
        """Delete what nobody can need: spent counts, and threads that were opened long ago and never used."""
        limits.forget_expired(self._database)
        self.history.delete_unused(UNUSED_THREAD_SECONDS)

    def owns_anything(self, owner: str) -> bool:
        with self._database.reading() as connection:
            return any(connection.scalar(select(exists().where(table.c.owner == owner))) for table in _OWNED)

    def erase(self, owner: str) -> None:
        """Delete everything that this person owns."""
        with self._database.writing() as connection:
            connection.execute(update(kbs).where(kbs.c.owner == owner).values(shared=False))
            for table in _OWNED:
                connection.execute(delete(table).where(table.c.owner == owner))


def _named(table: Table, owner: str, name: str) -> ColumnElement[bool]:
    return (table.c.owner == owner) & (table.c.name == name)


def _readable(reader: str) -> ColumnElement[bool]:
    return (kbs.c.owner == reader) | kbs.c.shared


def _conversation(owner: str, conversation_id: str) -> ColumnElement[bool]:
    return (conversations.c.owner == owner) & (conversations.c.id == conversation_id)


def _set_shared(connection: Connection, owner: str, name: str, shared: bool) -> None:
    """This also locks the KB's row against a version being added meanwhile."""
    stored = exists().where(_named(versions, owner, name))
    if not connection.execute(update(kbs).where(_named(kbs, owner, name), stored).values(shared=shared)).rowcount:
        raise _no_kb(name)


def _no_kb(name: str) -> NotFoundError:
    return NotFoundError(f"There is no knowledge base named {name!r}.")
