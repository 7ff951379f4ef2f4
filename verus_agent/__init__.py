"""Answers questions about a rules document with a solver, and shows why."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verus_agent.api import Chat, Verus
    from verus_agent.errors import VerusError
    from verus_agent.logic import Answer, Job, Judgement, KnowledgeBase, Query, Upload
    from verus_agent.settings import Settings

__all__ = ["Answer", "Chat", "Job", "Judgement", "KnowledgeBase", "Query", "Settings", "Upload", "Verus", "VerusError"]

_HOMES = {"Chat": "api", "Verus": "api", "VerusError": "errors", "Settings": "settings"}


def __getattr__(name: str) -> object:
    """Import on first use: solver workers and `--help` import this package, and need none of it."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'logic')}"), name)
