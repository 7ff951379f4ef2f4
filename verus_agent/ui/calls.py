"""Answers a Call with a pane's data, a `notice` to show or a `file` to save."""

from typing import Any
from weakref import WeakKeyDictionary

import chainlit as cl

from verus_agent.errors import StoppedError
from verus_agent.logic import Job
from verus_agent.ui import case, library, model_setup, reading, session
from verus_agent.ui.payloads import Call, ChangeKB, Connect, Discard, OnChat, OnKB
from verus_agent.ui.server import runtime

_case_jobs: WeakKeyDictionary[object, Job] = WeakKeyDictionary()


def answer(call: Call) -> dict[str, Any]:
    verus = runtime.verus()
    match call:
        case OnChat():
            return _on_chat(call)
        case OnKB():
            return _on_kb(call)
        case Connect():
            return model_setup.connect(call)
        case Discard():
            verus.store.drop_upload(verus.owner, call.name)
            return {"notice": f"{call.name} is discarded."}
        case ChangeKB(kind="share"):
            verus.share(name := session.own_name(call.kb), call.shared)
            return {"notice": f"Everyone here can now use {name}." if call.shared else f"{name} is yours alone again."}
        case _:
            verus.delete(name := session.own_name(call.kb))
            return {"notice": f"{name} is deleted."}


def stop_case() -> None:
    """A session has the solver work out one view of its case at a time; a newer one, or a turn, ends the last."""
    if job := _case_jobs.get(cl.context.session):
        job.stop()


def _on_chat(call: OnChat) -> dict[str, Any]:
    if call.kind == "library":
        return library.view()
    if call.kind == "model":
        return model_setup.view()
    chat = session.current_chat()
    if call.kind == "record":
        return {"file": {"name": f"{chat.kb.name}-case.md", "text": chat.record()}}
    if call.kind == "save_test":
        chat.save_test()
        return {"notice": "Saved. Every new version is checked against this answer."}
    stop_case()
    job = _case_jobs[cl.context.session] = Job()
    try:
        return case.view(chat, job)
    except StoppedError:
        # The pane asks again, if it still wants to know.
        return {"superseded": True}


def _on_kb(call: OnKB) -> dict[str, Any]:
    verus, kb = runtime.verus(), session.find_kb(call.kb)
    if call.kind == "document":
        return reading.document(kb)
    if call.kind == "review":
        return reading.review(kb) | {"has_model": verus.llm is not None, "destination": session.destination()}
    runtime.count_turn()
    return {"file": {"name": f"{kb.name}.idp", "text": verus.export(kb)}}
