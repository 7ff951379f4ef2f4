"""The server's guards, under both ways of starting it."""

import asyncio
import shutil
import signal
import socket
import sys
from pathlib import Path
from uuid import uuid4

import httpx
import pytest
from starlette.responses import Response
from websockets.exceptions import InvalidStatus

from tests.ui.client import Person, RefusedError
from tests.ui.running import App, own_environment
from verus_agent.errors import SetupError
from verus_agent.ui.server.guards import MAX_BODY_BYTES, Guards, Site

CHECKOUT = Path(__file__).parents[2]
FOREIGN = "elsewhere.invalid"


def new_app(folder, launcher, **variables):
    environment = own_environment(folder / "home", **variables)
    if launcher == "verus-agent":
        return App(folder / "work", environment)
    app = App(folder / "work", environment, [sys.executable, "-m", "chainlit", "run", "chat_app.py"])
    shutil.copy(CHECKOUT / "chat_app.py", app.folder)
    (app.folder / ".chainlit").mkdir()
    shutil.copy(CHECKOUT / ".chainlit" / "config.toml", app.folder / ".chainlit")
    return app


@pytest.fixture(scope="module", params=["verus-agent", "chainlit"])
def launcher(request):
    return request.param


@pytest.fixture(scope="module")
def app(launcher, tmp_path_factory):
    # Chainlit would act on these.
    running = new_app(tmp_path_factory.mktemp("app"), launcher, DATABASE_URL="stray", DISCORD_BOT_TOKEN="stray").start()
    yield running
    running.kill()
    print(running.log)


@pytest.fixture
def person(app):
    return Person(app)


def test_a_foreign_host_or_origin_is_refused(app, person):
    assert person.http.get("/user", headers={"host": f"localhost:{app.port}"}).status_code == 200
    for headers in (
        {"host": FOREIGN},
        {"origin": f"http://{FOREIGN}"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
    ):
        for method, path in (
            ("GET", "/user"),
            ("POST", "/auth/header"),
            ("GET", "/ws/socket.io/?EIO=4&transport=polling"),
        ):
            assert person.http.request(method, path, headers=headers).status_code == 403
    with pytest.raises(InvalidStatus, match="403"):
        person.open(origin=f"http://{FOREIGN}")
    with person.open(origin=app.url) as tab:
        assert tab.say("hello")["output"]


def test_the_page_may_load_nothing_from_another_host(person):
    index = person.http.get("/")
    assert "default-src 'self'" in index.headers["content-security-policy"]
    assert 'href="https://' not in index.text
    assert person.http.get("/public/page.css").status_code == 200
    assert not person.http.get("/project/settings").json()["markdown"]


def test_routes_that_the_page_does_not_use_are_shut(person):
    shut = ["GET /docs", "GET /project/share/x", "GET /public/%00", "POST /mcp", "POST /auth/jwt", "PUT /feedback"]
    for line in (*shut, "PUT /project/element", "PUT /project/thread/share"):
        assert person.http.request(*line.split()).status_code == 404, line


def test_a_body_past_the_limit_is_refused_with_or_without_its_length(person):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in (body, iter([body])):
        assert person.http.post("/project/threads", content=content).status_code == 413
    with person.open() as tab:
        assert tab.upload("long.txt", body).status_code == 200


@pytest.mark.parametrize(
    "hello", [{"sessionId": ".."}, {"sessionId": None}, {"threadId": "' OR 1=1"}, {"clientType": 1}]
)
def test_a_malformed_hello_is_refused(person, hello):
    with pytest.raises(RefusedError, match="malformed"):
        person.open(**hello)


def test_malformed_messages_are_dropped_and_the_chat_lives_on(app, person):
    with person.open() as tab:
        for payload in (
            None,
            [],
            {"message": {"id": "x", "output": "a"}},
            {"message": {"id": str(uuid4()), "output": 1}},
        ):
            tab.emit("client_message", payload)
        tab.emit("edit_message", {"message": {"id": "x"}})
        tab.emit(
            "client_message", {"message": {"id": str(uuid4()), "output": "hi \0 \ud800", "type": "assistant_message"}}
        )
        tab.reply()
        said = [step for step in person.thread(tab.thread_id)["steps"] if step["type"] == "user_message"]
    assert [step["output"] for step in said] == ["hi \0 ?"]
    assert "Traceback" not in app.log


def test_an_uploaded_file_never_runs_as_a_page(person):
    with person.open() as tab:
        file_id = tab.upload("a.html", b"<script></script>", "text/html").json()["id"]
        served = person.http.get(f"/project/file/{file_id}", params={"session_id": tab.session_id})
    assert served.headers["content-security-policy"].startswith("sandbox;")


def test_a_busy_port_is_a_clear_failure(launcher, tmp_path):
    app = new_app(tmp_path, launcher)
    with socket.create_server(("127.0.0.1", app.port)):
        assert app.launch().wait(120) != 0
    assert f"port {app.port}: Address already in use" in app.log
    assert "Traceback" not in app.log


def test_another_address_is_refused_without_sign_in(launcher, tmp_path):
    app = new_app(tmp_path, launcher)
    try:
        assert app.launch("--host", "0.0.0.0").wait(120) != 0
    finally:
        app.kill()
    assert "verus-agent users add" in app.log
    assert "Traceback" not in app.log


def test_stopping_leaves_no_files_behind(app, launcher, person):
    """This comes last of the tests on `app`."""
    with person.open() as tab:
        tab.upload("private.txt", b"private").raise_for_status()
        app.process.send_signal(signal.SIGINT if launcher == "chainlit" else signal.SIGTERM)
        assert app.process.wait(60) == 0
    assert list(Path(app.environment["VERUS_HOME"], "run").iterdir()) == []
    left = {path.name for path in app.folder.iterdir()} - {"__pycache__"}
    assert left == ({".chainlit", "chat_app.py"} if launcher == "chainlit" else set())


def respond(site, client="127.0.0.1", **headers):
    """The guards alone, in this process: no address here is ever contacted."""

    async def get():
        guarded = Guards(Response(headers={"set-cookie": "a=b"}), site, 0)
        async with httpx.AsyncClient(transport=httpx.ASGITransport(guarded, client=(client, 1))) as http:
            return await http.get("http://localhost/", headers=headers)

    return asyncio.run(get())


def test_a_shared_server_answers_to_its_public_url_and_to_addresses():
    site = Site("0.0.0.0", "https://Rules.example:443/", shared=True)
    assert (
        respond(site, "192.0.2.1", host="rules.example", origin="https://rules.example").headers["set-cookie"]
        == "a=b; Secure"
    )
    assert respond(site, host="127.0.0.1:8000", origin="https://rules.example").status_code == 200
    assert respond(site, host="192.0.2.2:8000").status_code == 200
    assert respond(site, host=FOREIGN).status_code == 403
    assert respond(site, host="rules.example", origin=f"https://rules.example.{FOREIGN}").status_code == 403


def test_without_sign_in_only_this_machine_is_answered():
    site = Site("::1", None, shared=False)
    assert respond(site, "::1", host="[::1]:8000").status_code == 200
    assert respond(site, "192.0.2.1").status_code == 403
    for host in ("192.0.2.2", f"localhost.{FOREIGN}", f"{FOREIGN}@localhost", ""):
        assert respond(site, host=host).status_code == 403


@pytest.mark.parametrize(
    ("host", "public_url", "shared"),
    [("", None, False), ("::", None, False), ("127.0.0.1", "https://a.example", False), ("::1", "a.example/x", True)],
)
def test_an_unsafe_or_malformed_address_is_refused(host, public_url, shared):
    with pytest.raises(SetupError):
        Site(host, public_url, shared=shared)
