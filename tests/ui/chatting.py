"""What a person does on the page."""

REPLIES = '[data-step-type="assistant_message"]'
NEXT_STEPS = '[data-testid="next-steps"]'
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
MARK_START = """addEventListener("message", ({ data }) => {
    if (data === "verus-listening") document.documentElement.dataset.started = "";
})"""


def reply_to(page, act):
    """Do something, and wait for the whole reply to it."""
    # Chainlit enables its buttons when it has connected, and disables them again while the chat starts.
    page.locator("html[data-started]").wait_for(state="attached")
    count = page.locator(REPLIES).count()
    act()
    reply = page.locator(REPLIES).nth(count)
    reply.locator(f'{NEXT_STEPS}[aria-busy="false"]').wait_for(state="attached")
    page.locator("#stop-button").wait_for(state="detached")
    return reply


def submit(page, text):
    page.fill("#chat-input", text)
    page.click("#chat-submit")


def say(page, text):
    return reply_to(page, lambda: submit(page, text))


def press(page, label, within=None):
    return reply_to(page, (within or page).get_by_role("button", name=label, exact=True).click)


def attach(page, files):
    page.locator("#upload-button:enabled").wait_for()
    payloads = [{"name": name, "mimeType": "text/plain", "buffer": text.encode()} for name, text in files.items()]
    page.set_input_files("#upload-button-input", payloads)
    page.locator("#attachments").wait_for()
    page.locator("#upload-button:enabled").wait_for()


def upload(page, files, text=""):
    attach(page, files)
    return say(page, text)


def open_pane(page, name):
    page.locator("#verus-nav").get_by_role("button", name=name).click()
    pane = page.get_by_test_id(name.split()[-1].lower())
    pane.wait_for()
    return pane


def fill_in(page, term, text):
    """Type a fact into the panel."""
    field = page.locator(f'[data-term="{term}"] input')
    field.fill(text)
    return reply_to(page, lambda: field.press("Enter"))


def download(page, button):
    with page.expect_download() as started:
        button.click()
    return started.value.path().read_text(encoding="utf-8")
