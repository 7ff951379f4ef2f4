"""Scores multiple-choice files in Logic-LM's layout: a context is formalized, then its questions are asked."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from verus_agent import resources
from verus_agent.api import Verus
from verus_agent.errors import InputError, ModelError
from verus_agent.evaluation.files import read_list
from verus_agent.evaluation.running import Group, run
from verus_agent.evaluation.scores import Grade, Result
from verus_agent.formalize import Refinement
from verus_agent.logic import Job, KnowledgeBase, Record, Upload
from verus_agent.models import Message

Split = Literal["all", "tuning", "final"]

FINAL_QUESTIONS = 50
SEEN_ON_OPENING = 2
"""Anyone who opens a file sees its first questions, so their contexts are never in the final part."""
LESSER_LEVELS: tuple[Refinement, ...] = ("none", "syntax", "both")


class Item(Record):
    id: str | int
    context: str
    question: str
    options: tuple[str, ...]
    answer: str

    @property
    def turn(self) -> str:
        return "\n".join([self.question, *self.options])

    def outcome(self, chosen: Sequence[object]) -> Grade:
        if len(chosen) != 1:
            return "abstained"
        return "right" if str(chosen[0]).strip("(). ").upper() == self.answer.upper() else "wrong"


def select(file: Path, split: Split, seed: int) -> list[Item]:
    """One part of a file, in a seeded order. No context is in both parts."""
    items = read_list(file, TypeAdapter(list[Item]))
    if len(_by_id(items)) < len(items):
        raise InputError(f"{file} has two questions with one id.")
    by_context = _by_context(items)
    seen = {item.context for item in items[:SEEN_ON_OPENING]}
    contexts = random.Random(seed).sample(list(by_context), len(by_context))
    ordered = [item for context in contexts for item in by_context[context]]
    final = [item for item in ordered if item.context not in seen][:FINAL_QUESTIONS]
    held_out = {item.context for item in final}
    return {"all": ordered, "final": final, "tuning": [item for item in ordered if item.context not in held_out]}[split]


def score(verus: Verus, items: Sequence[Item], refinement: Refinement) -> list[Result]:
    def build(context: str, job: Job) -> KnowledgeBase:
        return verus.draft(Upload("context.md", context.encode()), refinement=refinement, job=job)

    def judge(kb: KnowledgeBase, item: Item, job: Job) -> Result:
        answer = verus.chat(kb, keep=False).ask(item.turn, job)
        labels = {option.partition(")")[0].strip("( ") for option in item.options}
        chosen = [option for option in answer.options if option in labels] if answer.status == "answered" else []
        return Result(
            id=str(item.id),
            outcome=item.outcome(chosen),
            task=answer.task,
            executed=answer.status == "answered",
            turns=(item.context, item.turn),
            problem=f"The label is {item.answer}.",
            answer=answer,
        )

    groups = [Group(partial(build, context), _by_id(some)) for context, some in _by_context(items).items()]
    return run(verus, groups, judge)


def score_alone(verus: Verus, items: Sequence[Item]) -> list[Result]:
    """The baseline: the same LLM, with the context and no solver."""
    llm = verus.cached_llm()

    def judge(_: KnowledgeBase, item: Item, job: Job) -> Result:
        messages = [Message("system", resources.prompt("baseline")), Message("user", f"{item.context}\n\n{item.turn}")]
        try:
            chosen = re.findall(r"Answer:\W*([A-Z])\b", llm.complete(messages, job).text)[-1:]
        except ModelError:
            chosen = []
        return Result(id=str(item.id), outcome=item.outcome(chosen), executed=bool(chosen))

    return run(verus, [Group(lambda _: KnowledgeBase(code=""), _by_id(items))] if items else [], judge)


def _by_context(items: Sequence[Item]) -> dict[str, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[item.context].append(item)
    return groups


def _by_id(items: Sequence[Item]) -> dict[str, Item]:
    return {str(item.id): item for item in items}
