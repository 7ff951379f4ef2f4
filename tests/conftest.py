"""Every test gets its own data folder and no provider; the solver's workers are shared."""

import os

import pytest

from tests.ferry import FERRY
from tests.scripted_llm import ScriptedLLM


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(("VERUS_", "OPENAI_")) and not name.startswith("VERUS_TEST_"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("VERUS_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VERUS_LLM", "none")
    # A developer's own .env must not be read.
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def engine():
    from verus_agent.engine import Engine

    with Engine() as shared:
        yield shared


@pytest.fixture
def llm(monkeypatch):
    """A scripted model behind the settings."""
    with ScriptedLLM() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """With VERUS_TEST_ALL set, a test that would skip fails instead."""
    report = yield
    if report.skipped and os.environ.get("VERUS_TEST_ALL"):
        report.outcome = "failed"
        report.longrepr = f"No test may skip here: {report.longrepr}"
    return report


@pytest.fixture
def ferry_file(tmp_path):
    file = tmp_path / "ferry.idp"
    file.write_text(FERRY, encoding="utf-8")
    return file


@pytest.fixture
def verus(engine, monkeypatch):
    """The product with a store of its own. Ask for `llm` first to give it a model."""
    from verus_agent import Verus

    monkeypatch.setattr("verus_agent.api.Engine", lambda **_: engine)
    product = Verus()
    yield product
    product.store.close()
