"""A turn to a Plan, by the built-in reader, a small model under a grammar, or a large model."""

from verus_agent.understand.routing import Reader

__all__ = ["Reader"]
