"""Results as plain text, by templates over the annotations. No language model, so no text disagrees with the solver."""

from verus_agent.wording.reply import lead, shown_reasons
from verus_agent.wording.words import Words

__all__ = ["Words", "lead", "shown_reasons"]
