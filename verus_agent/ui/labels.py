"""Our words for the parts of the page that Chainlit draws."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

from chainlit.config import config_translation_dir

LABELS = {
    "auth.login.title": "Sign in to Verus",
    "auth.login.form.email.label": "Name",
    "auth.login.form.email.placeholder": "",
    "auth.login.form.email.required": "Enter your name",
    "chat.input.placeholder": "Ask a question, or attach a rules document",
    "chat.input.actions.stop": "Stop",
    "chat.messages.status.using": "",
    "chat.messages.status.used": "",
    "chat.watermark": "A solver answers from the rules. Check what it understood.",
    "navigation.newChat.dialog.description": "This chat stays in your history.",
    "threadHistory.sidebar.empty": "No chats yet",
    "threadHistory.thread.actions.delete.description": "This deletes the chat with its facts and files, for good.",
}


def install() -> None:
    """Chainlit has no way to override a few words, so they go into its copy of the whole translation."""
    path = Path(config_translation_dir) / "en-US.json"
    translation = json.loads(path.read_text(encoding="utf-8"))
    for key, words in LABELS.items():
        *parents, last = key.split(".")
        reduce(getitem, parents, translation)[last] = words
    path.write_text(json.dumps(translation), encoding="utf-8")
