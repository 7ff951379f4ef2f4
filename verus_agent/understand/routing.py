"""Gives each turn to the cheapest reader that is about as reliable for it as the best one set up."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from verus_agent.errors import StoppedError, VerusError
from verus_agent.logic import Conversation, Job, KnowledgeBase, Plan
from verus_agent.models import SETUP_HELP, LanguageModel, SmallModel
from verus_agent.settings import Settings
from verus_agent.understand import builtin, llm, slm
from verus_agent.understand.llm.options import listed_options

if TYPE_CHECKING:
    from verus_agent.engine import Engine

_log = logging.getLogger(__name__)

_NO_SLM = "VERUS_READER is slm, but no small model is set up. Set VERUS_SLM to local, a .gguf path or REPO:FILE."
_NO_LLM = f"VERUS_READER is llm, but no language model is set up.\n{SETUP_HELP}"
_NOT_PRIVATE = "VERUS_READER is llm, but VERUS_PRIVATE_TURNS keeps turns from any model other than VERUS_LLM=local."
_NO_CHOICE = "Reading a multiple-choice question needs a large language model. You can ask about each option instead."
_BUG = "Something went wrong while I was reading that. Please put it another way."


@dataclass(frozen=True)
class Reader:
    """Three readers, one Plan."""

    settings: Settings
    engine: "Engine"
    llm: LanguageModel | None = None
    slm: SmallModel | None = None

    def read(self, turn: str, kb: KnowledgeBase, conversation: Conversation, job: Job | None = None) -> Plan:
        """Raises nothing but StoppedError: a failure becomes a Plan whose message names the cause."""
        try:
            return self._route(turn, kb, conversation, job or Job())
        except StoppedError:
            raise
        except VerusError as error:
            return _refusal(str(error))
        except Exception:
            # The chat must outlive a fault in a reader.
            _log.exception("A reader failed")
            return Plan(intent="unclear", message=_BUG)

    def _route(self, turn: str, kb: KnowledgeBase, conversation: Conversation, job: Job) -> Plan:
        readers = self._model_readers(turn, kb, conversation, job)
        forced = self.settings.reader
        if forced in ("llm", "slm") and forced not in readers:
            return _refusal(_NO_SLM if forced == "slm" else _NOT_PRIVATE if self.llm else _NO_LLM)
        if forced == "llm":
            return readers[forced]()
        if listed_options(turn):
            return readers["llm"]() if forced == "auto" and "llm" in readers else _refusal(_NO_CHOICE)
        if forced == "slm":
            return readers[forced]()
        cheap = builtin.read(turn, kb, conversation)
        if cheap.confident or forced == "builtin" or not readers:
            return cheap.plan
        try:
            plan = next(iter(readers.values()))()
        except StoppedError:
            raise
        except VerusError as error:
            return _fall_back(cheap.plan, str(error))
        # The small model's doubt says less than the built-in reader's own answer or question.
        return cheap.plan if plan.reader == "slm" and plan.intent == "unclear" else plan

    def _model_readers(
        self, turn: str, kb: KnowledgeBase, conversation: Conversation, job: Job
    ) -> dict[str, Callable[[], Plan]]:
        """Those that may read this turn, best first."""

        def shown(model: LanguageModel, read: Callable[[], Plan]) -> Plan:
            with job.step(f"Read with {model.name}", "llm", turn) as step:
                plan = read()
                step.output = plan.model_dump_json(exclude_defaults=True)
            return plan

        readers: dict[str, Callable[[], Plan]] = {}
        # Even a server on this machine may pass text on, so only llama.cpp counts as private.
        if (large := self.llm) and (large.name.startswith("local:") or not self.settings.private_turns):
            readers["llm"] = lambda: shown(large, lambda: llm.read(turn, kb, conversation, large, self.engine, job))
        if small := self.slm:
            readers["slm"] = lambda: shown(small, lambda: slm.read(turn, kb, conversation, small, job))
        return readers


def _fall_back(plan: Plan, cause: str) -> Plan:
    """The built-in reader's reading, as it would stand with no model set up, with the cause."""
    if plan.intent == "off_topic":
        return _refusal(cause)
    return plan.model_copy(update={"warnings": (*plan.warnings, f"I read this without the language model. {cause}")})


def _refusal(message: str) -> Plan:
    return Plan(intent="off_topic", message=message)
