"""The running app, and Chromium pointed at it."""

import os
import shutil

import pytest

from tests.ui.chatting import MARK_START
from tests.ui.running import App, own_environment

WAIT_MS = 60_000


@pytest.fixture
def start_app(home, tmp_path):
    """Starts an app on the test's data folder and environment (`llm` included), plus these variables."""
    apps = []

    def start(**variables):
        apps.append(App(tmp_path / "work", {**os.environ, **variables}))
        return apps[-1].start()

    yield start
    for app in apps:
        app.kill()
        print(app.log)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    """One app without a model or sign-in for a whole module, since a start takes seconds."""
    folder = tmp_path_factory.mktemp("app")
    running = App(folder / "work", own_environment(folder / "home")).start()
    yield running
    running.kill()
    print(running.log)


@pytest.fixture(scope="module")
def browser():
    """For one module at a time: Playwright holds the thread's event loop while it runs."""
    path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if path is None:
        pytest.skip("Chromium is not on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=WAIT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def open_page(browser):
    """Opens an app in a browser profile of its own, and waits for the composer or the sign-in form."""
    contexts = []

    def open_(app, **options):
        contexts.append(browser.new_context(**options))
        contexts[-1].set_default_timeout(WAIT_MS)
        contexts[-1].add_init_script(MARK_START)
        page = contexts[-1].new_page()
        page.goto(app.url)
        page.wait_for_selector("#chat-input, #password")
        return page

    yield open_
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page, app):
    return open_page(app)
