"""The tables as they stand after the newest migration. A test holds the two together."""

import json
from typing import Any

from sqlalchemy import (
    Boolean,
    Column,
    Dialect,
    Double,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

REVISION = "0001"
"""The newest migration. Known here so that opening an up-to-date store need not import Alembic."""


class Plain(TypeDecorator[str]):
    """Text to match on. NUL, which PostgreSQL refuses, and broken Unicode are replaced."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="backslashreplace").decode().replace("\0", "\ufffd")


class Json(TypeDecorator[Any]):
    """Any JSON value, kept exactly: it is stored as ASCII, so no character can upset the database."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str:
        return json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.loads(value)


metadata = MetaData()

# A row outlives the deletion of its versions, so that a version number is never given out twice.
kbs = Table(
    "kbs",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("name", Plain, primary_key=True),
    Column("newest", Integer, nullable=False),
    Column("shared", Boolean, nullable=False),
)

versions = Table(
    "kb_versions",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("name", Plain, primary_key=True),
    Column("version", Integer, primary_key=True, autoincrement=False),
    Column("title", Plain, nullable=False),
    Column("body", Json, nullable=False),
    Column("created_at", Double, nullable=False),
    ForeignKeyConstraint(["owner", "name"], ["kbs.owner", "kbs.name"]),
)

tests = Table(
    "kb_tests",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("owner", Plain, nullable=False),
    Column("name", Plain, nullable=False),
    Column("body", Json, nullable=False),
    Index("kb_tests_by_kb", "owner", "name"),
)

uploads = Table(
    "uploads",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("name", Plain, primary_key=True),
    Column("position", Integer, primary_key=True, autoincrement=False),
    Column("file_name", Json, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

calls = Table(
    "model_calls",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("digest", Plain, primary_key=True),
    Column("reply", Json, nullable=False),
)

conversations = Table(
    "conversations",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("id", Plain, primary_key=True),
    Column("body", Json, nullable=False),
    Column("updated_at", Double, nullable=False),
)

builds = Table(
    "builds",
    metadata,
    Column("owner", Plain, primary_key=True),
    Column("token", Plain, nullable=False),
    Column("host", Plain, nullable=False),
    Column("pid", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)

counters = Table(
    "counters",
    metadata,
    Column("digest", Plain, primary_key=True),
    Column("hits", Integer, nullable=False),
    Column("expires_at", Double, nullable=False),
)

accounts = Table(
    "accounts",
    metadata,
    Column("name", Plain, primary_key=True),
    Column("password_hash", Plain, nullable=False),
    Column("stamp", Plain, nullable=False),
)

secrets = Table(
    "secrets",
    metadata,
    Column("name", Plain, primary_key=True),
    Column("value", Plain, nullable=False),
)

threads = Table(
    "threads",
    metadata,
    Column("id", Plain, primary_key=True),
    Column("owner", Plain, nullable=False),
    Column("name", Plain),
    Column("conversation_id", Plain),
    Column("details", Json, nullable=False),
    Column("updated_at", Double, nullable=False),
    Index("threads_by_owner", "owner", "updated_at"),
)

steps = Table(
    "steps",
    metadata,
    Column("thread_id", Plain, ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True),
    Column("id", Plain, primary_key=True),
    Column("body", Json, nullable=False),
    Column("created_at", Double, nullable=False),
)

elements = Table(
    "elements",
    metadata,
    Column("thread_id", Plain, ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True),
    Column("id", Plain, primary_key=True),
    Column("body", Json, nullable=False),
    Column("data", LargeBinary),
    Column("created_at", Double, nullable=False),
)
