"""Moves the chat to another knowledge base and says so: for a new version, with its report and what changed."""

from collections.abc import Sequence

from verus_agent.errors import NotFoundError, VerusError
from verus_agent.logic import Job, KnowledgeBase
from verus_agent.ui import markup, panel, questions, reading, session
from verus_agent.ui.payloads import Open
from verus_agent.ui.replies import Button, Reply
from verus_agent.ui.server import runtime
from verus_agent.wording import Words

MAX_FINDINGS_SHOWN = 3


def to_listed(wanted: str) -> Reply:
    kb = session.find_kb(wanted)
    return _switch(kb, "is answering now, with a new case.", [markup.aside(kb.notes.notice)] if kb.notes.notice else [])


def to_new_version(kb: KnowledgeBase, news: str, job: Job, before: KnowledgeBase | None = None) -> Reply:
    return _switch(kb, news, [*_changes(kb, job, before), *_report(kb)])


def _switch(kb: KnowledgeBase, news: str, details: Sequence[str]) -> Reply:
    session.start_chat(kb)
    about = markup.inline(f"(version {kb.version}) {news} {kb.notes.summary}")
    review = Open(pane="Review", kb=markup.address(kb.ref, version=True))
    buttons = [
        *questions.starters(kb),
        Button(label="Review the rules", opens=review),
        Button(label="Fill in your case", opens=panel.CASE),
    ]
    return Reply([f"**{markup.inline(session.title(kb))}** {about}", *details], buttons, profile=markup.address(kb.ref))


def _report(kb: KnowledgeBase) -> list[str]:
    """Passages are quoted where they clash with each other; the review has the rest."""
    blocks = [markup.aside(reading.summary(kb))]
    for finding in [each for each in reading.findings(kb) if each.severity != "advice"][:MAX_FINDINGS_SHOWN]:
        blocks.append(markup.note(reading.describe(kb, finding)))
        if len(passages := reading.passages_of(kb, finding)) > 1:
            blocks += (markup.quotation(each.text, kb.ref, each.id, Words(kb).place(each)) for each in passages)
    return blocks


def _changes(kb: KnowledgeBase, job: Job, before: KnowledgeBase | None) -> list[str]:
    """A case that the version before decided differently. The new version stands even if none can be worked out."""
    verus = runtime.verus()
    if before is None and kb.version == 1:
        return []
    try:
        before = before or verus.kb(kb.ref.model_copy(update={"version": kb.version - 1}))
        with job.step("Compare with the version before", "tool") as step:
            found = verus.diff(before, kb, job)
            step.output = found.text
    except NotFoundError:
        return []
    except VerusError as error:
        return [markup.note(f"It was not compared with the version before. {error}")]
    return [f"**What changed:** {markup.inline(found.text)}", *map(markup.note, found.warnings)]
