"""The local model's download, from a stand-in for the hub that serves SmolLM2 under any name."""

import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from tests.smollm import smollm
from tests.ui.chatting import open_pane, press


@pytest.fixture
def hub():
    weights = smollm()

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            server.asked.append(path)
            return str(weights)

        def end_headers(self):
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", "weights")
            super().end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_the_local_model_is_downloaded_only_on_request_and_then_used(hub, start_app, open_page, tmp_path):
    app = start_app(
        HF_ENDPOINT=f"http://127.0.0.1:{hub.server_port}",
        HF_HOME=str(tmp_path / "hub"),
        HF_HUB_CACHE=str(tmp_path / "hub"),
        VERUS_LOCAL_CONTEXT="512",
        VERUS_LOCAL_THREADS="1",
    )
    page = open_page(app)
    open_pane(page, "Library").get_by_role("button", name="Set up a model").click()
    pane = page.get_by_test_id("model")
    expect(pane).to_contain_text("GB")
    assert hub.asked == []

    expect(press(page, "Download the local model")).to_contain_text("replied in")
    expect(page.get_by_text("Downloaded 0.1 of 0.1 GB")).to_be_visible()
    expect(pane).to_contain_text("In use:")
