"""Which conversation and knowledge base a browser session is about."""

import chainlit as cl

from verus_agent.api import Chat
from verus_agent.errors import InputError, NotFoundError
from verus_agent.logic import KBRef, KnowledgeBase
from verus_agent.ui.markup import address
from verus_agent.ui.server import runtime


def current_chat() -> Chat:
    """The thread's conversation, begun with the picked knowledge base if it has none yet."""
    if (conversation := runtime.conversation_id()) is None:
        kb = find_kb(cl.context.session.chat_profile or address(runtime.verus().kbs()[0].ref))
        # The panel gets here while the first turn runs, and must not undo that turn's switch.
        conversation = runtime.tie_first(runtime.verus().chat(kb).id)
    return runtime.verus().resume(conversation)


def start_chat(kb: KnowledgeBase) -> None:
    """Go on in this thread with a new conversation."""
    runtime.tie(runtime.verus().chat(kb).id)
    cl.context.session.chat_profile = address(kb.ref)


def find_ref(wanted: str) -> KBRef:
    """Only what this person's library lists: the API would also take the path of a file on the server."""
    name, _, version = wanted.partition("@")
    for entry in runtime.verus().kbs():
        if address(entry.ref) == name:
            return entry.ref.model_copy(update={"version": int(version[:9])}) if version[:9].isdecimal() else entry.ref
    raise NotFoundError(f"The library has no knowledge base {name.rpartition('/')[2]}. Pick another one there.")


def find_kb(wanted: str | None) -> KnowledgeBase:
    """A knowledge base by its address, or the one that is answering."""
    return runtime.verus().kb(find_ref(wanted)) if wanted else current_chat().kb


def own_name(wanted: str) -> str:
    """The name of a knowledge base that this person may change: their own, or a bundled one."""
    ref = find_ref(wanted)
    if ref.owner is not None and not is_mine(ref):
        raise InputError(f"Only its owner can change {ref.name}.")
    return ref.name


def is_mine(ref: KBRef) -> bool:
    return ref.owner == runtime.verus().owner


def destination() -> str | None:
    """The other machine, if any, that the language model runs on."""
    llm = runtime.verus().llm
    return llm.destination if llm else None


def title(kb: KnowledgeBase) -> str:
    return kb.notes.title or kb.name


def heading(kb: KnowledgeBase) -> dict[str, object]:
    """What every pane says about its knowledge base."""
    return {
        "ref": address(kb.ref, version=True),
        "title": title(kb),
        "version": kb.version,
        "notice": kb.notes.notice,
        "correctable": kb.owner is None or is_mine(kb.ref),
    }
