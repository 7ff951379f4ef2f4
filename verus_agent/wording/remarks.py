"""Replies that need no solver: help, asking back, and turns that ask nothing."""

from verus_agent.logic import Answer, Conversation, Plan, Situation, Step
from verus_agent.wording.cautions import quote
from verus_agent.wording.reply import phrases
from verus_agent.wording.words import Words, capital, listed

MAX_TOPICS = 4

_HOW = {
    "expand": "show examples",
    "satisfy": "can the facts all hold?",
    "propagate": "what follows?",
    "relevance": "what do you need to know?",
}


def aside(words: Words, plan: Plan, conversation: Conversation) -> tuple[Answer, dict[str, Plan]]:
    """The reply to a turn that has no question for the solver, and the readings that it offers."""
    if plan.intent == "reset":
        return Answer(text="I have forgotten the facts of your case. What would you like to know?"), {}
    if plan.intent == "social":
        known = phrases(words, conversation.stated)
        so_far = f"So far you have told me: {' · '.join(known)}." if known else "I know nothing about your case yet."
        return Answer(text=plan.message or f"{so_far} {_offer(words)}", replies=words.kb.notes.starters), {}
    if plan.intent == "off_topic":
        return Answer(status="unsupported", text=plan.message or f"The rules do not cover that. {_offer(words)}"), {}
    readings = {_reading(words, reading): reading for reading in plan.readings}
    readings.pop("", None)
    text = plan.message or "I did not understand that."
    # A second sentence already says what to do.
    if not text.endswith("?") and (readings or ". " not in text):
        text += " Did you mean:" if readings else " Could you say it another way?"
    return Answer(status="clarify", text=text, replies=tuple(readings)), readings


def noted(words: Words, plan: Plan) -> Answer:
    dropped = f" I have set aside what you said about {listed([words.subject(term) for term in plan.retracted])}."
    return Answer(text=f"Noted.{dropped if plan.retracted else ''} What would you like to know?")


def leaving_out(words: Words, answer: Answer, clashing: Situation) -> Answer:
    """The answer may not be about this person at all, so that is said before it."""
    if not clashing:
        return answer
    caution = f"The rules do not allow for this, so I left it out: {' · '.join(phrases(words, clashing))}."
    return answer.model_copy(update={"text": f"{caution} {answer.text}"})


def nothing_read(words: Words, plan: Plan) -> Answer:
    status = "unsupported" if plan.unused else "clarify"
    return Answer.model_validate({"status": status, "text": f"I found nothing in that for the rules. {_offer(words)}"})


def nothing_asked() -> Answer:
    return Answer(status="clarify", text="There is no answer to go into yet. What would you like to know?")


def no_follow_up(intent: str) -> Answer:
    if intent == "why":
        return Answer(status="clarify", text="The last answer has no single reason. Which part should I explain?")
    return Answer(status="clarify", text="Which outcome would you like? Name it, and I will look for the changes.")


def unreadable(turn: str, limit: int) -> str:
    if not turn:
        return "That message is empty. What would you like to know?"
    return f"That message has {len(turn):,} characters, and I read up to {limit:,}. Could you shorten it?"


def unused(plan: Plan) -> list[str]:
    if not plan.unused or plan.intent in ("unclear", "off_topic"):
        return []
    return [f"I took no fact of this case from {listed([quote(part) for part in plan.unused])}, so it played no part."]


def _offer(words: Words) -> str:
    kb = words.kb
    outcomes = [symbol for symbol in kb.symbols if symbol.role == "derived"] or list(kb.symbols)
    topics = [words.topic(symbol.name) for symbol in outcomes[:MAX_TOPICS]]
    return f"You can ask me about {listed(topics, 'or')}." if topics else "Ask me about the rules."


def _reading(words: Words, plan: Plan) -> str:
    """A Plan in words, so that the person chooses what will really be run."""
    parts = [", ".join(phrases(words, plan.stated))]
    if plan.supposed:
        parts.append(f"supposing {listed(phrases(words, plan.supposed))}")
    parts += (_question(words, step) for step in plan.steps)
    return capital("; ".join(filter(None, parts)).replace("?; ", "? And "))


def _question(words: Words, step: Step) -> str:
    query = step.query
    goal = query.want or query.formula or query.term
    given = f"given {listed(phrases(words, step.own))}, " if step.own else ""
    if step.over and goal:
        return f"{given}how does {words.topic(goal)} change with {words.subject(step.over)}?"
    if goal is None and query.choices:
        first = words.formula(next(iter(query.choices.values())))
        how = "possible" if query.task == "satisfy" else "certain"
        return f"{given}is it {how} that {first}, and likewise for the others?"
    if goal is None:
        return given + _HOW.get(query.task, "why?")
    if query.task == "optimize":
        best = f"the {'highest' if query.direction == 'max' else 'lowest'} {words.label(goal)}"
        return given + (f"which {words.label(query.report)} gives {best}?" if query.report else f"what is {best}?")
    if step.factor:
        return f"{given}can {words.topic(step.factor)} change {words.topic(goal)}?"
    if query.task == "relevance":
        return f"{given}what decides {words.topic(goal)}?"
    if query.want:
        return f"{given}what would have to change so that {words.formula(goal)}?"
    if query.formula or words.is_statement(goal):
        forms = {"satisfy": "is it possible that", "entail": "must it be that", "explain": "why is it that"}
        return f"{given}{forms.get(query.task, 'is it true that')} {words.subject(goal)}?"
    forms = {"range": "what can {} be?", "explain": "how is {} decided?"}
    return given + forms.get(query.task, "what is {}?").format(words.subject(goal))
