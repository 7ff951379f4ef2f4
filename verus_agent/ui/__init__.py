"""The browser app. Importing this does not import Chainlit, which is slow and writes to the working folder."""

from verus_agent.ui.server.launch import join_chainlit, serve

__all__ = ["join_chainlit", "serve"]
