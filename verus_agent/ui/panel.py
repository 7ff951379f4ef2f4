"""Opens the side panel. Each pane is a file in public/elements, and fetches its own data."""

import asyncio
from typing import get_args
from uuid import uuid4
from weakref import WeakKeyDictionary

import chainlit as cl
from chainlit.element import ElementDict
from starlette.requests import cookie_parser

from verus_agent.ui.payloads import Open, Pane

CASE = Open(pane="Your case")

_last: WeakKeyDictionary[object, Open] = WeakKeyDictionary()
_showing = asyncio.Lock()


def element(wanted: Open) -> ElementDict:
    # `opened` lets a second click on one citation scroll back to it.
    props = wanted.model_dump(exclude_none=True) | {"opened": str(uuid4())}
    return cl.CustomElement(id=wanted.pane, name=wanted.pane, display="side", for_id="", props=props).to_dict()


async def show(wanted: Open) -> None:
    """The new pane comes before the old one goes, since Chainlit closes a panel that is empty."""
    _last[cl.context.session] = wanted
    # Two panes shown at once would remove each other.
    async with _showing:
        await cl.context.emitter.send_element(element(wanted))
        for pane in get_args(Pane):
            if pane != wanted.pane:
                await cl.context.emitter.emit("remove_element", {"id": pane})


def first() -> Open | None:
    """The pane that a chat opens with, where one fits: the case, unless the person has already chosen another."""
    return _last.get(cl.context.session, CASE) if fits() else None


async def listen() -> None:
    """Has page.js ask again for a pane that was wanted before the page had connected."""
    await cl.context.emitter.send_window_message("verus-listening")


def fits() -> bool:
    """Whether the panel would stand beside the chat, and not over it. page.js sets the cookie."""
    environ = cl.context.session.environ or {}
    return cookie_parser(environ.get("HTTP_COOKIE", "")).get("verus-wide") == "1"
