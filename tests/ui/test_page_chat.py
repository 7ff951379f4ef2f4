"""Chatting with a bundled assistant in Chromium, with no language model."""

import pytest
from playwright.sync_api import expect

from tests.ui.chatting import PHONE, download, fill_in, open_pane, press, reply_to, say, upload

TOO_YOUNG = "I'm 17 and drive a truck worth €20,000. Can I get a policy?"
AGE_RULE = "Every applicant must be at least 18 years old."


def section_of(page, term):
    return page.locator(f'[data-term="{term}"]').locator("xpath=preceding-sibling::h3[1]")


def test_a_starter_is_answered_by_the_solver_and_explained(page):
    reply = press(page, TOO_YOUNG, page.locator("#starters"))
    expect(reply.locator(".prose > :first-child")).to_contain_text("No")
    expect(reply).to_contain_text("Understood: age 17")
    expect(reply).not_to_contain_text("()")
    step = page.locator('[data-step-type="tool"]').first
    step.get_by_role("button").click()
    expect(step).to_contain_text("eligible()")

    expect(press(page, "Why?").locator("blockquote")).to_contain_text(AGE_RULE)
    expect(press(page, "What would have to change?")).to_contain_text("18")
    expect(page.get_by_role("button", name="What would have to change?")).to_have_count(0)


def test_a_citation_opens_the_document_at_its_passage(page):
    say(page, "My sedan is worth 20k. What is the premium?")
    reply = say(page, "why?")
    expect(reply).to_contain_text("206")
    reply.locator("blockquote", has_text="1.03", has=page.get_by_role("link", name="table")).get_by_role("link").click()
    cited = page.get_by_test_id("document").locator("[aria-current]")
    expect(cited.locator("td")).to_have_text(["Sedan", "1.03"])
    expect(cited).to_be_in_viewport()
    assert len(page.context.pages) == 1


def test_the_panel_works_without_typing_a_sentence(page):
    case = page.get_by_test_id("case")
    assert "depends" in press(page, "You can get a policy?", case).inner_text()
    expect(section_of(page, "age()")).to_have_text("Still matters for your question")
    expect(case.locator('[data-term="racing()"]')).to_have_attribute("data-faded", "true")

    expect(fill_in(page, "age()", "17")).to_contain_text("No")
    expect(section_of(page, "age()")).to_have_text("You said")
    follows = case.locator('[data-follows="eligible()"]')
    expect(follows.locator("strong")).to_have_text("No")
    expect(reply_to(page, follows.get_by_role("button").click)).to_contain_text(AGE_RULE)

    press(page, "Remove Age")
    expect(follows).to_have_count(0)
    fill_in(page, "car_value()", "20000")
    reply_to(page, lambda: case.locator('[data-term="car_type()"] select').select_option(label="Sedan"))
    expect(case.locator('[data-follows="premium()"]')).to_contain_text("€206.00")
    press(page, "Yes", case.locator('[data-term="racing()"]'))
    expect(case.locator('[data-follows="covered()"] strong')).to_have_text("No")

    record = download(page, case.get_by_role("button", name="Download the record"))
    assert "Sedan" in record and AGE_RULE in record and "version 1" in record
    press(page, "Start over")
    expect(case.locator("[data-follows]")).to_have_count(0)


def test_a_supposition_is_marked_and_a_question_back_has_buttons(page):
    say(page, TOO_YOUNG)
    say(page, "what if I were 25")
    expect(page.locator('[data-term="age()"]')).to_have_attribute("data-supposed", "true")
    expect(page.locator('[data-term="age()"] input')).to_have_value("25")
    press(page, "Remove Age")
    expect(page.locator('[data-term="age()"] input')).to_have_value("17")

    press(page, "Start over")
    reply = say(page, "My car is worth 20k. What is the premium?")
    expect(press(page, "Truck", reply)).to_contain_text("€230.00")


def test_tables_and_charts_come_back_after_a_reload(page):
    expect(say(page, "Show me 3 example scenarios").locator("table")).to_contain_text("Case 3")
    reply = say(page, "I drive a sedan. How does the premium change with the car value?")
    expect(reply.locator(".js-plotly-plot .point").first).to_be_visible()
    say(page, "I'm 17. Can I get a policy?")
    page.wait_for_url("**/thread/*")
    page.reload()
    expect(page.locator(".js-plotly-plot .point").first).to_be_visible()
    expect(page.locator('[data-term="age()"] input')).to_have_value("17")
    expect(press(page, "Why?")).to_contain_text(AGE_RULE)


def test_on_a_phone_the_panel_opens_only_when_asked(open_page, app):
    page = open_page(app, **PHONE)
    press(page, TOO_YOUNG, page.locator("#starters"))
    expect(page.get_by_test_id("case")).to_have_count(0)
    expect(open_pane(page, "Your case").locator('[data-term="age()"] input')).to_have_value("17")
    press(page, "Why: You can get a policy")
    expect(page.get_by_test_id("case")).to_have_count(0)
    say(page, "what if I were 25")
    expect(page.get_by_test_id("case")).to_have_count(0)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]


def test_text_shows_as_typed_and_nothing_is_fetched_from_elsewhere(open_page, app):
    page = open_page(app)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    typed = f"Pay 2*base*rate, <b>a:b</b>, $5 or $10 ![x]({app.url}/tracker.png) _now_ `#1` &amp;"
    code = """vocabulary V { [the size] size : () -> Int }
    theory T:V {
        [Sizes start at 3: 2*base*rate, <b>a:b</b>, $5 or $10.]
        size() >= 3.
    }"""
    upload(page, {"marks.idp": code, "marks.csv": f'Item,Remark\nFirst,"{typed}"\n'})
    expect(fill_in(page, "size()", "1").locator("blockquote")).to_contain_text("2*base*rate")
    expect(page.locator("blockquote")).to_contain_text("<b>a:b</b>, $5 or $10")
    expect(open_pane(page, "Document")).to_contain_text(typed)
    say(page, typed)
    expect(page.locator('[data-step-type="user_message"]').last).to_contain_text(typed)
    expect(page.locator(".step b")).to_have_count(0)
    assert [url for url in requests if not url.startswith(app.url) or "tracker" in url] == []


def test_bad_input_gets_a_plain_message_and_the_chat_lives_on(page):
    expect(upload(page, {"blank.md": " \n"})).to_contain_text("blank.md")
    expect(upload(page, {"broken.idp": "vocabulary V { size : }"})).to_contain_text("line 1")
    expect(say(page, "Who won the world cup?")).not_to_contain_text("Something went wrong")
    expect(fill_in(page, "age()", "500")).to_contain_text("from 0 to 120")
    expect(say(page, TOO_YOUNG)).to_contain_text(AGE_RULE)
    expect(open_pane(page, "Library").locator("[data-waiting]")).to_have_count(0)


def test_the_keyboard_keeps_its_place_after_a_reply_and_escape_closes_the_panel(page):
    say(page, TOO_YOUNG)
    why = page.get_by_role("button", name="Why?", exact=True)
    reply = reply_to(page, lambda: why.press("Enter"))
    expect(reply.get_by_test_id("next-steps")).to_be_focused()

    page.get_by_role("button", name="Close the panel").press("Escape")
    expect(page.get_by_test_id("case")).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("case")).to_be_visible()


@pytest.mark.parametrize("resumed", [False, True])
def test_a_pane_asked_for_before_the_page_has_connected_opens(page, resumed):
    if resumed:
        say(page, TOO_YOUNG)
        page.wait_for_url("**/thread/*")
    held = []
    # Chainlit waits for this request before it makes its socket.
    page.route("**/set-session-cookie", lambda route: held.append(route))
    with page.expect_request("**/set-session-cookie"):
        page.reload()
    page.locator("#verus-nav").get_by_role("button", name="Library").click()
    page.route("**/set-session-cookie", lambda route: route.continue_())
    for route in held:
        route.continue_()
    expect(page.get_by_test_id("library").locator('[data-kb="bmi"]')).to_be_visible()
