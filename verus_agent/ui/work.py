"""Runs the turns of a conversation one at a time, off the event loop, with visible steps and a Stop that stops."""

import asyncio
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import chainlit as cl
from chainlit.utils import utc_now

from verus_agent.errors import InputError, VerusError
from verus_agent.logic import Job, Progress
from verus_agent.ui import markup

MAX_QUEUED_TURNS = 20
MAX_STEP_TEXT = 20_000

T = TypeVar("T")

_ICONS = {"tool": "calculator", "llm": "sparkles", "run": "list-checks"}
_log = logging.getLogger(__name__)
_turns: dict[str, dict[asyncio.Task[Any], "Turn"]] = {}


class Turn(Job):
    """A Job whose steps show in the chat."""

    def __init__(self) -> None:
        super().__init__(self.report)
        self._loop = asyncio.get_running_loop()
        self._reports: asyncio.Queue[Progress | None] = asyncio.Queue()
        self._steps: dict[str, cl.Step] = {}
        self._parent = cl.context.current_step

    def report(self, progress: Progress) -> None:
        """Show a step, or its new state. Any thread may call this."""
        self._loop.call_soon_threadsafe(self._reports.put_nowait, progress)

    async def run(self, function: Callable[["Turn"], T]) -> T:
        working = asyncio.create_task(asyncio.to_thread(function, self))
        working.add_done_callback(lambda _: self._reports.put_nowait(None))
        showing = asyncio.create_task(self._show_steps())
        try:
            await asyncio.shield(showing)
        except asyncio.CancelledError:
            # The next turn may start only when this one has let go of the conversation.
            self.stop()
            await showing
            working.exception()
            raise
        return working.result()

    async def _show_steps(self) -> None:
        while progress := await self._reports.get():
            known = self._steps.get(progress.id)
            step = self._steps[progress.id] = known or self._new_step(progress)
            step.name = progress.name
            step.input = markup.fenced(progress.input[:MAX_STEP_TEXT], "input")
            step.output = markup.fenced(progress.output[:MAX_STEP_TEXT], "result")
            step.is_error = progress.failed and not self.stopped
            step.end = utc_now() if progress.done else None
            await (step.update() if known else step.send())

    def _new_step(self, progress: Progress) -> cl.Step:
        parent_id = self._parent.id if self._parent else None
        step = cl.Step(type=progress.kind, parent_id=parent_id, icon=_ICONS[progress.kind], show_input="text")
        step.start = utc_now()
        return step


async def next_turn() -> Turn:
    """Wait for this conversation's earlier turns, from any tab. The turn lasts as long as the calling task."""
    thread, task = cl.context.session.thread_id, asyncio.current_task()
    assert task is not None
    queue = _turns.setdefault(thread, {})
    if len(queue) >= MAX_QUEUED_TURNS:
        raise InputError(f"{MAX_QUEUED_TURNS} turns are already waiting. Let them finish, or press Stop.")
    earlier, turn = list(queue), Turn()
    queue[task] = turn

    def leave(_: object) -> None:
        del queue[task]
        if not queue:
            del _turns[thread]

    task.add_done_callback(leave)
    if earlier:
        await cl.context.emitter.task_start()
        await asyncio.wait(earlier)
        # The end of the turn before took the Stop button away.
        await cl.context.emitter.task_start()
    return turn


def rejoin() -> None:
    """A page that is reloaded in the middle of a turn can still stop it, and reloads again for its reply."""
    resuming = asyncio.current_task()
    assert resuming is not None

    async def watch() -> None:
        # Chainlit takes the Stop button away when it has resumed the chat.
        await asyncio.wait([resuming])
        await next_turn()
        await cl.context.emitter.emit("reload", {})

    if cl.context.session.thread_id in _turns:
        cl.context.session.current_task = asyncio.create_task(watch())


def stop_turns() -> None:
    for turn in _turns.get(cl.context.session.thread_id, {}).values():
        turn.stop()


def describe(error: Exception) -> str:
    """Any failure as a message for a person."""
    if isinstance(error, VerusError):
        return str(error)
    _log.error("A turn failed.", exc_info=error)
    return "Something went wrong on my side, and the server's log has the cause. Your case is safe; please try again."
