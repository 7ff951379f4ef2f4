"""Opens the side panel. Each pane is a file in public/elements, and fetches its own data."""

from typing import get_args
from uuid import uuid4

import chainlit as cl
from chainlit.element import ElementDict
from starlette.requests import cookie_parser

from verus_agent.ui.payloads import Open, Pane

CASE = Open(pane="Your case")


def element(wanted: Open) -> ElementDict:
    # `opened` lets a second click on one citation scroll back to it.
    props = wanted.model_dump(exclude_none=True) | {"opened": str(uuid4())}
    return cl.CustomElement(id=wanted.pane, name=wanted.pane, display="side", for_id="", props=props).to_dict()


async def show(wanted: Open) -> None:
    """The new pane comes before the old one goes, since Chainlit closes a panel that is empty."""
    await cl.context.emitter.send_element(element(wanted))
    for pane in get_args(Pane):
        if pane != wanted.pane:
            await cl.context.emitter.emit("remove_element", {"id": pane})


def fits() -> bool:
    """Whether the panel would stand beside the chat, and not over it. page.js sets the cookie."""
    environ = cl.context.session.environ or {}
    return cookie_parser(environ.get("HTTP_COOKIE", "")).get("verus-wide") == "1"
