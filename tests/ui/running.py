"""The real app as a process of its own, on a free port of this machine."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress

import httpx
import psutil

START_SECONDS = 180
PASSWORD = "correct horse battery"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class App:
    def __init__(self, folder, environment, command=None):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.environment = environment
        self.process = None
        self._command = command or [sys.executable, "-c", "from verus_agent.cli import main; main()", "chat"]
        self._log = folder.with_name(f"app-{self.port}.log")
        folder.mkdir(exist_ok=True)

    @property
    def log(self):
        return self._log.read_text()

    def launch(self, *options):
        with self._log.open("a") as log:
            self.process = subprocess.Popen(
                [*self._command, "--headless", "--port", str(self.port), *options],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        return self.process

    def start(self):
        self.launch()
        deadline = time.monotonic() + START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(httpx.TransportError):
                if httpx.get(f"{self.url}/health", timeout=START_SECONDS, trust_env=False).is_success:
                    return self
            time.sleep(0.2)
        self.kill()
        raise AssertionError(f"The app did not start:\n{self.log}")

    def kill(self):
        """kill -9, its workers too."""
        if self.process and self.process.poll() is None:
            workers = psutil.Process(self.process.pid).children(recursive=True)
            self.process.kill()
            self.process.wait()
            for worker in workers:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()


def own_environment(home, **variables):
    """For an app that outlives one test: its own data folder and no provider."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("VERUS_", "OPENAI_"))}
    return {**inherited, "VERUS_HOME": str(home), "VERUS_LLM": "none", **variables}


def sign_in(page, name, password=PASSWORD):
    page.fill("#email", name)
    page.fill("#password", password)
    page.click("button[type=submit]")
    page.wait_for_selector("#chat-input")
