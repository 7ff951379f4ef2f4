"""A Query to an Answer, by IDP-Z3 and Z3 in worker processes. See docs/engine.md."""

from verus_agent.engine.client import Engine

__all__ = ["Engine"]
