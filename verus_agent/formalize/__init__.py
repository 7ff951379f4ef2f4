"""Passages to a checked KnowledgeBase and its report. `pipeline.py` reads top to bottom."""

from verus_agent.formalize.budget import PROMPT_BUDGET
from verus_agent.formalize.examples import check_examples
from verus_agent.formalize.importing import import_kb
from verus_agent.formalize.pipeline import Refinement, correct, estimate_tokens, formalize
from verus_agent.formalize.uploads import split_uploads
from verus_agent.formalize.vetting import vet

__all__ = [
    "PROMPT_BUDGET",
    "Refinement",
    "check_examples",
    "correct",
    "estimate_tokens",
    "formalize",
    "import_kb",
    "split_uploads",
    "vet",
]
