"""The public Python API: wires settings, store, models and engine together.

Everything blocks and may be called from any thread. A method whose name starts with an extra `a` is its async twin;
cancelling it stops the work.
"""

import asyncio
import copy
import re
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar
from uuid import uuid4

from verus_agent import documents, formalize
from verus_agent.agent import Agent
from verus_agent.engine import Engine
from verus_agent.engine.steps import Outcome
from verus_agent.errors import InputError, NoModelError, NotFoundError
from verus_agent.formalize import Refinement
from verus_agent.logic import (
    Answer,
    Case,
    Conversation,
    Difference,
    Example,
    Job,
    Judgement,
    KBEntry,
    KBRef,
    KnowledgeBase,
    Passage,
    Plan,
    Query,
    Situation,
    Step,
    Upload,
    Value,
)
from verus_agent.logic.record import encodable
from verus_agent.models import SETUP_HELP, LanguageModel, SmallModel, cached, open_llm, open_slm
from verus_agent.models.local import LocalModel
from verus_agent.settings import Settings, load_settings
from verus_agent.store import Store, check_kb_name
from verus_agent.store.bundled import bundled_entries, bundled_files, bundled_notes
from verus_agent.understand import Reader
from verus_agent.wording import Words
from verus_agent.wording.difference import word_difference
from verus_agent.wording.record import record
from verus_agent.wording.reply import finish, word

if TYPE_CHECKING:
    from langchain_core.tools import BaseTool

Files = str | Path | Upload | Sequence[str | Path | Upload]
KB = str | Path | KBRef | KnowledgeBase
"""`name`, `name@2`, `owner/name`, the path of a `.idp` file, or a knowledge base itself."""

_Result = TypeVar("_Result")


class _Shared:
    """What all the owners in one process share."""

    def __init__(self, settings: Settings) -> None:
        self.use_models(settings)
        self.store = Store(settings)
        self.engine = Engine(
            workers=settings.solver_workers,
            timeout=settings.solver_timeout,
            memory_mb=settings.solver_memory_mb,
            cache_dir=settings.home / "compiled",
        )
        self.bundled: dict[str, KnowledgeBase] = {}

    def use_models(self, settings: Settings) -> None:
        self.llm, self.slm, self.settings = open_llm(settings), open_slm(settings), settings


class Verus:
    """One person's knowledge bases and conversations. Close it, or use it in a `with` block.

    With `replay`, the LLM's readings of turns are cached as its builds are, so that a repeated run costs nothing.
    """

    def __init__(self, settings: Settings | None = None, owner: str = "local", *, replay: bool = False) -> None:
        self.owner = owner
        self._shared = _Shared(settings or load_settings())
        self._replay = replay
        self._may_open_files = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for model in (self.llm, self.slm):
            if isinstance(model, LocalModel):
                model.close()
        self.engine.close()
        self.store.close()

    @property
    def settings(self) -> Settings:
        return self._shared.settings

    @property
    def store(self) -> Store:
        return self._shared.store

    @property
    def engine(self) -> Engine:
        return self._shared.engine

    @property
    def llm(self) -> LanguageModel | None:
        return self._shared.llm

    @property
    def slm(self) -> SmallModel | None:
        return self._shared.slm

    def as_owner(self, owner: str) -> "Verus":
        """The same store, solver and models, for a person whose KB names must not be taken as paths on this machine."""
        other = copy.copy(self)
        other.owner, other._may_open_files = owner, False
        return other

    def use_models(self, settings: Settings) -> None:
        """Change the language models, for every owner."""
        self._shared.use_models(settings)

    def kbs(self) -> list[KBEntry]:
        """The bundled KBs that no stored name hides, the owner's own, and those that others share."""
        stored = self.store.list_kbs(self.owner)
        own = {entry.ref.name for entry in stored if entry.ref.owner == self.owner}
        return [entry for entry in bundled_entries() if entry.ref.name not in own] + stored

    def kb(self, kb: KB, job: Job | None = None) -> KnowledgeBase:
        """Find a knowledge base; NotFoundError if there is none that this owner may read."""
        if isinstance(kb, KnowledgeBase):
            return kb
        if isinstance(kb, KBRef):
            return (
                self.store.load_kb(self.owner, kb.name, kb.version, kb.owner)
                if kb.owner
                else self._unstored(kb.name, job)
            )
        found = re.fullmatch(r"(?:([^/@]+)/)?([^/@]+)(?:@([0-9]{1,9}))?", str(kb))
        if found is None or isinstance(kb, Path):
            return self._unstored(str(kb), job)
        owner, name, version = found.groups()
        try:
            return self.store.load_kb(self.owner, name, int(version) if version else None, owner)
        except NotFoundError:
            return self._unstored(name if (owner, version) == (None, "1") else str(kb), job)

    def _unstored(self, name: str, job: Job | None) -> KnowledgeBase:
        if name in bundled_notes():
            if name not in self._shared.bundled:
                kb = self.draft(bundled_files(name), job=job)
                self._shared.bundled[name] = kb.model_copy(update={"name": name, "notes": bundled_notes()[name]})
            return self._shared.bundled[name]
        if self._may_open_files and name.lower().endswith(".idp"):
            return self.draft(name, job=job).model_copy(update={"name": encodable(name)})
        raise NotFoundError(f"There is no knowledge base named {name!r}. `verus-agent list` shows those there are.")

    def read(self, files: Files) -> tuple[Passage, ...]:
        """The passages that `build` would formalize."""
        return documents.read_documents(_uploads(files))

    def disclosure(self, files: Files) -> tuple[str, int] | None:
        """The host that building these files sends them to, and about how many tokens; None if nothing is sent."""
        code, prose = formalize.split_uploads(_uploads(files))
        if code is not None or self.llm is None or self.llm.destination is None:
            return None
        return self.llm.destination, formalize.estimate_tokens(self.read(prose))

    def draft(
        self,
        files: Files,
        *,
        previous: KnowledgeBase | None = None,
        refinement: Refinement = "full",
        rebuild: bool = False,
        job: Job | None = None,
    ) -> KnowledgeBase:
        """Formalize documents, or import a `.idp` file with any documents that it quotes, and store nothing."""
        code, prose = formalize.split_uploads(_uploads(files))
        passages = self.read(prose) if prose else ()
        if code is not None:
            return formalize.import_kb(code, self.engine, passages=passages, previous=previous, job=job)
        llm = self.cached_llm(refresh=rebuild)
        return formalize.formalize(passages, llm, self.engine, previous=previous, refinement=refinement, job=job)

    def build(self, files: Files, name: str, *, rebuild: bool = False, job: Job | None = None) -> KnowledgeBase:
        """Store the next version of `name`. With no LLM, prose is kept (see `waiting`) and NoModelError raised."""
        check_kb_name(name)
        uploads = _uploads(files)
        with self.store.building(self.owner):
            try:
                previous = None if rebuild else self._newest(name)
                kb = self.draft(uploads, previous=previous, rebuild=rebuild, job=job)
            except NoModelError:
                self.store.keep_upload(self.owner, name, uploads)
                raise
            saved = self._save(kb, name, job)
        self.store.drop_upload(self.owner, name)
        return saved

    async def abuild(self, files: Files, name: str, *, rebuild: bool = False, job: Job | None = None) -> KnowledgeBase:
        return await _in_thread(lambda job: self.build(files, name, rebuild=rebuild, job=job), job)

    def waiting(self) -> dict[str, list[Upload]]:
        """Uploads that wait for an LLM, by the name that they will get."""
        return self.store.waiting_uploads(self.owner)

    def correct(self, name: str, instruction: str, job: Job | None = None) -> KnowledgeBase:
        """Store a new version with one change, given in words. A bundled KB is first copied, as the version before."""
        check_kb_name(name)
        with self.store.building(self.owner):
            before = self.kb(name)
            corrected = formalize.correct(before, instruction, self.cached_llm(), self.engine, job)
            if not before.owner:
                self.store.save_kb(self.owner, before)
            return self._save(corrected, name, job)

    def cached_llm(self, *, refresh: bool = False) -> LanguageModel:
        """The LLM behind this owner's call cache; NoModelError if none is set up."""
        if self.llm is None:
            raise NoModelError(f"Reading prose as rules needs a language model, and none is set up.\n{SETUP_HELP}")
        return cached(self.llm, self.store.call_cache(self.owner), refresh=refresh)

    def _newest(self, name: str) -> KnowledgeBase | None:
        try:
            return self.store.load_kb(self.owner, name)
        except NotFoundError:
            return None

    def _save(self, kb: KnowledgeBase, name: str, job: Job | None) -> KnowledgeBase:
        checked = formalize.vet(kb, self.store.tests(self.owner, name), self.engine, job)
        return self.store.save_kb(self.owner, checked.model_copy(update={"name": name}))

    def diff(self, before: KB, after: KB, job: Job | None = None) -> Difference:
        """A case that two knowledge bases decide differently, or the proof that there is none."""
        first, second = self.kb(before, job), self.kb(after, job)
        return word_difference(first, second, self.engine.diff(first, second, job))

    def export(self, kb: KB) -> str:
        """Plain FO(·) that runs in stock IDP-Z3."""
        return self.engine.export(self.kb(kb))

    def delete(self, name: str) -> None:
        """Delete every version of one of the owner's KBs, and an upload that waits under that name."""
        if "@" in name:
            raise InputError("One version cannot be deleted. Leave out the @ and its number to delete them all.")
        stored = self._newest(name) is not None
        if not stored and name in self.waiting():
            self.store.drop_upload(self.owner, name)
        elif not stored and name in bundled_notes():
            raise InputError(f"{name} comes with verus-agent, and cannot be deleted.")
        else:
            self.store.delete_kb(self.owner, name)

    def share(self, name: str, shared: bool = True) -> None:
        self.store.share_kb(self.owner, name, shared)

    def solve(self, kb: KB, query: Query, job: Job | None = None) -> Answer:
        """One call into the engine, with no language model."""
        found = self.kb(kb, job)
        outcome = Outcome(Step(query=Query(task=query.task)), self.engine.solve(found, query, job))
        return finish(word(Words(found, query.symbols), outcome))

    async def asolve(self, kb: KB, query: Query, job: Job | None = None) -> Answer:
        return await _in_thread(lambda job: self.solve(kb, query, job), job)

    def tools(self, kb: KB) -> "list[BaseTool]":
        """The eight tasks as LangChain tools."""
        from verus_agent.models.tools import task_tools

        found = self.kb(kb)
        return task_tools(found, lambda query: self.solve(found, query))

    def check(self, kb: KB, statement: str, job: Job | None = None) -> Judgement:
        """Judge a claim by the rules alone. `Chat.check` judges it for one person's case."""
        return self.chat(kb, keep=False).check(statement, job)

    async def acheck(self, kb: KB, statement: str, job: Job | None = None) -> Judgement:
        return await _in_thread(lambda job: self.check(kb, statement, job), job)

    def chat(self, kb: KB, *, keep: bool = True) -> "Chat":
        """A new conversation, which stays with this version of the KB. With `keep` it is stored, and can be resumed."""
        found = self.kb(kb)
        conversation = Conversation(id=str(uuid4()), owner=self.owner, kb=found.ref)
        if keep:
            self.store.save_conversation(conversation)
        return Chat(self, found, conversation, keep)

    def resume(self, conversation_id: str) -> "Chat":
        conversation = self.store.load_conversation(self.owner, conversation_id)
        return Chat(self, self.kb(conversation.kb), conversation, keep=True)

    def _agent(self, kb: KnowledgeBase, job: Job | None) -> Agent:
        llm = self.cached_llm() if self._replay and self.llm else self.llm
        return Agent(kb, self.engine, Reader(self.settings, self.engine, llm, self.slm), job or Job())


class Chat:
    """One conversation; get it from `Verus.chat` or `Verus.resume`. Its turns run one at a time."""

    def __init__(self, verus: Verus, kb: KnowledgeBase, conversation: Conversation, keep: bool) -> None:
        self.id = conversation.id
        self.kb = kb
        self.conversation = conversation
        self._verus = verus
        self._keep = keep
        self._lock = threading.Lock()

    def ask(self, turn: str, job: Job | None = None) -> Answer:
        """Say anything: a fact, a question, a follow-up."""
        return self._advance(lambda agent: agent.turn(self.conversation, turn), job)

    async def aask(self, turn: str, job: Job | None = None) -> Answer:
        return await _in_thread(lambda job: self.ask(turn, job), job)

    def follow(self, plan: Plan, job: Job | None = None) -> Answer:
        """Take a turn that needs no reading."""
        return self._advance(lambda agent: agent.follow(self.conversation, plan), job)

    def set_fact(self, term: str, value: Value, job: Job | None = None) -> Answer:
        return self.follow(Plan(intent="tell", stated=Situation(facts={term: value})), job)

    def remove_fact(self, term: str, job: Job | None = None) -> Answer:
        """Take back a fact by its term or a condition by its formula, whether stated or supposed."""
        return self.follow(Plan(intent="tell", retracted=(term,)), job)

    def explain(self, term: str, job: Job | None = None) -> Answer:
        """Why a term has the value that it has in this case."""
        return self.follow(Plan(steps=(Step(query=Query(task="explain", term=term)),), follow_up=True), job)

    def check(self, statement: str, job: Job | None = None) -> Judgement:
        """Judge a claim, such as another chatbot's, for this case. The conversation does not change."""
        return self._verus._agent(self.kb, job).judge(self.conversation, statement)

    def case(self, job: Job | None = None) -> Case:
        """What was said, what follows from it, and what still matters."""
        return self._verus._agent(self.kb, job).case(self.conversation)

    def record(self) -> str:
        """The case as Markdown: facts, answers, passages and the KB's version."""
        return record(self.kb, self.conversation)

    def save_test(self) -> Example:
        """Keep the last answer as a test, which every later version of the KB is checked against."""
        if self.kb.owner != self._verus.owner:
            raise InputError("Only the owner of a stored knowledge base can save a test for it.")
        # A test for a KB that has been deleted would fall to the next one of that name.
        self._verus.kb(self.kb.ref)
        example = self.conversation.as_example()
        if example is None:
            raise InputError("There is no answer to save yet. Ask a question first.")
        self._verus.store.add_test(self._verus.owner, self.kb.name, example)
        return example

    def delete(self) -> None:
        """Remove it from the store, for good: later turns are not kept."""
        self._keep = False
        self._verus.store.delete_conversation(self._verus.owner, self.id)

    def _advance(self, act: Callable[[Agent], tuple[Conversation, Answer]], job: Job | None) -> Answer:
        with self._lock:
            conversation, answer = act(self._verus._agent(self.kb, job))
            if self._keep:
                self._verus.store.save_conversation(conversation)
            self.conversation = conversation
        return answer


def _uploads(files: Files) -> list[Upload]:
    several = [files] if isinstance(files, str | Path | Upload) else files
    return [file if isinstance(file, Upload) else documents.open_file(Path(file)) for file in several]


async def _in_thread(work: Callable[[Job], _Result], job: Job | None) -> _Result:
    job = job or Job()
    try:
        return await asyncio.to_thread(work, job)
    except asyncio.CancelledError:
        job.stop()
        raise
