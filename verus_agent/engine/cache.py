"""Compiled programs on disk, as JSON, so that a stored knowledge base reopens without parsing.

The cache is only ever a shortcut: a file that is missing, damaged or unwritable means compiling again.
"""

import json
import os
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from verus_agent.engine.language.program import Program
from verus_agent.engine.limits import MAX_CACHE_BYTES


@cache
def _engine_version() -> str:
    """Any change to the engine's own source makes every older entry a miss."""
    digest = sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


class DiskCache:
    def __init__(self, folder: Path, max_bytes: int = MAX_CACHE_BYTES) -> None:
        self.folder, self.max_bytes = folder, max_bytes

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}-{_engine_version()}.program"

    def get(self, key: str) -> Program | None:
        with suppress(OSError, ValueError, LookupError, TypeError):
            checksum, _, body = self._path(key).read_bytes().partition(b"\n")
            if checksum == _checksum(key, body):
                program = Program.from_json(json.loads(body))
                with suppress(OSError):
                    os.utime(self._path(key))
                return program
        return None

    def put(self, key: str, program: Program) -> None:
        body = json.dumps(program.to_json(), separators=(",", ":")).encode()
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self.folder, suffix=".program", delete=False) as file:
                file.write(_checksum(key, body) + b"\n" + body)
            Path(file.name).replace(self._path(key))
            self._trim()

    def _trim(self) -> None:
        """Keep the most recently used."""
        entries = sorted(((path.stat(), path) for path in self.folder.glob("*.program")), key=lambda e: -e[0].st_mtime)
        total = 0
        for stat, path in entries:
            total += stat.st_size
            if total > self.max_bytes:
                path.unlink(missing_ok=True)


def _checksum(key: str, body: bytes) -> bytes:
    return sha256(key.encode() + body).hexdigest().encode()
