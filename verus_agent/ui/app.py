"""The page's Chainlit handlers; importing this module registers them. No failure gets past them unexplained."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import chainlit as cl
from chainlit.context import init_ws_context
from chainlit.data import get_data_layer
from chainlit.server import sio
from chainlit.types import ThreadDict

from verus_agent.errors import InputError, NoModelError, NotFoundError, StoppedError
from verus_agent.logic import Upload
from verus_agent.ui import (
    builds,
    calls,
    corrections,
    labels,
    library,
    markup,
    model_setup,
    panel,
    questions,
    replies,
    switching,
    work,
)
from verus_agent.ui.payloads import CALL, OPEN, REQUEST, Ask, Build, Correct, LocalModel, Open, Paste, Use, parse
from verus_agent.ui.replies import Button, Reply
from verus_agent.ui.server import runtime

MAX_FILES = 20

_NAMED = "named"

labels.install()


@cl.set_chat_profiles
async def profiles(user: cl.User | None) -> list[cl.ChatProfile]:
    return await asyncio.to_thread(library.profiles, runtime.verus(user))


@cl.on_chat_start
async def start() -> None:
    """No message is sent, since one would hide the starters."""
    if pane := panel.first():
        await panel.show(pane)
    await panel.listen()


@cl.on_chat_resume
async def resume(thread: ThreadDict) -> None:
    """Chainlit replaces all that is on the page with `thread`, so the panel and the buttons have to be part of it."""
    elements = [panel.element(pane)] if (pane := panel.first()) else []
    for step in [step for step in thread["steps"] if (step.get("metadata") or {}).get("buttons") is not None][-1:]:
        elements.append(replies.next_steps(step["id"], step["metadata"]["buttons"]))
    thread["elements"] = [*(thread["elements"] or []), *elements]
    cl.user_session.set(_NAMED, True)
    work.rejoin()
    await panel.listen()


@cl.on_message
async def take_turn(message: cl.Message) -> None:
    try:
        turn = await work.next_turn()
        calls.stop_case()
        await _name_thread(message)
        reply = await turn.run(partial(_reply_to, message))
    except StoppedError:
        return
    except Exception as error:
        reply = Reply([markup.remark(work.describe(error))], _ways_out(error))
    if reply.profile and (history := get_data_layer()):
        # Chainlit stores the profile only when the page disconnects, which a killed server never sees.
        await history.update_thread(cl.context.session.thread_id, metadata={"chat_profile": reply.profile})
    await replies.send(reply)
    await runtime.flush()


@cl.on_stop
async def stop() -> None:
    work.stop_turns()


@cl.on_chat_end
async def leave() -> None:
    """A turn goes on when the page is closed, and its reply is in the history. The panel's work is of no use then."""
    calls.stop_case()


@cl.on_window_message
async def open_pane(payload: Any) -> None:
    """Browser extensions post window messages too, and those are no fault of the person's."""
    with suppress(InputError):
        await panel.show(parse(OPEN, payload))


async def call(sid: str, payload: Any = None) -> dict[str, Any]:
    """Not a Chainlit action, which would put a chat in the history for a mere look at the library."""
    init_ws_context(sid)
    try:
        return await asyncio.to_thread(calls.answer, parse(CALL, payload))
    except Exception as error:
        return {"error": work.describe(error)}


sio.on("verus_call", call)


async def _name_thread(message: cl.Message) -> None:
    """A chat that starts with files alone would have no name, and for that reason no Stop button."""
    if not (cl.user_session.get(_NAMED) or message.content.strip()):
        await runtime.flush()
        await cl.context.emitter.init_thread(", ".join(element.name for element in message.elements) or "Untitled")
    cl.user_session.set(_NAMED, True)


def _ways_out(error: Exception) -> list[Button]:
    if isinstance(error, NoModelError) and not runtime.shared():
        return [Button(label="Set up a model here", opens=Open(pane="Model"), look="primary")]
    return [Button(label="Open the library", opens=Open(pane="Library"))] if isinstance(error, NotFoundError) else []


def _reply_to(message: cl.Message, turn: work.Turn) -> Reply:
    turn.check()
    runtime.count_turn()
    if message.elements:
        return _with_files(message, turn)
    payload = (message.metadata or {}).get("request")
    if payload is None and builds.is_document(message.content):
        return builds.offer(message.content)
    if payload is None and (offer := corrections.offer(message.content)):
        return offer
    match request := parse(REQUEST, {"kind": "ask", "turn": message.content} if payload is None else payload):
        case Use():
            return switching.to_listed(request.kb)
        case Paste():
            return builds.from_text(request.name, request.text, turn)
        case Build():
            return builds.from_waiting(request, turn)
        case Correct():
            return corrections.correct(request, turn)
        case LocalModel():
            outcome = model_setup.use_local(turn)
            waiting = list(runtime.verus().waiting())
            return builds.from_waiting(Build(name=waiting[-1]), turn) if waiting else Reply([markup.escape(outcome)])
        case Ask(instead_of=str(name)):
            runtime.store().drop_upload(runtime.owner(), name)
    return questions.answer(request, turn)


def _with_files(message: cl.Message, turn: work.Turn) -> Reply:
    """A question sent along with the files is put to the new knowledge base."""
    if len(message.elements) > MAX_FILES:
        raise InputError(f"One knowledge base takes up to {MAX_FILES} files.")
    uploads = [Upload(element.name, Path(element.path).read_bytes()) for element in message.elements if element.path]
    reply = builds.from_files(uploads, turn)
    if reply.profile and "?" in message.content:
        answered = questions.answer(Ask(turn=message.content), turn)
        return Reply([*reply.blocks, "---", *answered.blocks], answered.buttons, answered.answer, reply.profile)
    return reply
