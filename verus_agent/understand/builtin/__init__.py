"""The reader that needs no generative model. `docs/builtin-reader.md` says how it works."""

from verus_agent.understand.builtin.reader import Reading, read

__all__ = ["Reading", "read"]
