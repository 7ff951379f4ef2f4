"""The page's transcripts: threads, with their steps and elements as opaque JSON.

Browsers choose thread ids, so every call takes the owner as well. Another person's thread reads as absent,
and writing to it is refused.
"""

import time
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, select, tuple_, update

from verus_agent.errors import NotFoundError
from verus_agent.store.database import Database
from verus_agent.store.tables import conversations, elements, steps, threads

Body = dict[str, Any]


class Thread(NamedTuple):
    id: str
    owner: str
    name: str | None
    """None until the person has said something; such a thread is not listed."""
    conversation_id: str | None
    details: Body
    updated_at: float


class History:
    def __init__(self, database: Database) -> None:
        self._database = database

    def owner_of(self, thread_id: str) -> str | None:
        return self._database.lookup(select(threads.c.owner).where(threads.c.id == thread_id))

    def thread(self, owner: str, thread_id: str) -> Thread | None:
        with self._database.reading() as connection:
            row = connection.execute(select(threads).where(_own(owner, thread_id))).first()
        return Thread(*row) if row else None

    def threads(self, owner: str, limit: int, *, after: str | None = None, search: str = "") -> list[Thread]:
        """The most recently used first, starting below the thread `after`; `search` looks in their names."""
        query = select(threads).where(threads.c.owner == owner, threads.c.name.is_not(None))
        if search:
            query = query.where(threads.c.name.icontains(search, autoescape=True))
        if after and (last := self.thread(owner, after)):
            query = query.where(tuple_(threads.c.updated_at, threads.c.id) < (last.updated_at, last.id))
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(threads.c.updated_at.desc(), threads.c.id.desc()).limit(limit))
            return [Thread(*row) for row in rows]

    def update(self, owner: str, thread_id: str, *, name: str | None = None, details: Body | None = None) -> None:
        """Change a thread that exists."""
        changes = {key: value for key, value in (("name", name), ("details", details)) if value is not None}
        if changes:
            with self._database.writing() as connection:
                connection.execute(update(threads).where(_own(owner, thread_id)).values(changes))

    def open(self, owner: str, thread_id: str) -> None:
        """Make the thread if it is new."""
        with self._database.writing() as connection:
            self._touch(connection, owner, thread_id)

    def tie(self, owner: str, thread_id: str, conversation_id: str) -> None:
        """Make this the thread's conversation. One that it replaces is deleted, as nothing leads to it any more."""
        with self._database.writing() as connection:
            self._touch(connection, owner, thread_id)
            connection.execute(
                delete(conversations).where(_tied(owner, thread_id), conversations.c.id != conversation_id)
            )
            connection.execute(update(threads).where(_own(owner, thread_id)).values(conversation_id=conversation_id))

    def tie_first(self, owner: str, thread_id: str, conversation_id: str) -> str:
        """The thread's conversation: this one if it had none. Otherwise this one is deleted."""
        with self._database.writing() as connection:
            self._touch(connection, owner, thread_id)
            first = func.coalesce(threads.c.conversation_id, conversation_id)
            connection.execute(update(threads).where(_own(owner, thread_id)).values(conversation_id=first))
            tied: str = connection.execute(select(first).where(_own(owner, thread_id))).scalar_one()
            if tied != conversation_id:
                connection.execute(
                    delete(conversations).where(conversations.c.owner == owner, conversations.c.id == conversation_id)
                )
            return tied

    def delete(self, owner: str, thread_id: str) -> None:
        """Delete a thread with its steps, files and conversation."""
        with self._database.writing() as connection:
            connection.execute(delete(conversations).where(_tied(owner, thread_id)))
            connection.execute(delete(threads).where(_own(owner, thread_id)))

    def delete_unused(self, seconds: float) -> None:
        """Delete the threads, this old or older, in which nobody ever said anything."""
        unused = threads.c.name.is_(None) & (threads.c.updated_at <= time.time() - seconds)
        tied = select(threads.c.owner, threads.c.conversation_id).where(unused)
        with self._database.writing() as connection:
            connection.execute(delete(conversations).where(tuple_(conversations.c.owner, conversations.c.id).in_(tied)))
            connection.execute(delete(threads).where(unused))

    def put_step(self, owner: str, thread_id: str, body: Body) -> None:
        self._put(steps, owner, thread_id, body)

    def put_element(self, owner: str, thread_id: str, body: Body, data: bytes | None) -> None:
        self._put(elements, owner, thread_id, body, data=data)

    def steps(self, owner: str, thread_id: str) -> list[Body]:
        return self._bodies(steps, owner, thread_id)

    def elements(self, owner: str, thread_id: str) -> list[Body]:
        return self._bodies(elements, owner, thread_id)

    def element(self, owner: str, thread_id: str, element_id: str) -> tuple[Body, bytes | None] | None:
        query = select(elements).where(_within(elements, owner, thread_id), elements.c.id == element_id)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return (row.body, row.data) if row else None

    def delete_step(self, owner: str, thread_id: str, step_id: str) -> None:
        self._delete(steps, owner, thread_id, step_id)

    def delete_element(self, owner: str, thread_id: str, element_id: str) -> None:
        self._delete(elements, owner, thread_id, element_id)

    def _touch(self, connection: Connection, owner: str, thread_id: str) -> None:
        now = time.time()
        if connection.execute(update(threads).where(_own(owner, thread_id)).values(updated_at=now)).rowcount:
            return
        new = self._database.insert(threads).values(id=thread_id, owner=owner, details={}, updated_at=now)
        connection.execute(new.on_conflict_do_nothing())
        if connection.scalar(select(threads.c.id).where(_own(owner, thread_id))) is None:
            raise NotFoundError("There is no such conversation.")

    def _put(self, table: Table, owner: str, thread_id: str, body: Body, **more: Any) -> None:
        row = {"thread_id": thread_id, "id": body["id"], "body": body, "created_at": time.time(), **more}
        with self._database.writing() as connection:
            self._touch(connection, owner, thread_id)
            connection.execute(self._database.put(table, **row))

    def _bodies(self, table: Table, owner: str, thread_id: str) -> list[Body]:
        query = select(table.c.body).where(_within(table, owner, thread_id)).order_by(table.c.created_at)
        with self._database.reading() as connection:
            return list(connection.scalars(query))

    def _delete(self, table: Table, owner: str, thread_id: str, row_id: str) -> None:
        with self._database.writing() as connection:
            connection.execute(delete(table).where(_within(table, owner, thread_id), table.c.id == row_id))


def _own(owner: str, thread_id: str) -> ColumnElement[bool]:
    return (threads.c.id == thread_id) & (threads.c.owner == owner)


def _within(table: Table, owner: str, thread_id: str) -> ColumnElement[bool]:
    return table.c.thread_id.in_(select(threads.c.id).where(_own(owner, thread_id)))


def _tied(owner: str, thread_id: str) -> ColumnElement[bool]:
    tied = select(threads.c.conversation_id).where(_own(owner, thread_id))
    return (conversations.c.owner == owner) & conversations.c.id.in_(tied)
