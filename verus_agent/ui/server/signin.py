"""Sign-in: passwords on a shared server, and one automatic user on a person's own machine.

Chainlit trusts a signed cookie until it expires. Ours also carries the account's stamp, which is checked
on each request, so a removed account or a changed password ends its sessions at once.
"""

import asyncio
import os

from chainlit.auth.cookie import get_token_from_cookies
from chainlit.auth.jwt import decode_jwt
from chainlit.config import config
from chainlit.session import WebsocketSession
from chainlit.user import User
from jwt import InvalidTokenError
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request, cookie_parser
from starlette.types import ASGIApp, Receive, Scope, Send

from verus_agent.errors import InputError
from verus_agent.ui.server import runtime
from verus_agent.ui.server.guards import UPLOAD_PATH, refuse

MAX_SESSION_BYTES = 500 * 2**20
"""Of uploads, in one open conversation."""


def install() -> None:
    os.environ["CHAINLIT_AUTH_SECRET"] = runtime.store().accounts.signing_secret()
    # Chainlit's decorators would swallow the refusal of too many tries.
    if runtime.shared():
        config.code.password_auth_callback = _by_password
    else:
        config.code.header_auth_callback = _as_local_user


def token_in(cookie_header: str) -> str | None:
    return get_token_from_cookies(cookie_parser(cookie_header))


def bearer(token: str | None) -> str | None:
    """Who holds this token, if it still stands."""
    try:
        user = decode_jwt(token or "")
    except InvalidTokenError:
        return None
    if not runtime.shared():
        return user.identifier if user.identifier == runtime.owner() else None
    stamp = runtime.store().accounts.stamp(user.identifier)
    return user.identifier if stamp and stamp == user.metadata.get("stamp") else None


class SignedIn:
    """ASGI middleware that turns away a request for private data before its body is read."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await _refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)


async def _refusal(request: Request) -> ASGIApp | None:
    path = request.scope["path"]
    if path == "/login" and request.method == "POST" and request.client:
        try:
            await asyncio.to_thread(runtime.store().accounts.count_try, request.client.host)
        except InputError as error:
            return refuse(429, str(error))
    private = path == "/user" or (path.startswith("/project/") and path != "/project/translations")
    if private and not await asyncio.to_thread(bearer, get_token_from_cookies(request.cookies)):
        return refuse(401, "Sign in first.")
    session = WebsocketSession.get_by_id(request.query_params.get("session_id", "")) if path == UPLOAD_PATH else None
    if session and sum(file["size"] for file in session.files.values()) > MAX_SESSION_BYTES:
        return refuse(413, "This conversation holds too many files. Start a new one.")
    return None


async def _by_password(name: str, password: str) -> User | None:
    name = name.strip().lower()
    try:
        stamp = await asyncio.to_thread(runtime.store().accounts.sign_in, name, password)
    except InputError as error:
        raise HTTPException(429, str(error)) from error
    return User(identifier=name, metadata={"stamp": stamp}) if stamp else None


async def _as_local_user(_: Headers) -> User:
    """Chainlit keeps history only for a user. The guards see to it that only this machine gets here."""
    return User(identifier=runtime.owner())
