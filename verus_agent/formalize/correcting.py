"""Carries out an owner's correction, in plain words, as the smallest change to a draft."""

from collections.abc import Sequence
from dataclasses import replace

from verus_agent.documents import passage_id
from verus_agent.errors import InputError
from verus_agent.formalize.budget import PROBLEMS_CHARS, fit
from verus_agent.formalize.draft import Draft, Edit, Remark, Sentence
from verus_agent.formalize.excerpts import Excerpt, passage_ids
from verus_agent.formalize.revising import CORRECTION
from verus_agent.formalize.vocabulary import words_of
from verus_agent.formalize.workshop import Workshop
from verus_agent.logic import Passage
from verus_agent.logic.record import encodable

MAX_CORRECTION_CHARS = 2_000


def correction_passage(instruction: str) -> Passage:
    text = " ".join(encodable(instruction).split())
    if not text or len(text) > MAX_CORRECTION_CHARS:
        raise InputError(f"A correction says what should change, in at most {MAX_CORRECTION_CHARS:,} characters.")
    return Passage(id=passage_id(f"{CORRECTION} {text}"), text=text, headings=("Corrections",), source=CORRECTION)


def apply_correction(draft: Draft, correction: Passage, workshop: Workshop) -> Draft:
    own = tuple(excerpt for excerpt in draft.excerpts if excerpt.passage.id == correction.id)
    edit = _ask(draft, own, workshop)
    replaced = {
        old: [old if sentence.formula == old.formula else _corrected(old, sentence, own) for sentence in new]
        for old, new in edit.replaced.items()
        if [sentence.formula for sentence in new] != [old.formula]
    }
    added = [sentence if sentence.sources else Sentence(sentence.formula, own) for sentence in edit.added]
    if not (replaced or added or edit.declarations):
        reason = next((remark.reason for remark in edit.remarks), "")
        raise InputError(f"Nothing was changed. {reason or 'Say which rule is wrong, and what it should be.'}")
    touched = [source for sentence in (*replaced, *added) for source in sentence.sources]
    corrected = _settle(draft.edited(Edit(edit.declarations, added, replaced)), touched, correction)
    return corrected.remarking(Remark("in vocabulary", own))


def _ask(draft: Draft, own: Sequence[Excerpt], workshop: Workshop) -> Edit:
    """In a long document, the sentences and left-out passages shown are those that share most words with it."""
    words = words_of(own[0].passage.text)
    sentences = sorted(draft.sentences, key=lambda s: -len(words & words_of(f"{s.text} {s.formula}")))
    lost = [source for remark in draft.remarks if remark.kind == "left out" for source in remark.sources]
    lost.sort(key=lambda excerpt: -len(words & words_of(excerpt.text)))
    excerpts = [*own, *fit(lost, lambda excerpt: excerpt.line, PROBLEMS_CHARS // 2)]
    task = {"CORRECTION": " ".join(excerpt.label for excerpt in own)}
    return workshop.edit("correction", draft, sentences, excerpts, task)


def _corrected(old: Sentence, new: Sentence, own: tuple[Excerpt, ...]) -> Sentence:
    """It quotes its passage and the correction, so that the quotation never belies the formula."""
    if not old.sources:
        return Sentence(new.formula, own)
    return Sentence(new.formula, old.sources, wording=f"{old.text} (Corrected: {own[0].passage.text})")


def _settle(draft: Draft, touched: Sequence[Excerpt], correction: Passage) -> Draft:
    """The correction ends the doubts about the passages that it touches, and about their rivals in a contradiction."""
    settled = set(passage_ids(touched))
    for remark in draft.remarks:
        if remark.kind == "contradiction" and not settled.isdisjoint(passage_ids(remark.sources)):
            settled.update(passage_ids(remark.sources))
    kept = tuple(remark for remark in draft.remarks if settled.isdisjoint(passage_ids(remark.sources)))
    draft = replace(draft, remarks=kept)
    overruled = tuple(excerpt for excerpt in draft.unaccounted() if excerpt.passage.id in settled)
    return draft.remarking(Remark("not a rule", overruled, f"Overruled by the correction “{correction.text}”"))
