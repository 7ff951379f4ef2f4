"""Links stretches of a turn to concepts: every candidate with its score, then the best set that does not overlap."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import BREAKS, Mark
from verus_agent.understand.builtin.linking.lexicon import NAME, Concept, Lexicon, Phrase, Word
from verus_agent.understand.builtin.linking.similarity import SAME_STEM, SYNONYM, Match
from verus_agent.understand.builtin.linking.tokens import Spanning, Token, adjective, stems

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

_COST = stems(thesaurus.COST)


@dataclass(frozen=True)
class Link(Spanning):
    concept: Concept
    tokens: frozenset[int]
    fit: float
    """How much of the concept's best phrase is there, from 0 to about 1."""
    worth: float
    """How much of the turn it explains."""
    opposite: bool = False
    """The words deny the concept."""


def find_links(tokens: Sequence[Token], lexicon: Lexicon) -> list[Link]:
    """Every link that fits at least NEAR."""
    matches = [lexicon.index.matches(token) for token in tokens]
    hits: dict[Concept, list[int]] = defaultdict(list)
    for index, token in enumerate(tokens):
        if _names_by_itself(tokens, index):
            matches[index] = {token.stem: Match(1.0)}
        following = tokens[min(index + 1, len(tokens) - 1)]
        if token.word == "how much" and not following.lexical:
            matches[index] = {"cost": Match(0.8)}
        elif token.stem == "make" and following.number:
            matches[index] = lexicon.index.matches(replace(token, word="earn"))
        for concept in dict.fromkeys(c for each in matches[index] for c in lexicon.holders.get(each, ())):
            if (
                token.lexical
                or token.mark is Mark.WH
                or any(len(phrase.words) == 1 for phrase in concept.phrases if concept.element)
            ):
                hits[concept].append(index)
    scorer = _Scorer(tokens, matches)
    links = (scorer.link(concept, run, found) for concept, found in hits.items() for run in _runs(tokens, found))
    return [link for link in links if link and link.fit >= NEAR]


def best_cover(links: Sequence[Link], length: int) -> list[Link]:
    """The links, in order and without overlap, that together explain the most."""
    ending = defaultdict(list)
    whole = [link for link in links if link.fit >= SAME_STEM and link.last - link.first < len(link.tokens)]
    for link in links:
        # A name that is said in full is not read in pieces.
        if not any(
            each.concept is link.concept and link.tokens < each.tokens and link.fit < each.fit for each in whole
        ):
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
        """The link of a run of words to the phrase that suits it best."""
        if all(self.tokens[index].mark is Mark.WH for index in run):
            return None
        around = [index for index in found if index not in run and self._near(index, run[0])]
        links = [link for phrase in concept.phrases if (link := self._to_phrase(concept, phrase, run, around))]
        return max(links, key=lambda link: (link.fit, link.worth), default=None)

    def _to_phrase(self, concept: Concept, phrase: Phrase, run: list[int], around: list[int]) -> Link | None:
        pairs = self._pairs(concept, phrase, run)
        if pairs is None:
            return None
        scores = [
            ELSEWHERE * max((self._strength(index, word, concept.states) for index in around), default=0.0)
            for word in phrase.words
        ]
        attached: set[int] = set()
        size, opposite = 0.0, False
        for place, (strength, index) in pairs.items():
            word, token = phrase.words[place], self.tokens[index]
            scores[place] = strength
            size += strength * (0.4 if token.person and len(pairs) > 1 else 1 if token.content else 0.8)
            if word.token.content or not opposite:
                opposite = word.negated != self.matches[index][word.token.stem].opposite
            for small, at in self._small_words(concept, phrase, place, index):
                scores[small] = 1.0
                attached |= {at} if phrase.words[small].weight or self.tokens[at].mark is Mark.NOT else set()
        fit = self._fit(concept, phrase, scores, run, bool(attached))
        size = size * (1 if phrase.trust >= NAME else 0.75) + 0.6 * len(attached)
        worth = size * (0.4 + 0.6 * fit) + JOINED_BONUS * (len(pairs) - 1) * fit + 0.05 * concept.element
        own = {word.token.word for word in phrase.words} | {"a", "an", "the", "'s"}
        if "before" not in own and any(self.tokens[index].word == "before" for index in range(run[0], run[-1])):
            # "X before Y" is not the X that has Y in it.
            return None
        own |= english.BE | {"not", "too"} if concept.predicate else set()
        broken = any(self.tokens[i].word not in own for i in range(run[0], run[-1]) if i not in run)
        return Link(concept, frozenset([*run, *attached]), fit, worth * (0.72 if broken else 1), opposite)

    def _pairs(self, concept: Concept, phrase: Phrase, run: list[int]) -> dict[int, tuple[float, int]] | None:
        """For each word of the run, its own word of the phrase and how well they match; None if one has none."""
        pairs: dict[int, tuple[float, int]] = {}
        for index in run:
            free = (each for each in enumerate(phrase.words) if each[0] not in pairs)
            strength, place = max(((self._strength(index, w, concept.states), at) for at, w in free), default=(0, 0))
            # The notes have already chosen among the many words for a cost.
            if not strength or (phrase.idiom and strength == SYNONYM and self.tokens[index].stem in _COST):
                return None
            pairs[place] = strength, index
        return pairs

    def _fit(self, concept: Concept, phrase: Phrase, scores: list[float], run: list[int], attached: bool) -> float:
        total = sum(word.weight for word in phrase.words)
        share = sum(score * word.weight for score, word in zip(scores, phrase.words, strict=True)) / (total or 1)
        whole = all(score > ELSEWHERE for score, word in zip(scores, phrase.words, strict=True) if word.weight)
        if phrase.trust > NAME and not whole:
            return 0.0
        # Part of a name still names the thing; part of an idiom for it seldom does.
        fit = phrase.trust * (share**2 if phrase.idiom and not whole else share)
        said = [self.tokens[index] for index in run]
        if concept.element and not whole and all(token.quantity for token in said):
            return 0.0
        if fit < 0.7 and not (attached or concept.element or any(t.content or t.stem == "make" for t in said)):
            return 0.6 * fit
        head = concept.phrases[0].words[-1].token.stem
        named = concept.symbol and not concept.states and any(t.content and t.stem == head for t in said)
        return max(fit, SURE + 0.03) if named and phrase is concept.phrases[0] else fit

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
                elif token.mark not in (Mark.ARTICLE, Mark.FILLER):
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
