"""What the page's handlers need from the server: whose request this is, and which Conversation its thread holds."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from chainlit.context import context
from chainlit.user import User

from verus_agent.api import Verus
from verus_agent.store import Store

P = ParamSpec("P")
T = TypeVar("T")

_root: Verus
_shared: bool
_queue = ThreadPoolExecutor(1, "history")


def start(root: Verus, *, sign_in: bool) -> None:
    global _root, _shared
    _root, _shared = root, sign_in


def shared() -> bool:
    """Whether people sign in."""
    return _shared


def store() -> Store:
    return _root.store


def owner(user: User | None = None) -> str:
    """The name of this user, or of the session's."""
    if not _shared:
        return _root.owner
    user = user or context.session.user
    if user is None:
        raise PermissionError("Nobody is signed in.")
    return user.identifier


def verus(user: User | None = None) -> Verus:
    """The API as this user, or as the session's."""
    return _root.as_owner(owner(user)) if _shared else _root


def conversation_id() -> str | None:
    thread = store().history.thread(owner(), context.session.thread_id)
    return thread.conversation_id if thread else None


def tie(conversation_id: str) -> None:
    """Make this the Conversation of the session's thread, and delete the one that it replaces."""
    store().history.tie(owner(), context.session.thread_id, conversation_id)


def tie_first(conversation_id: str) -> str:
    """The Conversation of the session's thread: this one, unless it has one by now."""
    return store().history.tie_first(owner(), context.session.thread_id, conversation_id)


def count_turn() -> None:
    """InputError when a signed-in person is past the rate."""
    if _shared:
        store().count_turn(owner())


async def in_order(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Run a short call to the store after all those asked for before it.

    Chainlit writes each step from a task of its own, so without one queue a step's start could overwrite its end.
    """
    return await asyncio.get_running_loop().run_in_executor(_queue, partial(call, *args, **kwargs))


async def flush() -> None:
    """Wait until all that has been sent to the page is stored."""
    await asyncio.sleep(0)
    await in_order(lambda: None)
