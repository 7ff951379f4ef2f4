"""Conversations outlive reloads, kills and replicas, and go for good when deleted."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.scripted_llm import Reply
from tests.store.postgres import empty_database
from tests.ui.chatting import say
from tests.ui.client import Person
from verus_agent.errors import NotFoundError
from verus_agent.settings import Settings
from verus_agent.store import Store

FACTS = "I drive a Sedan worth 20000 euros."
QUESTION = "What is the premium?"
RULES = b"""vocabulary V {
    [the weight of the parcel (kilograms)]
    weight : () -> Int
    [the fee (euros)]
    fee : () -> Int
}
theory T:V {
    [The fee is 3 euros a kilogram.]
    fee() = 3 * weight().
}
"""


def stored(app):
    return Store(Settings(home=app.environment["VERUS_HOME"]))


def test_a_conversation_resumes_with_its_facts_after_kill_9(app, page):
    page.click("#chat-profiles")
    page.click('[data-test="select-item:car_insurance"]')
    expect(page.locator("#starters")).to_contain_text("car")
    say(page, FACTS)
    page.wait_for_url("**/thread/*")
    app.kill()
    app.start()
    page.reload()
    expect(page.locator('[data-step-type="user_message"]')).to_contain_text(FACTS)
    expect(page.locator('[data-step-type="assistant_message"]')).to_have_count(1)
    expect(say(page, QUESTION)).to_contain_text("206")
    assert len(list(Path(app.environment["VERUS_HOME"], "run").iterdir())) == 1


def test_every_step_is_stored_in_its_last_state(app):
    person = Person(app)
    with person.open("car_insurance") as tab:
        tab.say(FACTS)
        assert [tab.value(QUESTION) for _ in range(10)] == [206] * 10
        thread = person.thread(tab.thread_id)
    assert (thread["name"], thread["metadata"]) == (FACTS, {"chat_profile": "car_insurance"})
    talk = [step["type"] for step in thread["steps"] if step["type"].endswith("message")]
    assert talk == ["user_message", "assistant_message"] * 11
    tools = [step for step in thread["steps"] if step["type"] == "tool"]
    assert len(tools) >= 10
    assert all(step["output"] and step["end"] for step in tools)


def test_history_lists_only_what_was_used_and_can_be_renamed_and_searched(app):
    person = Person(app)
    before = len(person.threads())
    with person.open("bmi"), person.open("bmi") as tab:
        tab.say("hello")
    person.http.put("/project/thread", json={"threadId": tab.thread_id, "name": "50% o'clock"}).raise_for_status()
    assert len(person.threads()) == before + 1
    assert [thread["id"] for thread in person.threads(search="% O'")] == [tab.thread_id]


def test_deleting_a_thread_deletes_its_facts_and_files(app):
    person = Person(app)
    with person.open() as tab, stored(app) as store:
        tab.say("", files=[("parcels.idp", RULES)])
        assert tab.value("The weight is 5 kg. What is the fee?") == 15
        [element] = person.thread(tab.thread_id)["elements"]
        assert person.http.get(element["url"]).content == RULES
        conversation_id = store.history.thread("local", tab.thread_id).conversation_id

        person.delete(tab.thread_id).raise_for_status()
        assert person.http.get(element["url"]).status_code == 404
        assert not list(Path(app.environment["VERUS_HOME"], "run").glob(f"*/.files/{tab.session_id}"))
        tab.send("A tab that is still open must not bring it back.")
        tab.wait_for("reload")
        assert store.history.owner_of(tab.thread_id) is None
        with pytest.raises(NotFoundError):
            store.load_conversation("local", conversation_id)


def test_a_conversation_begun_on_one_replica_resumes_on_another(start_app, tmp_path):
    with empty_database() as url:
        first, second = (start_app(VERUS_DATABASE_URL=url, VERUS_HOME=str(tmp_path / name)) for name in "ab")
        person = Person(first)
        with person.open() as tab:
            tab.say("", files=[("parcels.idp", RULES)])
            tab.say("The weight is 5 kg.")
            first.kill()
        person.http.base_url = second.url
        with person.open(threadId=tab.thread_id) as resumed:
            assert resumed.value("What is the fee?") == 15
        [element] = person.thread(tab.thread_id)["elements"]
        assert person.http.get(element["url"]).content == RULES
        second.kill()


def test_keys_reach_no_log_store_or_page(start_app, llm, home):
    key, pasted = "configured-secret-0123456789", "sk-pasted0123456789abcdefghij"
    llm.respond = lambda _: Reply(f"Incorrect API key provided: {key}", status=401)
    app = start_app(OPENAI_API_KEY=key)
    person = Person(app)
    with person.open() as tab:
        tab.say("", files=[("rules.md", b"Every parcel must weigh less than 30 kg.")])
        tab.say(f"my keys are {pasted} and {key}")
        shown = str(
            [
                person.thread(tab.thread_id),
                person.http.get("/project/settings").text,
                tab.call("verus_call", {"kind": "model"}),
            ]
        )
    assert llm.requests
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode(errors="ignore")
    for secret in (key, pasted):
        assert not [name for name, text in {"page": shown, "store": kept, "log": app.log}.items() if secret in text]
