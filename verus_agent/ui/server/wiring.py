"""Fits the handlers, guards, sign-in and history into Chainlit, and runs it.

Chainlit has no settings for its folders or its page's links, so this module reaches into it. The release is pinned.
"""

import asyncio
import logging
import re
import socket
import warnings
import webbrowser
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
from pathlib import Path

import uvicorn
from chainlit import server
from chainlit.config import config

from verus_agent.api import Verus
from verus_agent.errors import SetupError
from verus_agent.ui.server import history, runtime, signin, sockets
from verus_agent.ui.server.guards import MAX_BODY_BYTES, Guards, Site

MAX_THREADS = 256
"""Turns and builds mostly wait, on a worker or a model. With only a few threads, slow ones would block the rest."""
SHUTDOWN_SECONDS = 3
SWEEP_SECONDS = 3600

_UI = Path(__file__).parent.parent
_OUTSIDE_LINK = re.compile(r'<link\b[^>]*href="https://[^>]*>')
_background: set[asyncio.Task[None]] = set()


def install(verus: Verus, site: Site, folder: Path, on_exit: Callable[[], object] = lambda: None) -> None:
    runtime.start(verus, sign_in=site.shared)
    _move_folders(folder)
    import_module("verus_agent.ui.app")
    signin.install()
    sockets.install()
    config.code.data_layer = history.StoredHistory

    async def shut_down() -> None:
        await _wind_down()
        on_exit()

    config.code.on_app_startup = _start_up
    config.code.on_app_shutdown = shut_down

    server.app.add_api_route(history.FILE_ROUTE, history.stored_file)
    # Ahead of Chainlit's catch-all route.
    server.app.router.routes.insert(0, server.app.router.routes.pop())
    upload = config.features.spontaneous_file_upload
    server.app.add_middleware(signin.SignedIn)
    server.app.add_middleware(Guards, site, ((upload and upload.max_size_mb) or 0) * 2**20)
    # Chainlit tries to call the profiles' hook re-entrantly, for overrides that this app does not use.
    warnings.filterwarnings("ignore", "coroutine .* was never awaited", RuntimeWarning, "chainlit.session")


def run(listener: socket.socket, url: str, headless: bool) -> None:
    """Serve without Chainlit's lifespan, which ends in `os._exit(0)` and so hides failures and skips all clean-up."""

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await _start_up()
            await super().startup(sockets)
            print(
                f"Verus is ready at {url} ({'sign-in is on; ' if runtime.shared() else ''}Ctrl-C stops it).", flush=True
            )
            if not headless:
                asyncio.get_running_loop().run_in_executor(None, webbrowser.open, url)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await super().shutdown(sockets)
            await _wind_down()

    options = uvicorn.Config(
        server.app,
        lifespan="off",
        log_config=None,
        access_log=False,
        server_header=False,
        ws_max_size=MAX_BODY_BYTES,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    Server(options).run([listener])


def _move_folders(folder: Path) -> None:
    """Passing files go to this run's private folder; the page's assets come from the package, and from nowhere else."""
    (folder / ".files").mkdir(exist_ok=True)
    vars(import_module("chainlit.config"))["FILES_DIRECTORY"] = folder / ".files"
    # Empty, so that there is no Readme button and Chainlit writes no welcome page of its own.
    for name in ("chainlit.md", "chainlit_en-US.md"):
        (folder / name).touch()
    config.root = str(folder)
    template: Callable[[str], str] = server.get_html_template
    vars(server).update(
        APP_ROOT=str(_UI),
        public_dir=str((_UI / "public").resolve()),
        get_html_template=lambda root_path: _OUTSIDE_LINK.sub("", template(root_path)),
    )


async def _start_up() -> None:
    asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(MAX_THREADS, "turn"))
    _background.add(asyncio.create_task(_sweep()))


async def _wind_down() -> None:
    for task in _background:
        task.cancel()
    await sockets.end_sessions()
    await runtime.flush()


async def _sweep() -> None:
    while True:
        try:
            await asyncio.to_thread(runtime.store().sweep)
        except SetupError as error:
            logging.getLogger(__name__).warning("%s", error)
        await asyncio.sleep(SWEEP_SECONDS)
