"""Which names the store takes."""

import re
from hashlib import sha256

from verus_agent.errors import InputError

MAX_NAME = 100

_ACCOUNT = re.compile(r"[a-z0-9][a-z0-9._-]*")


def check_kb_name(name: str) -> None:
    """Refuse a name that could not be typed back: `/` and `@` are taken by `owner/name@version`."""
    if not (0 < len(name) <= MAX_NAME and name.isprintable() and name == name.strip()) or set(name) & set("/@"):
        raise InputError(
            f"{name[:MAX_NAME]!r} cannot name a knowledge base. "
            f"Use 1 to {MAX_NAME} printable characters, with no / or @ and no space at either end."
        )


def check_account_name(name: str) -> None:
    """ASCII only, so that nobody can share a knowledge base under a look-alike of a colleague's name."""
    if len(name) > MAX_NAME or not _ACCOUNT.fullmatch(name):
        raise InputError(
            f"{name[:MAX_NAME]!r} cannot name an account. "
            f"Use up to {MAX_NAME} letters, digits, dots, dashes and underscores, starting with a letter or digit."
        )


def digest(key: str) -> str:
    """A key of any length and content as one that fits an index."""
    return sha256(key.encode(errors="surrogatepass")).hexdigest()
