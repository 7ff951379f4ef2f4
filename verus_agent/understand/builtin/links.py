"""Links stretches of a turn to concepts: every candidate with its score, then the best set that does not overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from verus_agent.understand.builtin.english import BREAKS, Mark
from verus_agent.understand.builtin.lexicon import NAME, Concept, Lexicon, Phrase, Word
from verus_agent.understand.builtin.similarity import SAME_STEM, Match
from verus_agent.understand.builtin.tokens import Token, adjective

SURE = 0.42
"""A link that fits this well is acted on."""
TELLING = 0.3
"""A link that fits this well is acted on when it is the only outcome that a question could be about."""
NEAR = 0.22
"""A link that fits less well than SURE but this well is asked about. Below it there is no link."""

LONGEST_LINK = 6
LONGEST_GAP = 3
ELSEWHERE = 0.5
"""What a word of the phrase counts for when it stands elsewhere in the sentence."""
NEARBY = 8
JOINED_BONUS = 0.2


@dataclass(frozen=True)
class Link:
    concept: Concept
    tokens: frozenset[int]
    fit: float
    """How much of the concept's best phrase is there, from 0 to about 1."""
    worth: float
    """How much of the turn it explains."""
    opposite: bool = False
    """The words deny the concept."""

    @property
    def first(self) -> int:
        return min(self.tokens)

    @property
    def last(self) -> int:
        return max(self.tokens)


def find_links(tokens: Sequence[Token], lexicon: Lexicon) -> list[Link]:
    """Every link that fits at least NEAR."""
    matches = [lexicon.index.matches(token) for token in tokens]
    hits: dict[Concept, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        if _names_by_itself(tokens, index):
            matches[index] = {token.stem: Match(1.0)}
        for concept in dict.fromkeys(c for each in matches[index] for c in lexicon.holders.get(each, ())):
            if token.lexical or any(len(phrase.words) == 1 for phrase in concept.phrases if concept.element):
                hits[concept].append(index)
    scorer = _Scorer(tokens, matches)
    links = (scorer.link(concept, run, found) for concept, found in hits.items() for run in _runs(tokens, found))
    return [link for link in links if link and link.fit >= NEAR]


def best_cover(links: Sequence[Link], length: int) -> list[Link]:
    """The links, in order and without overlap, that together explain the most."""
    ending = defaultdict(list)
    for link in links:
        ending[link.last].append(link)
    best: list[tuple[float, list[Link]]] = [(0.0, [])]
    for index in range(length):
        options = [(best[link.first][0] + link.worth, [*best[link.first][1], link]) for link in ending[index]]
        best.append(max([best[index], *options], key=lambda option: option[0]))
    return best[-1][1]


def _names_by_itself(tokens: Sequence[Token], index: int) -> bool:
    """Whether a token that is no ordinary word may still be an element's whole name: "12 months", "plan A"."""
    token = tokens[index]
    if token.quantity:
        return token.number and token.quantity.unit is not None
    return bool(token.mark and token.capital and index and tokens[index - 1].mark is not Mark.STOP)


def _runs(tokens: Sequence[Token], found: list[int]) -> Iterator[list[int]]:
    """Each run of matching words with nothing but small words between them."""
    for start in range(len(found)):
        for end in range(start, min(start + LONGEST_LINK, len(found))):
            gap = tokens[found[end - 1] + 1 : found[end]] if end > start else ()
            if len(gap) > LONGEST_GAP or any(t.content or t.number or t.mark in (*BREAKS, Mark.OR) for t in gap):
                break
            yield found[start : end + 1]


@dataclass(frozen=True)
class _Scorer:
    tokens: Sequence[Token]
    matches: Sequence[dict[str, Match]]

    def link(self, concept: Concept, run: list[int], found: list[int]) -> Link | None:
        around = [index for index in found if index not in run and self._near(index, run[0])]
        fits = [self._fit(concept, phrase, run, around) for phrase in concept.phrases]
        fit, attached, opposite = max(fits, key=lambda each: (each[0], len(each[1])))
        if fit < 0.7 and not attached and not concept.element and not any(self.tokens[i].content for i in run):
            fit *= 0.6
        if not concept.states and self._in_name(concept, run):
            fit = max(fit, SURE + 0.03)
        said: dict[str, float] = {}
        for index in run:
            strength, each = max(
                (self._strength(index, word, concept.states) * (1 if phrase.trust >= NAME else 0.7), word.token.stem)
                for phrase in concept.phrases
                for word in phrase.words
            )
            said[each] = max(said.get(each, 0), strength * (1 if self.tokens[index].content else 0.8))
        size = sum(said.values()) + 0.6 * len(attached)
        worth = size * (0.4 + 0.6 * fit) + JOINED_BONUS * (len(said) - 1) * fit + 0.01 * concept.element
        return Link(concept, frozenset([*run, *attached]), fit, worth, opposite)

    def _in_name(self, concept: Concept, run: list[int]) -> bool:
        """Whether a content word is the last of a symbol's name, which people often use alone."""
        words = concept.phrases[0].words if concept.symbol else ()
        return bool(words) and any(self.tokens[i].content and self.tokens[i].stem == words[-1].token.stem for i in run)

    def _fit(self, concept: Concept, phrase: Phrase, run: list[int], around: list[int]) -> tuple[float, set[int], bool]:
        """How much of a phrase is there, the small words that belong to it, and whether it is denied."""
        scores = [0.0] * len(phrase.words)
        attached: set[int] = set()
        opposite, anchored = False, False
        for place, word in enumerate(phrase.words):
            strength, index = max((self._strength(index, word, concept.states), index) for index in run)
            if strength:
                anchored = True
                scores[place] = strength
                if word.token.content or not opposite:
                    opposite = word.negated != self.matches[index][word.token.stem].opposite
                for small, at in self._small_words(concept, phrase, place, index):
                    scores[small] = 1.0
                    attached |= {at} if phrase.words[small].weight or self.tokens[at].mark is Mark.NOT else set()
            elif around and not scores[place]:
                scores[place] = ELSEWHERE * max(self._strength(index, word, concept.states) for index in around)
        anchored &= phrase.trust <= NAME or all(scores)
        if concept.element:
            anchored &= all(any(self._strength(index, word, True) for word in phrase.words) for index in run)
        total = sum(word.weight for word in phrase.words)
        covered = sum(score * word.weight for score, word in zip(scores, phrase.words, strict=True))
        return (phrase.trust * covered / total if anchored and total else 0.0), attached, opposite

    def _small_words(self, concept: Concept, phrase: Phrase, place: int, index: int) -> Iterator[tuple[int, int]]:
        """The grammar words and numbers next to a word of the phrase that also stand next to it in the turn."""
        for step in (-1, 1):
            small, at = place + step, index + step
            while 0 <= small < len(phrase.words) and 0 <= at < len(self.tokens):
                wanted, token = phrase.words[small].token, self.tokens[at]
                if wanted.lexical or (wanted.mark is Mark.NOT and concept.predicate):
                    break
                if token.word == wanted.word:
                    yield small, at
                    small += step
                elif token.mark is not Mark.ARTICLE:
                    break
                at += step

    def _strength(self, index: int, word: Word, graded: bool) -> float:
        """With `graded`, the concept is a value or a predicate, which "high" states but "highest" and "low" do not."""
        match, token = self.matches[index].get(word.token.stem), self.tokens[index]
        if match is None or (
            graded and token.word != word.token.word and (adjective(token.word) or adjective(word.token.word))
        ):
            return 0.0
        return 1.0 if match.strength == SAME_STEM and self.tokens[index].word == word.token.word else match.strength

    def _near(self, one: int, other: int) -> bool:
        between = self.tokens[min(one, other) : max(one, other)]
        return len(between) <= NEARBY and not any(token.mark in BREAKS for token in between)
