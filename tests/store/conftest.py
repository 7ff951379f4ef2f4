"""Each test that asks for a store runs on SQLite and on PostgreSQL."""

import pytest

from tests.store.postgres import empty_database
from verus_agent.settings import Settings
from verus_agent.store import Store


@pytest.fixture(params=["sqlite", "postgres"])
def settings(request, monkeypatch):
    """The environment is set too, for child processes."""
    if request.param == "sqlite":
        yield Settings()
        return
    with empty_database() as url:
        monkeypatch.setenv("VERUS_DATABASE_URL", url)
        yield Settings()


@pytest.fixture
def store(settings):
    with Store(settings) as opened:
        yield opened
