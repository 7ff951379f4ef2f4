"""A Reply: what the page shows at the end of a turn, and how it is streamed."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import chainlit as cl
from chainlit.element import ElementDict

from verus_agent.logic import Answer, Record
from verus_agent.ui import chart
from verus_agent.ui.payloads import Call, Open, Request

BLOCK_PAUSE = 0.04
MAX_PAUSED_BLOCKS = 8

_NEXT_STEPS = "next-steps"


class Button(Record):
    """Sends its `request`, makes its `call` or opens a pane. With none of those, its label is sent as a turn."""

    label: str
    request: Request | None = None
    call: Call | None = None
    opens: Open | None = None
    look: Literal["plain", "primary", "minor"] = "plain"


@dataclass(frozen=True)
class Reply:
    blocks: Sequence[str]
    """Markdown, from `markup`."""
    buttons: Sequence[Button] = ()
    answer: Answer | None = None
    profile: str | None = None
    """The knowledge base that the chat has moved to."""


async def send(reply: Reply) -> None:
    buttons = [button.model_dump(mode="json", exclude_none=True) for button in reply.buttons]
    metadata: dict[str, Any] = {"buttons": buttons}
    charts = []
    if answer := reply.answer:
        metadata["answer"] = answer.model_dump(include={"status", "verdict", "value"})
        if answer.chart:
            charts.append(cl.Plotly(name="chart", figure=await asyncio.to_thread(chart.figure, answer.chart)))
    message = cl.Message("", metadata=metadata, elements=charts)
    for index, block in enumerate(reply.blocks):
        await message.stream_token(f"\n\n{block}" if index else block)
        if index < min(len(reply.blocks) - 1, MAX_PAUSED_BLOCKS):
            await asyncio.sleep(BLOCK_PAUSE)
    await message.send()
    await cl.context.emitter.send_element(next_steps(message.id, buttons, reply.profile))


def next_steps(message_id: str, buttons: list[dict[str, Any]], profile: str | None = None) -> ElementDict:
    """There is one such element, and it moves to the latest reply: an older "Why?" would explain the wrong answer."""
    props = {"buttons": buttons, "profile": profile}
    return cl.CustomElement(id=_NEXT_STEPS, name=_NEXT_STEPS, for_id=message_id, props=props).to_dict()
