"""Making, changing and deleting knowledge bases in Chromium. The LLM's replies are scripted."""

import threading

import pytest
from playwright.sync_api import expect

from tests import scripted_build
from tests.scripted_build import DOCUMENT, step_of
from tests.scripted_llm import Reply, ScriptedLLM
from tests.ui.chatting import download, fill_in, open_pane, press, say, upload
from tests.ui.running import App, own_environment

HOST = "127.1"
"""The scripted server's own address, in a spelling that the product does not take for this machine."""
SEND = f"Send it to {HOST}"
CHARGE = "What is the hire charge for 3 days?"

HARD = f"""vocabulary V {{
    type Guest := {{{", ".join(f"G{number}" for number in range(17))}}}
    type Room := {{{", ".join(f"R{number}" for number in range(16))}}}
    [the code] code : () -> Int  // input
    [the room of a guest] room : Guest -> Room  // input
}}
theory T:V {{
    [Under code 77, no two guests share a room.]
    !a, b in Guest: a = b | room(a) ~= room(b) | code() ~= 77.
}}"""


@pytest.fixture(scope="module")
def hosted():
    with ScriptedLLM() as server:
        yield server


@pytest.fixture(scope="module")
def app(hosted, tmp_path_factory):
    folder = tmp_path_factory.mktemp("app")
    variables = hosted.environment | {"OPENAI_BASE_URL": hosted.url.replace("127.0.0.1", HOST)}
    running = App(folder / "work", own_environment(folder / "home", VERUS_READER="builtin", **variables)).start()
    yield running
    running.kill()
    print(running.log)


@pytest.fixture(autouse=True)
def script(hosted):
    hosted.respond = scripted_build.respond
    hosted.prompts.clear()


def own_copy(name):
    """Another text for each test, since a text that has been built before costs no call."""
    return {f"{name}.md": DOCUMENT.replace("the lake", f"the {name} lake")}


def test_an_upload_is_built_with_consent_and_then_questioned(page, hosted):
    question = upload(page, {"club.md": DOCUMENT})
    expect(question).to_contain_text(f"send its text to {HOST}: about")
    assert hosted.prompts == []

    expect(press(page, SEND)).to_contain_text("Boat club (version 1) is ready")
    assert [step for step in map(step_of, hosted.prompts) if step in ("syntax", "conflict")] == ["syntax", "conflict"]
    assert page.locator('[data-step-type="llm"], [data-step-type="run"]').count() >= 4
    expect(page.locator("#chat-profiles")).to_have_text("Boat club")
    expect(press(page, CHARGE)).to_contain_text("€36.00")
    expect(say(page, "why?")).to_contain_text("The hire charge is 12 euros for each day of the loan.")

    page.reload()
    expect(page.locator("#chat-profiles")).to_have_text("Boat club")
    expect(page.locator('[data-term="loan_days()"] input')).to_have_value("3")


def test_a_declined_upload_is_not_sent_and_no_longer_offered(page, hosted):
    question = upload(page, own_copy("east"))
    question.get_by_role("button", name="No, discard it").click()
    expect(question).to_contain_text("You discarded this upload.")
    expect(question.get_by_role("button", name=SEND)).to_have_count(0)
    assert hosted.prompts == []


def test_a_knowledge_base_is_reviewed_corrected_downloaded_and_deleted(page):
    upload(page, own_copy("north"))
    press(page, SEND)
    say(page, "I'm 17 and owe no fine. May I take out a boat?")
    page.get_by_role("button", name="Save as a test").click()
    expect(page.get_by_text("Every new version is checked")).to_be_visible()

    card = open_pane(page, "Library").locator('[data-kb="local/north"]')
    card.get_by_role("button", name="Review").click()
    review = page.get_by_test_id("review")
    expect(review.locator(".v-pair", has_text="aged 16 or over")).to_contain_text("age() >= 16")
    expect(review.locator(".v-pair", has_text="a map")).to_contain_text("Not a rule")
    review.get_by_role("textbox").fill("The minimum age is 18, not 16")
    corrected = press(page, "Correct")
    expect(corrected).to_contain_text("(version 2) is corrected")
    expect(corrected).to_contain_text("before, you may take out a boat; now, you may not")
    expect(review).to_contain_text("age() >= 18")
    expect(say(page, "May I take out a boat?").locator(".prose > :first-child")).to_contain_text("No")

    open_pane(page, "Library")
    assert "age() >= 18" in download(page, card.get_by_role("button", name="Download"))
    press(page, "Use", page.locator('[data-kb="bmi"]'))
    expect(page.locator('[data-kb="bmi"]')).to_have_attribute("aria-current", "true")
    card.get_by_role("button", name="Delete").click()
    card.get_by_role("button", name="Yes, delete").click()
    expect(card).to_have_count(0)


def test_a_correction_typed_in_the_chat_is_confirmed_first(page, hosted):
    upload(page, own_copy("west"))
    press(page, SEND)
    expect(say(page, "The minimum age is 18, not 16")).to_contain_text(f"would be sent to {HOST}")
    assert "correction" not in map(step_of, hosted.prompts)
    expect(press(page, "Yes, correct the rules")).to_contain_text("(version 2) is corrected")


def test_long_pasted_text_can_become_a_knowledge_base(page):
    say(page, DOCUMENT.replace("the lake", "the lake" + ", the shore" * 40))
    press(page, "Build a knowledge base from it")
    expect(press(page, SEND)).to_contain_text("is ready")


def test_a_build_that_fails_or_is_stopped_keeps_its_upload(page, hosted):
    hosted.respond = lambda prompt: Reply("Down for repairs.", status=400)
    upload(page, own_copy("south"))
    expect(press(page, SEND)).to_contain_text("Down for repairs")

    called, released = threading.Event(), threading.Event()
    hosted.respond = lambda prompt: called.set() or (released.wait(120) and Reply(status=400))
    page.get_by_role("button", name="Try again").click()
    assert called.wait(60)
    page.locator("#stop-button").wait_for()
    page.reload()
    page.click("#stop-button")
    expect(page.get_by_text("stopped")).to_be_visible()

    hosted.respond = scripted_build.respond
    press(page, "Build", open_pane(page, "Library").locator('[data-waiting="south"]'))
    expect(press(page, SEND)).to_contain_text("is ready")
    released.set()


def test_stop_ends_a_hard_solve(start_app, open_page, monkeypatch):
    from verus_agent import Verus
    from verus_agent.logic import Upload

    monkeypatch.setenv("VERUS_SOLVER_TIMEOUT", "1")
    with Verus() as verus:
        verus.store.save_kb("local", verus.draft(Upload("hard.idp", HARD.encode())).model_copy(update={"name": "hard"}))
    page = open_page(start_app(VERUS_SOLVER_TIMEOUT="3600", VERUS_SOLVER_WORKERS="1"))
    press(page, "Use", open_pane(page, "Library").locator('[data-kb="local/hard"]'))
    field = open_pane(page, "Your case").locator('[data-term="code()"] input')
    field.fill("77")
    field.press("Enter")
    page.locator('[data-step-type="tool"] .loading-shimmer').wait_for()
    page.click("#stop-button")
    expect(page.get_by_text("stopped")).to_be_visible()
    # The only worker is free again, an hour before its time limit.
    expect(fill_in(page, "code()", "5")).to_contain_text("code 5")


def test_a_model_is_set_up_from_the_page_and_the_waiting_upload_goes_on(start_app, open_page, hosted, home):
    app = start_app()
    page = open_page(app)
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(str(frame))))
    page.reload()
    kept = upload(page, {"club.md": DOCUMENT})
    for way in ("OPENAI_API_KEY", "Ollama", "local"):
        expect(kept).to_contain_text(way)

    key = "a-key-that-must-stay-secret"
    page.get_by_role("button", name="Set up a model here").click()
    form = page.get_by_test_id("model")
    form.get_by_label("Provider").select_option(label="Another OpenAI-compatible server")
    form.get_by_label("Base URL").fill(hosted.url)
    form.get_by_label("Model name").fill("scripted")
    form.get_by_label("Key").fill(key)
    expect(form.get_by_label("Base URL")).to_have_value(hosted.url)
    hosted.script(Reply(f"Bad key {key}", status=401), "ready")
    form.get_by_role("button", name="Test and use").click()
    expect(form.get_by_role("alert")).to_contain_text("HTTP 401")

    expect(press(page, "Test and use")).to_contain_text("Boat club (version 1) is ready")
    expect(press(page, CHARGE)).to_contain_text("€36.00")
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert frames and key not in "".join([*frames, app.log, page.content()]) and key.encode() not in stored
