"""The knowledge bases that a person can use: as Chainlit's profiles, and as the data of the Library pane."""

from contextlib import suppress
from typing import Any

import chainlit as cl

from verus_agent.api import Verus
from verus_agent.errors import NotFoundError
from verus_agent.logic import KBEntry, Notes
from verus_agent.store.bundled import bundled_notes
from verus_agent.ui import markup, session
from verus_agent.ui.server import runtime

ICON = "/public/favicon.svg"


def profiles(verus: Verus) -> list[cl.ChatProfile]:
    """The fullest of the bundled examples is the default."""
    entries = [(entry, _notes(verus, entry)) for entry in verus.kbs()]
    default, _ = max(entries, key=lambda pair: (pair[0].ref.owner is None, len(pair[1].symbols)))
    return [
        cl.ChatProfile(
            name=markup.address(entry.ref),
            display_name=_title(verus, entry),
            markdown_description=_description(entry, notes),
            icon=ICON,
            default=entry is default,
            starters=[cl.Starter(label=starter, message=starter) for starter in notes.starters],
        )
        for entry, notes in entries
    ]


def view() -> dict[str, Any]:
    verus = runtime.verus()
    current = None
    with suppress(NotFoundError):
        current = session.current_chat().kb.ref
    return {
        "team": runtime.shared(),
        "waiting": [
            {"name": name, "files": ", ".join(upload.name for upload in uploads)}
            for name, uploads in verus.waiting().items()
        ],
        "entries": [
            {
                "name": markup.address(entry.ref),
                "title": entry.title or entry.ref.name,
                "about": f"{entry.ref.name} · version {entry.ref.version} · {_origin(entry)}",
                "mine": session.is_mine(entry.ref),
                "shared": entry.shared,
                "current": entry.ref == current,
            }
            for entry in verus.kbs()
        ],
    }


def _notes(verus: Verus, entry: KBEntry) -> Notes:
    """A bundled KB is not loaded for its notes: the page would wait for the solver to start."""
    return verus.kb(entry.ref).notes if entry.ref.owner else bundled_notes()[entry.ref.name]


def _title(verus: Verus, entry: KBEntry) -> str:
    title = entry.title or entry.ref.name
    return title if entry.ref.owner in (None, verus.owner) else f"{title} ({entry.ref.owner})"


def _description(entry: KBEntry, notes: Notes) -> str:
    blocks = [
        f"### {markup.inline(entry.title or entry.ref.name)}",
        markup.inline(notes.summary),
        markup.inline(notes.notice),
    ]
    return "\n\n".join(filter(None, blocks))


def _origin(entry: KBEntry) -> str:
    if entry.ref.owner is None:
        return "comes with Verus"
    if not session.is_mine(entry.ref):
        return f"shared by {entry.ref.owner}"
    return "yours, shared with everyone here" if entry.shared else "yours"
