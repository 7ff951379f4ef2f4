"""FOLINT's advice, where the extra `lint` is installed.

It is under the GPL, patches the engine on import and fails on valid input, so it runs in a process of its own and
nothing depends on what it says.
"""

import re
import subprocess
import sys
import time
from contextlib import suppress
from importlib.util import find_spec
from tempfile import TemporaryFile

from verus_agent.logic import Finding, Job

MAX_SECONDS = 20
POLL_SECONDS = 0.1

_SCRIPT = "import sys; from folint.SCA import lint_fo; print(lint_fo(sys.stdin.read(), timing=False))"
_COMMAND = (sys.executable, "-P", "-X", "utf8", "-c", _SCRIPT)
_ADVICE = re.compile(r"^Warning: line ([1-9]\d*) .*?=> (.*)$", re.M)
_STYLE = re.compile(r"style|brackets|indentation|space|comment|duplicate line", re.I)


def folint_advice(code: str, job: Job) -> list[Finding]:
    """For code that the engine has loaded, so its errors are false alarms. Remarks on layout are dropped too."""
    if find_spec("folint") is None:
        return []
    return [
        Finding(kind="folint", severity="advice", line=int(line), message=f"FOLINT: {message.strip()}")
        for line, message in dict.fromkeys(_ADVICE.findall(_run(code, job)))
        if not _STYLE.search(message)
    ]


def _run(code: str, job: Job) -> str:
    deadline = time.monotonic() + MAX_SECONDS
    with TemporaryFile() as source:
        source.write(code.encode())
        source.seek(0)
        with subprocess.Popen(_COMMAND, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            try:
                while time.monotonic() < deadline:
                    job.check()
                    with suppress(subprocess.TimeoutExpired):
                        return process.communicate(timeout=POLL_SECONDS)[0].decode(errors="replace")
                return ""
            finally:
                process.kill()
