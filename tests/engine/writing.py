"""Short ways to write a knowledge base and to question it."""

from verus_agent.logic import Query


def code(vocabulary, theory="", structure=""):
    """The vocabulary is line 1 and the theory starts on line 2, unless they have line breaks of their own."""
    text = f"vocabulary V {{ {vocabulary} }}\ntheory T:V {{ {theory} }}"
    return f"{text}\nstructure S:V {{ {structure} }}" if structure else text


class Asker:
    def __init__(self, engine, *parts):
        self.engine, self.kb = engine, engine.load(code(*parts))

    def __call__(self, task, facts=None, **fields):
        return self.engine.solve(self.kb, Query(task=task, facts=facts or {}, **fields))

    def holds(self, formula, facts=None, **fields):
        answer = self("entail", facts, formula=formula, **fields)
        return answer.verdict or (answer.status, answer.text)

    def value(self, term, facts=None, **fields):
        return self("propagate", facts, term=term, **fields).value


def cited(answer):
    return [reason.text if reason.kind == "rule" else reason.term for reason in answer.reasons]
