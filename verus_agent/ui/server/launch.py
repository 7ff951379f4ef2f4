"""Starts the app, by itself or under Chainlit's own command."""

import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from contextlib import ExitStack, suppress
from pathlib import Path

from verus_agent import resources
from verus_agent.api import Verus
from verus_agent.errors import SetupError, VerusError
from verus_agent.settings import Settings, load_settings
from verus_agent.ui.server.guards import Site

# Chainlit would start a chat bot, or move its routes, for any of these.
_STRAY_VARIABLES = ("DISCORD_BOT_", "SLACK_", "TEAMS_APP_", "CHAINLIT_")


def serve(settings: Settings, host: str = "127.0.0.1", port: int = 8000, headless: bool = False) -> None:
    """Serve until interrupted; port 0 takes any free one. SetupError if the address is taken or unsafe."""
    with ExitStack() as cleanup, suppress(KeyboardInterrupt):
        verus, site, folder = _prepare(settings, host, cleanup)
        listener = cleanup.enter_context(_listen(host, port))
        (folder / ".chainlit").mkdir()
        shutil.copy(resources.folder(".chainlit") / "config.toml", folder / ".chainlit")
        os.environ.update(CHAINLIT_APP_ROOT=str(folder), CHAINLIT_ENV_FILE=os.devnull)
        logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(name)s: %(message)s")
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, signal.default_int_handler)

        from verus_agent.ui.server import wiring

        wiring.install(verus, site, folder)
        wiring.run(listener, site.url(listener.getsockname()[1]), headless)


def join_chainlit() -> None:
    """Set the app up inside `chainlit run`, which then does the serving."""
    from chainlit.config import config

    from verus_agent.ui.server import wiring

    # Chainlit turns on every library's chatter, and the HTTP client's names each URL that it calls.
    logging.getLogger().setLevel(logging.WARNING)
    logging.getLogger("chainlit").setLevel(logging.INFO)
    with ExitStack() as cleanup:
        try:
            if config.run.root_path or config.run.watch:
                raise SetupError("This app runs without --root-path and --watch.")
            verus, site, folder = _prepare(load_settings(), config.run.host, cleanup)
            # Chainlit would report success on a busy port.
            _listen(config.run.host, config.run.port).close()
        except VerusError as error:
            sys.exit(f"Error: {error}")
        wiring.install(verus, site, folder, on_exit=cleanup.pop_all().close)


def _prepare(settings: Settings, host: str, cleanup: ExitStack) -> tuple[Verus, Site, Path]:
    verus = Verus(settings)
    cleanup.callback(verus.close)
    site = Site(host, settings.public_url, shared=bool(verus.store.accounts.names()))
    folder = _run_folder(settings.home.expanduser().absolute() / "run")
    cleanup.callback(shutil.rmtree, folder, ignore_errors=True)
    for name in [name for name in os.environ if name.startswith(_STRAY_VARIABLES)]:
        del os.environ[name]
    return verus, site, folder


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"Cannot listen on {host}, port {port}: {cause}. Choose another with --port.") from error
    # Connections inherit this. A turn is many small writes, and each would otherwise wait for the last one's receipt.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run_folder(parent: Path) -> Path:
    """A private folder for this run's passing files. Those that killed runs left behind are removed."""
    import psutil

    machine = socket.gethostname()
    try:
        parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for old in parent.glob(f"{machine}+*+*"):
            pid = old.name.split("+")[-2]
            if pid.isdecimal() and (int(pid) == os.getpid() or not psutil.pid_exists(int(pid))):
                shutil.rmtree(old, ignore_errors=True)
        return Path(tempfile.mkdtemp(prefix=f"{machine}+{os.getpid()}+", dir=parent))
    except OSError as error:
        raise SetupError(f"Cannot write to {parent}: {error.strerror}. Set VERUS_HOME.") from error
