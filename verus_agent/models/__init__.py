"""The large model (LangChain or llama.cpp) and the small one (llama.cpp), behind one narrow interface."""

from verus_agent.models.cache import CallCache, cached, forget
from verus_agent.models.choose import SETUP_HELP, Probe, open_llm, open_slm, pending_downloads, probe
from verus_agent.models.interface import Completion, LanguageModel, Message, SmallModel
from verus_agent.models.replies import ask, parse_json, unfence
from verus_agent.models.weights import Download, download

__all__ = [
    "SETUP_HELP",
    "CallCache",
    "Completion",
    "Download",
    "LanguageModel",
    "Message",
    "Probe",
    "SmallModel",
    "ask",
    "cached",
    "download",
    "forget",
    "open_llm",
    "open_slm",
    "parse_json",
    "pending_downloads",
    "probe",
    "unfence",
]
