"""What every refinement needs: the engine, the LLM, and a way to send back only the sentences at fault."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from verus_agent.engine import Engine
from verus_agent.formalize.asking import Asker, UnusableReplyError, concurrently
from verus_agent.formalize.budget import PASSAGES_CHARS, PROBLEMS_CHARS, SENTENCES_CHARS, clip, fit
from verus_agent.formalize.draft import Draft, Edit, Sentence
from verus_agent.formalize.excerpts import Excerpt, show_excerpts, size_of
from verus_agent.formalize.loading import Loaded, load_draft
from verus_agent.formalize.mending import mend_draft
from verus_agent.formalize.replies import read_edit
from verus_agent.logic import Job

LABEL_CHARS = 20
"""Room for what a line has before its text."""


@dataclass(frozen=True)
class Problem:
    message: str
    sentences: Sequence[Sentence] = ()
    """Those at fault, then those that help to judge."""
    excerpts: Sequence[Excerpt] = ()
    """Beyond the sources of the sentences."""


@dataclass(frozen=True)
class Workshop:
    engine: Engine
    asker: Asker
    settled: frozenset[Sentence] = frozenset()
    """The sentences of the previous version, which mending and the linter leave alone."""

    @property
    def job(self) -> Job:
        return self.asker.job

    def load(self, draft: Draft) -> Loaded:
        return load_draft(mend_draft(draft, self.settled), self.engine, self.job)

    def repairs(self, prompt: str, draft: Draft, problems: Sequence[Problem], attempt: int = 0) -> Edit:
        """The changes that the LLM proposes. A reply that cannot be used proposes none."""

        def ask(batch: Sequence[Problem]) -> Edit:
            listing = "\n".join(f"- {clip(problem.message)}" for problem in batch)
            again = f"Repair {attempt} left these, or made things worse and was undone." if attempt else ""
            sentences = [sentence for problem in batch for sentence in problem.sentences]
            excerpts = [excerpt for problem in batch for excerpt in problem.excerpts]
            try:
                return self.edit(prompt, draft, sentences, excerpts, {"PROBLEMS": listing, "NOTE": again})
            except UnusableReplyError:
                return Edit()

        return Edit.of(concurrently(ask, _batches(problems)))

    def edit(
        self,
        prompt: str,
        draft: Draft,
        sentences: Iterable[Sentence],
        excerpts: Sequence[Excerpt],
        task: dict[str, str],
    ) -> Edit:
        """One call. Past the budget the earlier sentences have the first claim, and only those shown can be changed."""
        shown = fit(dict.fromkeys(sentences), lambda sentence: _line(draft, sentence), SENTENCES_CHARS)
        passages = show_excerpts([*excerpts, *(source for sentence in shown for source in sentence.sources)])
        needed = [*draft.vocabulary.decided_by(excerpts), *(name for sentence in shown for name in sentence.symbols)]
        parts = {
            "VOCABULARY": draft.vocabulary.show(" ".join([passages, *task.values()]), needed),
            "PASSAGES": passages,
            "SENTENCES": "\n".join(_line(draft, sentence) for sentence in sorted(shown, key=draft.sentences.index)),
        }
        edit = self.asker.ask([prompt, "edits", "language"], parts | task, partial(read_edit, draft=draft))
        edit.replaced = {old: new for old, new in edit.replaced.items() if old in shown}
        return edit


def _batches(problems: Iterable[Problem]) -> list[list[Problem]]:
    batches: list[list[Problem]] = []
    for problem in problems:
        if batches and _fits([*batches[-1], problem]):
            batches[-1].append(problem)
        else:
            batches.append([problem])
    return batches


def _fits(problems: Sequence[Problem]) -> bool:
    """Whether they can share a prompt. What several of them need is shown once."""
    sentences = {sentence for problem in problems for sentence in problem.sentences}
    excerpts = {excerpt for problem in problems for excerpt in problem.excerpts}
    excerpts.update(source for sentence in sentences for source in sentence.sources)
    return (
        sum(len(clip(problem.message)) + LABEL_CHARS for problem in problems) <= PROBLEMS_CHARS
        and sum(len(s.formula) + len(s.wording) + LABEL_CHARS for s in sentences) <= SENTENCES_CHARS
        and size_of(excerpts) <= PASSAGES_CHARS
    )


def label_of(draft: Draft, sentence: Sentence) -> str:
    return f"S{draft.sentences.index(sentence) + 1}"


def _line(draft: Draft, sentence: Sentence) -> str:
    labels = ", ".join([label_of(draft, sentence), *(source.label for source in sentence.sources)])
    comment = f" // {'assumed: ' * ('assumed' in sentence.flags)}{sentence.wording}" if sentence.wording else ""
    return clip(f"[{labels}] {sentence.formula}{comment}")
