"""Yes/no questions: does it hold for this case, must it hold, can it hold."""

from collections.abc import Sequence
from dataclasses import replace

from verus_agent.logic import Task
from verus_agent.understand.builtin import english, thesaurus
from verus_agent.understand.builtin.arguments import bind
from verus_agent.understand.builtin.claims import Claim
from verus_agent.understand.builtin.english import Mark
from verus_agent.understand.builtin.formulas import conjunction, quantified, tokens_of, variables
from verus_agent.understand.builtin.question import Draft, Stretch, draft
from verus_agent.understand.builtin.turn import Doubt, Turn

MAY_MEAN, MEANS = 0.4, 0.55
"""The cosines at which an outcome is offered as a reading, and at which it is taken."""

POSSIBLE = (
    r"\b(?:possibl[ey]|feasible|any (?:way|chance|situation|case|scenario|circumstances)|a (?:way|chance)|ever)\b"
)
_MODAL = r"\b(?:can|could|may|might|able to)\b"
_PERMITTED = (
    rf"\b(?:{'|'.join(thesaurus.ALLOWED | thesaurus.ELIGIBLE)}|fine|alright|all right|valid|work|the rules|comply)\b"
)
_RECEIVES = r"\b(?:get|pay|owe|receive|there|any|charged|entitled|qualify|eligible|due|apply|be _|have a)\b"
_CIRCUMSTANCE = english.words("at for with without on in as during under from")


def yes_no(question: Stretch, task: Task) -> Draft | None:
    """The question as `satisfy`, `entail` or `propagate`. Its own words overrule `task` where they are plain."""
    claims = statement(question)
    outcomes = [claim for claim in claims if claim.symbol.role != "input"]
    modal = question.says(_MODAL) and not question.says(r"^(?:can|could) you (?:tell|check)(?!.* can )")
    permitted = not outcomes and question.says(_PERMITTED)
    if (
        question.says(POSSIBLE)
        or (modal and question.general)
        or (question.general and question.says(r"\b(?:is|are) there\b"))
    ):
        return _possible(question, claims + question.permission(claims))
    if (modal or permitted) and not outcomes:
        if permission := question.permission(claims):
            return replace(_holds(question, claims, permission, "propagate"), simple=False)
        return _possible(question, claims) if claims or permitted else None
    if not outcomes and (closest := _closest_outcome(question, claims)):
        return replace(_holds(question, claims, [closest], "propagate"), simple=False)
    if not claims or (question.says(_PERMITTED) and not any(isinstance(claim.value, bool) for claim in outcomes)):
        return None
    if modal and not any(isinstance(claim.value, bool) and claim.symbol.role == "derived" for claim in claims):
        return _possible(question, claims)
    if question.says(r"\b(?:could|might)\b") and task == "satisfy" and not question.says(r"\b(?:i|we)\b"):
        return _possible(question, claims)
    premises, conclusion = split(question, claims)
    return _holds(question, premises, conclusion, "entail" if task == "entail" or question.general else "propagate")


def _closest_outcome(question: Stretch, claims: list[Claim]) -> Claim | None:
    """The predicate that the rest of a question is closest to in meaning, where no word names one."""
    turn = question.turn
    rest = [index for index in question.span if turn.tokens[index].lexical and index not in tokens_of(claims)]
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


def statement(question: Stretch) -> list[Claim]:
    """The claims of a question. "Do I get a X?", where X is a number, claims that it is above zero."""
    claims = question.claims()
    if any(claim.symbol.role != "input" for claim in claims) or not question.says(_RECEIVES):
        return claims
    vocabulary = question.turn.vocabulary
    goal = question.goal(lambda symbol: symbol.role == "derived" and vocabulary.base(symbol.result) in ("Int", "Real"))
    if goal is None or goal.evidence < 0.6 or not goal.tokens & question.turn.named:
        return claims
    claims = question.claims(goal)
    if question.turn.at(min(goal.tokens) - 1).word in english.OWNING or question.says(r"\b(?:no|not|never)\b"):
        return question.claims()
    some = Claim(goal.symbol, goal.bindings[0], 0, min(goal.tokens), goal.tokens, ">", doubts=goal.doubts)
    return sorted([*claims, some], key=lambda claim: claim.place)


def split(question: Stretch, claims: Sequence[Claim]) -> tuple[list[Claim], list[Claim]]:
    """The claims that are taken for granted, and those that are asked about."""
    turn, chains = question.turn, _chains(question.turn, claims)

    def rank(number: int) -> tuple[bool, bool, bool, int]:
        first = chains[number][0]
        outcome = any(claim.symbol.role != "input" for claim in chains[number])
        start = min(first.tokens - first.binding.tokens or {first.place})
        lead = turn.at(start - 1 - (turn.at(start - 1).mark is Mark.ARTICLE))
        aside = lead.word in _CIRCUMSTANCE and turn.at(start - 2).word not in english.BE
        relative = turn.has(range(max(start - 3, 0), start), english.words("who whose"))
        narrows = lead.word in ("with", "that") and turn.has(range(question.span.start, start), english.EVERY)
        return (
            not (relative or narrows) or number == len(chains) - 1,
            outcome,
            not aside or isinstance(first.value, bool),
            number,
        )

    asked = max(range(len(chains)), key=rank)
    return [claim for number, chain in enumerate(chains) if number != asked for claim in chain], chains[asked]


def _chains(turn: Turn, claims: Sequence[Claim]) -> list[list[Claim]]:
    """The claims in runs that "and" and "or" join."""
    chains: list[list[Claim]] = []
    for claim in claims:
        last = chains[-1][-1] if chains else None
        gap = turn.tokens[last.place : claim.place] if last else []
        joined = any(token.mark is Mark.AND or token.word in ("nor", "but") for token in gap)
        alike = last and (last.place == claim.place or (last.symbol.role == "input") == (claim.symbol.role == "input"))
        if last and (claim.either or (alike and (joined or last.place == claim.place))):
            chains[-1].append(claim)
        else:
            chains.append([claim])
    return chains


def _possible(question: Stretch, claims: list[Claim]) -> Draft:
    claims = [c for c in claims if not c.binding.free or question.general or c.value is not True]
    formula = quantified("?", claims, conjunction(claims)) or None
    found = draft([], claims, task="satisfy", formula=formula)
    if variables(claims) and not question.turn.has(question.span, english.ANY):
        found.doubts.append(Doubt("Who or what is that about?", unreadable=True))
    return replace(found, simple=len(claims) == 1 and not variables(claims))


def _holds(question: Stretch, premises: list[Claim], conclusion: list[Claim], task: Task) -> Draft:
    if variables(conclusion):
        return _for_all(question, premises, conclusion, task)
    [first, *rest] = conclusion
    if not rest and first.value is True and task == "propagate":
        return draft(premises, conclusion, task=task, term=first.term)
    found = draft(premises, conclusion, task=task, formula=conjunction(conclusion))
    return replace(found, simple=not rest and not (question.general and len(premises) > 1))


def _for_all(question: Stretch, premises: list[Claim], conclusion: list[Claim], task: Task) -> Draft:
    """A question about every element of a type, or about some."""
    turn = question.turn
    scope = [claim for claim in premises if claim.binding.free]
    rest = [claim for claim in premises if not claim.binding.free]
    parts = [*scope, *conclusion]
    if turn.has(question.span, english.EVERY | english.NOBODY) or question.says(r"\b(?:who|that)\b"):
        body = f"({conjunction(scope)}) => ({conjunction(conclusion)})" if scope else conjunction(conclusion)
        formula = quantified("!", parts, body)
    else:
        formula = quantified("?", parts, conjunction(parts))
    found = replace(draft(rest, parts, task=task, formula=formula), simple=False, personal=True)
    if not turn.has(question.span, english.EVERY | english.NOBODY | english.ANY):
        found.doubts.append(Doubt("Who or what is that about?", unreadable=True))
    return found
