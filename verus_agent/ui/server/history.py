"""Chainlit's data layer over the store. Chainlit's own loses writes on SQLite and pastes browsers' ids into SQL."""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast
from urllib.parse import quote

from chainlit.context import ChainlitContextException, context
from chainlit.data.base import BaseDataLayer
from chainlit.element import Element, ElementDict
from chainlit.server import UserParam
from chainlit.step import StepDict
from chainlit.types import Feedback, PageInfo, PaginatedResponse, Pagination, ThreadDict, ThreadFilter
from chainlit.user import PersistedUser, User
from starlette.exceptions import HTTPException
from starlette.responses import Response

from verus_agent.store import Thread
from verus_agent.ui.server import runtime, sockets

FILE_ROUTE = "/project/thread/{thread_id}/file/{element_id}"
MAX_PAGE = 100
MAX_TITLE = 120


class StoredHistory(BaseDataLayer):
    """A session writes as its user. Chainlit's routes and socket check a thread's author before they hand it out."""

    def __init__(self) -> None:
        self._history = runtime.store().history

    async def get_user(self, identifier: str) -> PersistedUser:
        return PersistedUser(id=identifier, identifier=identifier, createdAt="")

    async def create_user(self, user: User) -> PersistedUser:
        return await self.get_user(user.identifier)

    async def create_step(self, step_dict: StepDict) -> None:
        await _in_session(self._history.put_step, dict(step_dict))

    async def update_step(self, step_dict: StepDict) -> None:
        await self.create_step(step_dict)

    async def delete_step(self, step_id: str) -> None:
        await _in_session(self._history.delete_step, step_id)

    async def create_element(self, element: Element) -> None:
        def put(owner: str, thread_id: str, body: dict[str, Any]) -> None:
            data = _content(element)
            if data is not None:
                body["url"] = FILE_ROUTE.format(thread_id=thread_id, element_id=quote(element.id, safe=""))
            self._history.put_element(owner, thread_id, body, data)

        if element.for_id:
            # The key names a file of this session, which a later one will not have.
            await _in_session(put, {**element.to_dict(), "chainlitKey": None})

    async def get_element(self, thread_id: str, element_id: str) -> ElementDict | None:
        found = await runtime.in_order(
            self._history.element, await self.get_thread_author(thread_id), thread_id, element_id
        )
        return cast(ElementDict, found[0]) if found else None

    async def delete_element(self, element_id: str, thread_id: str | None = None) -> None:
        await _in_session(self._history.delete_element, element_id)

    async def get_thread_author(self, thread_id: str) -> str:
        return await runtime.in_order(self._history.owner_of, thread_id) or ""

    async def get_thread(self, thread_id: str) -> ThreadDict | None:
        def read() -> ThreadDict | None:
            owner = self._history.owner_of(thread_id) or ""
            if (thread := self._history.thread(owner, thread_id)) is None or thread.name is None:
                return None
            return _thread_dict(thread, self._history.steps(owner, thread_id), self._history.elements(owner, thread_id))

        return await runtime.in_order(read)

    async def list_threads(self, pagination: Pagination, filters: ThreadFilter) -> PaginatedResponse[ThreadDict]:
        size = max(1, min(pagination.first, MAX_PAGE))
        found = await runtime.in_order(
            self._history.threads, filters.userId or "", size + 1, after=pagination.cursor, search=filters.search or ""
        )
        page = found[:size]
        first, last = (page[0].id, page[-1].id) if page else (None, None)
        info = PageInfo(hasNextPage=len(found) > size, startCursor=first, endCursor=last)
        return PaginatedResponse(pageInfo=info, data=[_thread_dict(thread, [], []) for thread in page])

    async def update_thread(
        self,
        thread_id: str,
        name: str | None = None,
        user_id: str | None = None,
        metadata: dict[str, Any] | None = None,
        tags: list[str] | None = None,
    ) -> None:
        """Of Chainlit's session state only the profile is kept: the Conversation holds the rest."""
        try:
            owner, profile = runtime.owner(context.session.user), context.session.chat_profile
        except ChainlitContextException:
            owner, profile = await self.get_thread_author(thread_id), None
        title = None if name is None else " ".join(name.split())[:MAX_TITLE] or "Untitled"

        def write() -> None:
            if user_id:
                self._history.open(owner, thread_id)
            self._history.update(owner, thread_id, name=title, details={"chat_profile": profile} if profile else None)

        await runtime.in_order(write)

    async def delete_thread(self, thread_id: str) -> None:
        await sockets.end_sessions(thread_id)
        await runtime.flush()
        await runtime.in_order(self._history.delete, await self.get_thread_author(thread_id), thread_id)

    async def close(self) -> None:
        await runtime.flush()

    # The page offers no feedback, favourites or debugger, and the guards shut their routes.

    async def upsert_feedback(self, feedback: Feedback) -> str:
        raise NotImplementedError

    async def delete_feedback(self, feedback_id: str) -> bool:
        raise NotImplementedError

    async def get_favorite_steps(self, user_id: str) -> list[StepDict]:
        return []

    async def build_debug_url(self) -> str:
        return ""


async def stored_file(thread_id: str, element_id: str, user: UserParam) -> Response:
    """The content of an element, for its owner."""
    found = await runtime.in_order(runtime.store().history.element, runtime.owner(user), thread_id, element_id)
    if found is None or found[1] is None:
        raise HTTPException(404, "There is no such file.")
    body, data = found
    # An upload's type is whatever the browser claimed. Charts need theirs.
    media_type = "application/json" if body.get("mime") == "application/json" else "application/octet-stream"
    name = quote(body["name"], safe="", errors="replace")
    return Response(
        data, media_type=media_type, headers={"content-disposition": f"attachment; filename*=UTF-8''{name}"}
    )


async def _in_session(write: Callable[[str, str, Any], None], value: object) -> None:
    await runtime.in_order(write, runtime.owner(), context.session.thread_id, value)


def _content(element: Element) -> bytes | None:
    if element.type == "custom":
        return None
    if element.path:
        return Path(element.path).read_bytes()
    return element.content.encode() if isinstance(element.content, str) else element.content


def _thread_dict(thread: Thread, steps: list[dict[str, Any]], elements: list[dict[str, Any]]) -> ThreadDict:
    return {
        "id": thread.id,
        # The sidebar sorts and groups by this, and people look for the day that they last wrote.
        "createdAt": datetime.fromtimestamp(thread.updated_at, UTC).isoformat(),
        "name": thread.name,
        "userId": thread.owner,
        "userIdentifier": thread.owner,
        "tags": None,
        "metadata": thread.details,
        "steps": cast(list[StepDict], steps),
        "elements": cast(list[ElementDict], elements),
    }
