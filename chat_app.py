"""The entry for `chainlit run chat_app.py`: the app of `verus-agent chat`, with the same guards."""

from verus_agent.ui import join_chainlit

join_chainlit()
