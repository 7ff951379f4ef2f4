"""Passages to a checked KnowledgeBase and its report."""

from verus_agent.formalize.importing import import_kb

__all__ = ["import_kb"]
