"""Yes/no questions: does it hold for this case, must it hold, can it hold."""

from collections.abc import Sequence
from dataclasses import replace

from verus_agent.logic import Task
from verus_agent.understand.builtin.facts.arguments import bind
from verus_agent.understand.builtin.facts.claims import Claim
from verus_agent.understand.builtin.facts.formulas import conjunction, quantified, tokens_of, variables
from verus_agent.understand.builtin.linking import english, thesaurus
from verus_agent.understand.builtin.linking.english import Mark
from verus_agent.understand.builtin.linking.links import SURE
from verus_agent.understand.builtin.linking.turn import Doubt, Turn
from verus_agent.understand.builtin.questions.company import alongside
from verus_agent.understand.builtin.questions.question import ABOUT_WHOM, Draft, Stretch, draft

MAY_MEAN, MEANS = 0.4, 0.55
"""The cosines at which an outcome is offered as a reading, and at which it is taken."""

POSSIBLE = (
    r"\b(?:possibl[ey]|feasible|doable|achievable|any (?:situation|case|scenario|circumstances)|ever"
    r"|(?:a|any|some) (?:way|chance)|there an?y? (?:\w+ ){1,2}(?:where|in which|such that))\b"
)
_MODAL = r"(?:(?<!who )(?<!that )\b(?:can|could|may|might)\b(?! you (?:tell|check))|\bable to\b)"
_APPROVING = "|".join(sorted(thesaurus.ALLOWED | thesaurus.ELIGIBLE))
_PERMITTED = rf"\b(?:{_APPROVING}|fine|alright|all right|valid|work|the rules|comply|enough|you take)\b"
_RECEIVES = r"\b(?:there|any|charged|entitled|qualify|eligible|due|apply|be _|have a)\b"
_NEEDING = english.words("need needs must require required")
_CIRCUMSTANCE = english.words("at for with without on in as during under from")


def yes_no(question: Stretch, task: Task) -> Draft | None:
    """The question as `satisfy`, `entail` or `propagate`. Its own words overrule `task` where they are plain."""
    claims = statement(question)
    if question.says(POSSIBLE) or (question.general and question.says(rf"{_MODAL}|\b(?:is|are) there\b")):
        # "Possible to" asks what may be done, and "possible that" only what may be so.
        return _possible(question, claims + ([] if question.says("possible that") else question.permission(claims)))
    outcomes = _outcomes(claims)
    if not outcomes and (found := _of_inputs(question, claims)):
        return found
    entitles = any(isinstance(claim.value, bool) for claim in outcomes)
    if not claims or (question.says(_PERMITTED) and not entitles):
        return None
    if found := _requirement(question, claims):
        return found
    # "Can I get X?" asks how things stand for this person; "can X be 5?" asks what is possible.
    impersonal = not question.says(r"\b(?:i|we)\b")
    speculates = len(outcomes) > 1 or (task == "satisfy" and question.says(r"\b(?:could|might)\b"))
    if question.says(_MODAL) and (not entitles or (impersonal and speculates)):
        return _possible(question, claims)
    premises, conclusion = split(question, claims)
    return _holds(question, premises, conclusion, "entail" if task == "entail" or question.general else "propagate")


def statement(question: Stretch) -> list[Claim]:
    """The claims of a question. "Do I get a X?", where X is a number, claims that it is above zero."""
    turn, claims = question.turn, question.claims() or alongside(question)
    passive = any(turn.tokens[index].word.endswith("ed") for index in question.span)
    receives = passive or turn.has(question.span, english.RECEIVING) or question.says(_RECEIVES)
    if not receives or question.says(r"\b(?:no|not|never)\b"):
        return claims
    goal = question.goal(lambda each: each.role == "derived" and turn.vocabulary.base(each.result) in ("Int", "Real"))
    if goal is None or goal.evidence < 0.6 or not goal.tokens & turn.named:
        return claims
    start = min(goal.tokens)
    rivalled = any(
        claim.tokens & goal.tokens or claim.place > start or turn.vocabulary.numeric(claim.symbol)
        for claim in _outcomes(claims)
    )
    if rivalled or turn.at(start - 1).word in english.OWNING | {"you"}:
        return claims
    some = Claim(goal.symbol, goal.bindings[0], 0, start, goal.tokens, ">", doubts=goal.doubts)
    return sorted([*question.claims(goal), some], key=lambda claim: claim.place)


def split(question: Stretch, claims: Sequence[Claim]) -> tuple[list[Claim], list[Claim]]:
    """The claims that are taken for granted, and those that are asked about."""
    turn, chains = question.turn, _chains(question.turn, claims)

    def rank(chain: list[Claim]) -> tuple[bool, bool, bool, int]:
        """A main clause before a relative one, an outcome before an input, a claim before a circumstance."""
        first = chain[0]
        start = min(first.tokens - first.binding.tokens or {first.place})
        lead = turn.at(start - 1 - (turn.at(start - 1).mark is Mark.ARTICLE))
        narrows = (lead.word == "with" or turn.has(range(max(start - 3, 0), start), {"that"})) and turn.has(
            range(question.span.start, start), english.EVERY
        )
        relative = narrows or turn.has(range(max(start - 3, 0), start), {"who", "whose"})
        aside = lead.word in _CIRCUMSTANCE and turn.at(start - 2).word not in english.BE
        # In "every X thing" and "is X always Y", X is what the question is about.
        relative |= lead.word in english.EVERY - {"always"} or turn.has(
            range(first.place, question.span.stop), {"always"}
        )
        main = not relative or chain is chains[-1]
        return main, bool(_outcomes(chain)), not aside or isinstance(first.value, bool), first.place

    asked = max(chains, key=rank)
    return [claim for chain in chains if chain is not asked for claim in chain], asked


def _outcomes(claims: Sequence[Claim]) -> list[Claim]:
    return [claim for claim in claims if claim.symbol.role != "input"]


def _chains(turn: Turn, claims: Sequence[Claim]) -> list[list[Claim]]:
    """The claims in runs that "and" and "or" join."""
    chains = [[claim] for claim in claims[:1]]
    for claim in claims[1:]:
        last = chains[-1][-1]
        gap = turn.tokens[last.place : claim.place]
        joined = any(token.mark is Mark.AND or token.word in ("nor", "but") for token in gap)
        alike = (last.symbol.role == "input") == (claim.symbol.role == "input")
        if claim.either or not gap or (alike and joined):
            chains[-1].append(claim)
        else:
            chains.append([claim])
    return chains


def _of_inputs(question: Stretch, claims: list[Claim]) -> Draft | None:
    """A question that names no outcome: whether something is allowed, or an outcome in other words."""
    permitted = question.says(_PERMITTED)
    if permitted or question.says(_MODAL):
        if permission := question.permission(claims):
            return replace(_holds(question, claims, permission, "propagate"), simple=False)
        return _possible(question, claims) if claims or permitted else None
    if claims and question.says(r"^do you (?!know|think|mean)"):
        # What "you" do is what the rules allow.
        return replace(_possible(question, claims), simple=False)
    closest = _closest_outcome(question, claims)
    return replace(_holds(question, claims, [closest], "propagate"), simple=False) if closest else None


def _closest_outcome(question: Stretch, claims: list[Claim]) -> Claim | None:
    """The predicate that the rest of a question is closest to in meaning."""
    turn = question.turn
    read = tokens_of(claims).union(*(each.tokens for each in turn.mentions if each.concept.element))
    rest = [index for index in question.span if turn.tokens[index].lexical and index not in read]
    outcomes = [each for each in turn.vocabulary.giving("Bool") if each.role == "derived"]
    if not outcomes or not any(turn.tokens[index].content for index in rest):
        return None
    ranked = sorted(((turn.closeness(rest, symbol), symbol) for symbol in outcomes), key=lambda pair: -pair[0])
    (best, symbol), runner_up = ranked[0], ranked[1][0] if len(ranked) > 1 else 0.0
    if best < MAY_MEAN + 0.1 * bool(claims):
        return None
    doubt = Doubt(f'I am not sure what "{turn.quote(rest)}" stands for in these rules.')
    doubts = () if best >= MEANS and best - runner_up > 0.1 else (doubt,)
    binding = bind(turn, symbol, rest[0])[0]
    return Claim(symbol, binding, True, rest[0], binding.tokens.union(rest), doubts=doubts)


def _requirement(question: Stretch, claims: list[Claim]) -> Draft | None:
    """Whether X is needed for Y, which is whether Y implies X."""
    turn, aims = question.turn, _outcomes(claims)
    means = [claim for claim in claims if claim not in aims]
    if not means or variables(claims):
        return None
    before = range(question.span.start, means[0].place)
    if not (turn.has(before, _NEEDING) or "have to" in turn.grammar(before)):
        return None
    purpose = aims and turn.has(range(means[-1].place, aims[0].place), {"to", "for"})
    if not (aims := aims if purpose else [] if aims else question.permission(means)):
        return None
    least = [replace(c, sign=">=") if c.sign == "=" and turn.vocabulary.numeric(c.symbol) else c for c in means]
    return replace(draft(aims, least, task="entail", formula=conjunction(least)), simple=False)


def _possible(question: Stretch, claims: list[Claim]) -> Draft:
    claims = [claim for claim in claims if question.general or not claim.vague]
    # The number in "a 5 kg X" describes the case, and is not what is asked.
    sized = [
        c for c in claims if c.plain and question.turn.at(c.place - 1).word == "a" and question.turn.at(c.place).number
    ]
    given = [claim for claim in sized if claim.symbol.role == "input" and _outcomes(claims)]
    asked = [claim for claim in claims if claim not in given]
    found = draft(given, asked, task="satisfy", formula=quantified("?", asked, conjunction(asked)) or None)
    if variables(claims) and not question.turn.has(question.span, english.ANY):
        found.doubts.append(ABOUT_WHOM)
    simple = len(claims) == 1 and not (variables(claims) or claims[0].other)
    return replace(found, simple=simple, personal=bool(variables(claims)))


def _holds(question: Stretch, premises: list[Claim], conclusion: list[Claim], task: Task) -> Draft:
    if variables(conclusion):
        return _quantified(question, premises, conclusion, task)
    first, *rest = conclusion
    if not rest and first.value is True and task == "propagate":
        return draft(premises, [_if_hinted(question, first)], task=task, term=first.term)
    found = draft(premises, conclusion, task=task, formula=conjunction(conclusion))
    named = not first.tokens.isdisjoint(question.turn.named)
    if not named and question.says(r"\bis that\b") and question.turn.last_goal not in (None, first.symbol):
        found.doubts.append(Doubt('I am not sure what "that" stands for.'))
    return replace(found, simple=named and not (rest or first.other) and not (question.general and len(premises) > 1))


def _if_hinted(question: Stretch, claim: Claim) -> Claim:
    """With a doubt, if the outcome rests on a mere part of some other phrase for it."""
    turn = question.turn
    fits = [link.fit for link in turn.links if link.concept.symbol is claim.symbol and link.tokens & claim.tokens]
    own = any(turn.tokens[index].stem in turn.vocabulary.stems[claim.symbol.name] for index in claim.tokens)
    if own or not fits or max(fits) >= SURE or claim.tokens & turn.guessed:
        return claim
    doubt = Doubt(f'I am not sure what "{turn.quote(claim.tokens)}" stands for in these rules.')
    return replace(claim, doubts=(*claim.doubts, doubt))


def _quantified(question: Stretch, premises: list[Claim], conclusion: list[Claim], task: Task) -> Draft:
    """A question about every element of a type, or about some."""
    turn = question.turn
    scope = [claim for claim in premises if claim.binding.free]
    parts = [*scope, *conclusion]
    if turn.has(question.span, english.EVERY | english.NOBODY) or (scope and question.says(r"\b(?:who|that)\b")):
        body = f"({conjunction(scope)}) => ({conjunction(conclusion)})" if scope else conjunction(conclusion)
        formula = quantified("!", parts, body)
    else:
        formula = quantified("?", parts, conjunction(parts))
    found = draft([claim for claim in premises if claim not in scope], parts, task=task, formula=formula)
    if not turn.has(question.span, english.EVERY | english.NOBODY | english.ANY):
        found.doubts.append(ABOUT_WHOM)
    return replace(found, simple=False, personal=True)
