"""Create the first tables."""

from alembic import op
from sqlalchemy import Boolean, Column, Double, ForeignKey, ForeignKeyConstraint, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def _key(name: str) -> Column[str]:
    return Column(name, Text, primary_key=True)


def _text(name: str) -> Column[str]:
    return Column(name, Text, nullable=False)


def _number(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False)


def _time(name: str) -> Column[float]:
    return Column(name, Double, nullable=False)


def _thread() -> Column[str]:
    return Column("thread_id", Text, ForeignKey("threads.id", ondelete="CASCADE"), primary_key=True)


def upgrade() -> None:
    op.create_table("kbs", _key("owner"), _key("name"), _number("newest"), Column("shared", Boolean, nullable=False))
    op.create_table(
        "kb_versions",
        _key("owner"),
        _key("name"),
        Column("version", Integer, primary_key=True, autoincrement=False),
        _text("title"),
        _text("body"),
        _time("created_at"),
        ForeignKeyConstraint(["owner", "name"], ["kbs.owner", "kbs.name"]),
    )
    op.create_table("kb_tests", Column("id", Integer, primary_key=True), _text("owner"), _text("name"), _text("body"))
    op.create_index("kb_tests_by_kb", "kb_tests", ["owner", "name"])
    op.create_table(
        "uploads",
        _key("owner"),
        _key("name"),
        Column("position", Integer, primary_key=True, autoincrement=False),
        _text("file_name"),
        Column("data", LargeBinary, nullable=False),
    )
    op.create_table("model_calls", _key("owner"), _key("digest"), _text("reply"))
    op.create_table("conversations", _key("owner"), _key("id"), _text("body"), _time("updated_at"))
    op.create_table("builds", _key("owner"), _text("token"), _text("host"), _number("pid"), _time("expires_at"))
    op.create_table("counters", _key("digest"), _number("hits"), _time("expires_at"))
    op.create_table("accounts", _key("name"), _text("password_hash"), _text("stamp"))
    op.create_table("secrets", _key("name"), _text("value"))
    op.create_table(
        "threads",
        _key("id"),
        _text("owner"),
        Column("name", Text),
        Column("conversation_id", Text),
        _text("details"),
        _time("updated_at"),
    )
    op.create_index("threads_by_owner", "threads", ["owner", "updated_at"])
    op.create_table("steps", _thread(), _key("id"), _text("body"), _time("created_at"))
    op.create_table("elements", _thread(), _key("id"), _text("body"), Column("data", LargeBinary), _time("created_at"))
