"""A shared server: each person reaches what is theirs, and what others share, and nothing else."""

from itertools import count

import httpx
import pytest
from playwright.sync_api import expect

from tests.ui.chatting import say, upload
from tests.ui.client import Person, RefusedError
from tests.ui.running import PASSWORD, App, own_environment, sign_in
from tests.ui.test_history import RULES, stored
from verus_agent.store.accounts import SIGN_IN_TRIES

TURNS_PER_MINUTE = 12
QUESTION = "The weight is 5 kg. What is the fee?"

_numbers = count()


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    running = App(folder / "work", own_environment(folder / "home", VERUS_TURNS_PER_MINUTE=str(TURNS_PER_MINUTE)))
    with stored(running) as store:
        store.accounts.add("first", PASSWORD)
    yield running.start()
    running.kill()
    print(running.log)


@pytest.fixture
def store(app):
    with stored(app) as opened:
        yield opened


@pytest.fixture
def account(store):
    """Makes an account, while the server runs, and gives its name."""

    def make():
        store.accounts.add(name := f"user{next(_numbers)}", PASSWORD)
        return name

    return make


def test_two_people_cannot_reach_each_others_data_in_the_browser(app, account, open_page):
    ann, bob = open_page(app), open_page(app)
    sign_in(ann, account())
    expect(upload(ann, {"parcels.idp": RULES.decode()})).to_contain_text("parcels")
    expect(say(ann, QUESTION)).to_contain_text("15")
    ann.wait_for_url("**/thread/*")

    sign_in(bob, account())
    bob.goto(ann.url)
    bob.wait_for_url(f"{app.url}/")
    bob.click("#chat-profiles")
    expect(bob.locator('[data-test="select-item:bmi"]')).to_be_visible()
    assert "parcel" not in bob.content()
    assert bob.locator("#thread-history a").count() == 0

    ann.reload()
    expect(ann.locator('[data-step-type="assistant_message"]').last).to_contain_text("15")


def test_nothing_private_is_served_before_sign_in(app):
    with httpx.Client(base_url=app.url, trust_env=False) as anyone:
        for line in ("GET /user", "GET /project/settings", "POST /project/threads", "POST /project/file"):
            assert anyone.request(*line.split()).status_code == 401
        assert anyone.post("/auth/header").status_code == 400
    person = Person(app, "first")
    person.http.cookies.clear()
    with pytest.raises(RefusedError):
        person.open()


def test_anothers_ids_open_no_route_and_no_socket(app, account):
    ann, bob = Person(app, name := account()), Person(app, account())
    with ann.open() as tab, bob.open() as own:
        tab.say("", files=[("parcels.idp", RULES)])
        own.say("hello")
        before = ann.thread(tab.thread_id)
        [element] = before["elements"]
        thread, session = {"threadId": tab.thread_id}, {"sessionId": tab.session_id}
        action = {"name": "x", "payload": {}}
        tries = [
            bob.http.get(f"/project/thread/{tab.thread_id}"),
            bob.http.get(f"/project/share/{tab.thread_id}"),
            bob.http.get(f"/project/thread/{tab.thread_id}/element/{element['id']}"),
            bob.http.get(element["url"]),
            bob.http.get(element["url"].replace(tab.thread_id, own.thread_id)),
            bob.http.get(f"/project/file/{element['id']}", params={"session_id": tab.session_id}),
            bob.http.get(f"/project/file/{element['id']}", params={"session_id": own.session_id}),
            bob.http.post("/project/file", params={"session_id": tab.session_id}, files={"file": ("a.md", b"a")}),
            bob.http.post("/project/action", json={**session, "action": action}),
            bob.http.put("/project/thread", json={**thread, "name": "taken"}),
            bob.http.put("/project/thread/share", json={**thread, "isShared": True}),
            bob.http.request("DELETE", "/project/element", json={"sessionId": own.session_id, "element": element}),
            bob.delete(tab.thread_id),
        ]
        assert [str(response.url) for response in tries if response.status_code not in (401, 404)] == []
        assert bob.http.get(f"/project/thread/{own.thread_id}/element/{element['id']}").json() is None
        assert [listed["id"] for listed in bob.threads(userId=name)] == [own.thread_id]
        for hello in (thread, session):
            with pytest.raises(RefusedError, match="authorization"):
                bob.open(**hello)
        assert ann.thread(tab.thread_id)["steps"][: len(before["steps"])] == before["steps"]
        assert tab.value(QUESTION) == 15


def test_a_kb_is_reached_only_once_shared_and_changed_only_by_its_owner(app, account, store):
    ann, bob = Person(app, name := account()), Person(app, account())
    kb = f"{name}/parcels"
    with ann.open() as owner, bob.open(kb) as other:
        owner.say("", files=[("parcels.idp", RULES)])
        assert "answer" not in other.say(QUESTION)["metadata"]
        for kind in ("document", "review", "export"):
            assert "3 euros" not in str(other.call("verus_call", {"kind": kind, "kb": kb}))

        owner.call("verus_call", {"kind": "share", "kb": kb, "shared": True})
        assert other.value(QUESTION) == 15
        assert "3 euros" in str(other.call("verus_call", {"kind": "export", "kb": kb}))
        for kind in ("delete", "share"):
            assert "owner" in str(other.call("verus_call", {"kind": kind, "kb": kb}))
        assert [(entry.ref.version, entry.shared) for entry in store.list_kbs(name)] == [(1, True)]

        owner.call("verus_call", {"kind": "share", "kb": kb, "shared": False})
        assert "answer" not in other.say(QUESTION)["metadata"]


def test_only_the_operator_sets_models(app, account, llm):
    with Person(app, account()).open() as tab:
        refusal = tab.call("verus_call", {"kind": "connect", "base_url": llm.url, "model": "m"})
    assert "operator" in str(refusal)
    assert llm.requests == []


def test_turns_past_the_rate_are_refused_for_that_person_only(app, account):
    with Person(app, account()).open() as hasty, Person(app, account()).open() as calm:
        replies = [hasty.say("hello")["output"] for _ in range(TURNS_PER_MINUTE + 1)]
        assert ["turns in a minute" in reply for reply in replies] == [False] * TURNS_PER_MINUTE + [True]
        assert "turns in a minute" not in calm.say("hello")["output"]


def test_guessing_passwords_is_cut_short(app, account):
    form = {"username": account(), "password": "a wrong guess"}
    with httpx.Client(base_url=app.url, trust_env=False, timeout=60) as anyone:
        assert {anyone.post("/login", data=form).status_code for _ in range(SIGN_IN_TRIES)} == {401}
        assert anyone.post("/login", data={**form, "password": PASSWORD}).status_code == 429
    assert "a wrong guess" not in app.log


@pytest.mark.parametrize("change", ["remove", "set_password", "remake"])
def test_a_removed_account_or_old_password_stops_working_at_once(app, account, store, change):
    person = Person(app, name := account())
    with person.open() as tab:
        tab.say("hello")
        store.accounts.set_password(name, "a new password") if change == "set_password" else store.accounts.remove(name)
        if change == "remake":
            store.accounts.add(name, PASSWORD)
        tab.send("still here?")
        tab.wait_for("reload")
    assert person.http.get(f"/project/thread/{tab.thread_id}").status_code == 401
    assert "still here?" not in str(store.history.steps(name, tab.thread_id))
    with pytest.raises(RefusedError):
        person.open()
