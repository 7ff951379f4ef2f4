"""What every request must pass: its Host and Origin, its route and its size. Responses get the security headers."""

import re
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from verus_agent.errors import SetupError

MAX_BODY_BYTES = 2**20
UPLOAD_PATH = "/project/file"

# Chainlit compiles custom elements in the browser, which takes eval.
POLICY = (
    "default-src 'self'; script-src 'self' 'unsafe-inline' 'unsafe-eval'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; font-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)

_HOST = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(:\d{1,5})?")
_FILES = re.compile(r"/project/(thread/[^/]+/)?file/")
# The page uses few of Chainlit's routes. The rest (sharing, feedback, MCP, editing elements) stay shut.
_SHUT_READS = re.compile(r"/(project/share|auth/oauth|copilot|docs|redoc|openapi\.json)(/|$)")
_OPEN_WRITES = {
    "POST": {
        "/auth/header",
        "/login",
        "/logout",
        "/project/action",
        "/project/threads",
        "/set-session-cookie",
        "/ws/socket.io/",
        UPLOAD_PATH,
    },
    "PUT": {"/project/thread"},
    "DELETE": {"/project/thread"},
}


class Site:
    """Where the app may be reached. Without sign-in (`shared`), that is this machine alone."""

    def __init__(self, host: str, public_url: str | None, *, shared: bool) -> None:
        if not shared and (public_url or not _is_loopback(host)):
            raise SetupError(
                f"Serving on {'VERUS_PUBLIC_URL' if public_url else repr(host)} needs sign-in, or anyone who reached "
                "it could read every conversation. Make an account first: verus-agent users add NAME"
            )
        self.shared = shared
        self._host = host
        self._origin = _origin_of(public_url) if public_url else None
        self._names = {host.lower(), socket.gethostname().lower(), urlsplit(self._origin or "").hostname}

    @property
    def secure(self) -> bool:
        return (self._origin or "").startswith("https:")

    def url(self, port: int) -> str:
        address = _address(self._host)
        host = "127.0.0.1" if not self._host or (address and address.is_unspecified) else self._host
        host = "::1" if self._host == "::" else host
        return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"

    def refusal(self, scope: Scope) -> str | None:
        """A foreign Host is how DNS rebinding shows; a foreign Origin is another site's script."""
        headers = Headers(scope=scope)
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        match = _HOST.fullmatch(host)
        if match is None or not self._answers_to(match[1].strip("[]")):
            return "This server does not answer to that host name. Its operator can set VERUS_PUBLIC_URL."
        if origin is not None and origin.lower() not in (self._origin, f"http://{host}", f"https://{host}"):
            return "Requests from other sites are refused."
        if not self.shared and not _is_loopback((scope.get("client") or ("",))[0]):
            return "Without sign-in, this server answers only its own machine."
        return None

    def _answers_to(self, name: str) -> bool:
        return _is_loopback(name) or (self.shared and (name in self._names or _address(name) is not None))


class Guards:
    """ASGI middleware, for HTTP and WebSocket alike."""

    def __init__(self, app: ASGIApp, site: Site, max_upload_bytes: int) -> None:
        self._app = app
        self._site = site
        self._max_upload_bytes = max_upload_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await self._http(scope, receive, self._with_headers(scope["path"], send))
        elif scope["type"] == "websocket" and self._site.refusal(scope):
            await send({"type": "websocket.close", "code": 1008})
        else:
            await self._app(scope, receive, send)

    async def _http(self, scope: Scope, receive: Receive, send: Send) -> None:
        limit = MAX_BODY_BYTES + (self._max_upload_bytes if scope["path"] == UPLOAD_PATH else 0)
        length = Headers(scope=scope).get("content-length", "")
        app = self._app
        if cause := self._site.refusal(scope):
            app = refuse(403, cause)
        elif not _is_open(scope["method"], scope["path"]):
            app = refuse(404, "Not found.")
        elif length.isdecimal() and int(length) > limit:
            app = refuse(413, _too_large(limit))
        await app(scope, _at_most(limit, receive), send)

    def _with_headers(self, path: str, send: Send) -> Send:
        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                if self._site.secure:
                    message["headers"] = [
                        (name, value + b"; Secure" if name == b"set-cookie" else value)
                        for name, value in message["headers"]
                    ]
                headers = MutableHeaders(scope=message)
                # An uploaded file, whatever type it claims, must never run as a page of this site.
                headers["content-security-policy"] = f"sandbox; {POLICY}" if _FILES.match(path) else POLICY
                headers["x-content-type-options"] = "nosniff"
                headers["referrer-policy"] = "same-origin"
                if path.startswith("/project/"):
                    headers["cache-control"] = "no-store"
            await send(message)

        return sending


def refuse(status: int, cause: str) -> JSONResponse:
    return JSONResponse({"detail": cause}, status)


def _is_open(method: str, path: str) -> bool:
    if method in ("GET", "HEAD"):
        return path.isprintable() and not _SHUT_READS.match(path)
    return path in _OPEN_WRITES.get(method, ())


def _too_large(limit: int) -> str:
    return f"That is more than this server takes at once ({limit // 2**20} MB)."


def _at_most(limit: int, receive: Receive) -> Receive:
    """Holds a body that came without a length to the limit too."""
    seen = 0

    async def receiving() -> Message:
        nonlocal seen
        message = await receive()
        seen += len(message.get("body", b""))
        if seen > limit:
            raise HTTPException(413, _too_large(limit))
        return message

    return receiving


def _address(host: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _origin_of(public_url: str) -> str:
    """The URL as a browser spells it in Origin."""
    scheme, _, host = public_url.lower().removesuffix("/").partition("://")
    if scheme not in ("http", "https") or not _HOST.fullmatch(host):
        raise SetupError("VERUS_PUBLIC_URL must look like https://HOST or http://HOST:PORT, with no path.")
    return f"{scheme}://{host.removesuffix(':443' if scheme == 'https' else ':80')}"
