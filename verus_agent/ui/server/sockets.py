"""Checks what arrives on the socket before Chainlit or a handler sees it."""

import asyncio
import re
import shutil
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from chainlit.chat_context import chat_contexts
from chainlit.config import config
from chainlit.context import init_ws_context
from chainlit.server import sio
from chainlit.session import WebsocketSession, ws_sessions_id
from pydantic import BaseModel, Field, StringConstraints, ValidationError
from socketio.exceptions import ConnectionRefusedError as Refused

from verus_agent.ui.server import runtime, signin

Handler = Callable[..., Awaitable[Any]]

MIN_KEY_LENGTH = 16
STOP_SECONDS = 5

_UNUSED_EVENTS = (
    "audio_chunk",
    "audio_end",
    "audio_start",
    "chat_settings_change",
    "chat_settings_edit",
    "edit_message",
    "fetch_favorites",
    "message_favorite",
)
_KEY = re.compile(r"(?<![\w-])(?:sk-|gsk_|hf_|xai-|AIza)[A-Za-z0-9_-]{20,}")
_NO_KEY = "(key removed)"

Id = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$")]


class Hello(BaseModel):
    """Chainlit makes a folder, and later deletes it, by the name that the browser gives as `sessionId`."""

    sessionId: Id
    threadId: Id | Literal[""] | None = None
    chatProfile: str | None = Field(default=None, max_length=2000)
    clientType: Literal["webapp"]


class Said(BaseModel):
    id: Id
    output: Any
    command: str | None = None
    metadata: dict[str, Any] | None = None


class Attached(BaseModel):
    id: Id


class Turn(BaseModel):
    message: Said
    fileReferences: list[Attached] | None = None


def install() -> None:
    """Wrap every handler registered so far."""
    handlers: dict[str, Handler] = sio.handlers["/"]
    for event in _UNUSED_EVENTS:
        handlers.pop(event, None)
    handlers["client_message"] = _checked_turn(handlers["client_message"])
    for event in handlers.keys() - {"connect", "disconnect", "clear_session"}:
        handlers[event] = _while_signed_in(handlers[event])
    handlers["connect"] = _checked_hello(handlers["connect"])
    handlers["disconnect"] = _forgetting(handlers["disconnect"])


async def end_sessions(thread_id: str | None = None) -> None:
    """Stop the work and delete the files of one thread's open sessions, or of all."""
    for session in list(ws_sessions_id.values()):
        if thread_id in (None, session.thread_id):
            await asyncio.create_task(_stop(session))
            session.files.clear()
            shutil.rmtree(session.files_dir, ignore_errors=True)


async def _stop(session: WebsocketSession) -> None:
    if (task := session.current_task) and not task.done():
        init_ws_context(session)
        task.cancel()
        if config.code.on_stop:
            await config.code.on_stop()
        # A turn that ended later would store the conversation again.
        await asyncio.wait([task], timeout=STOP_SECONDS)


def _checked_hello(connect: Handler) -> Handler:
    async def checked(sid: str, environ: dict[str, Any], auth: object = None) -> Any:
        try:
            hello = Hello.model_validate(auth)
        except ValidationError as error:
            raise Refused("malformed request") from error
        token = signin.token_in(environ.get("HTTP_COOKIE", ""))
        if (name := await runtime.in_order(signin.bearer, token)) is None:
            raise Refused("authentication failed")
        if hello.threadId and await runtime.in_order(runtime.store().history.owner_of, hello.threadId) not in (
            None,
            name,
        ):
            raise Refused("authorization failed")
        try:
            await connect(sid, environ, hello.model_dump())
        except ConnectionRefusedError as error:
            # Chainlit raises the built-in error, which Socket.IO does not take for a refusal.
            raise Refused(str(error)) from error
        WebsocketSession.require(sid).token = token
        return True

    return checked


def _while_signed_in(handler: Handler) -> Handler:
    async def checked(sid: str, *arguments: object) -> Any:
        if (session := WebsocketSession.get(sid)) is None:
            return None
        if not await _stands(session):
            # The page then finds the sign-in form, or a new conversation.
            session.to_clear = True
            await sio.emit("reload", {}, to=sid)
            return None
        return await handler(sid, *arguments) if WebsocketSession.get(sid) else None

    return checked


async def _stands(session: WebsocketSession) -> bool:
    """Neither the account nor the thread has been deleted, here or on another replica."""
    begun = session.has_first_interaction
    # Lets a first message that has just arrived put its thread in the queue.
    await asyncio.sleep(0)

    def stands() -> bool:
        name = signin.bearer(session.token)
        if name is None or not begun:
            return name is not None
        thread = runtime.store().history.thread(name, session.thread_id)
        return thread is not None and thread.name is not None

    return await runtime.in_order(stands)


def _checked_turn(handler: Handler) -> Handler:
    async def checked(sid: str, payload: object = None) -> Any:
        try:
            turn = Turn.model_validate(payload)
        except ValidationError:
            return None
        if not isinstance(turn.message.output, str):
            return None
        session = WebsocketSession.require(sid)
        _forget_messages(session)
        checked_turn = turn.model_dump()
        text = _without_keys(turn.message.output.encode(errors="replace").decode(), session)
        checked_turn["message"].update(output=text, type="user_message", name=runtime.owner(session.user), createdAt="")
        return await handler(sid, checked_turn)

    return checked


def _without_keys(text: str, session: WebsocketSession) -> str:
    """A key pasted into the chat would be stored with the transcript."""
    key = runtime.verus(session.user).settings.openai_api_key
    # Servers that need no key are given short words for one.
    if key and len(key.get_secret_value()) >= MIN_KEY_LENGTH:
        text = text.replace(key.get_secret_value(), _NO_KEY)
    return _KEY.sub(_NO_KEY, text)


def _forgetting(disconnect: Handler) -> Handler:
    async def forgetting(sid: str, _reason: object = None) -> None:
        session = WebsocketSession.get(sid)
        await disconnect(sid)
        if session:
            _forget_messages(session)

    return forgetting


def _forget_messages(session: WebsocketSession) -> None:
    """Chainlit keeps each session's messages in memory for good. Nothing here reads them."""
    chat_contexts.pop(session.id, None)
