"""Everyday words that stand for one another, and what some of them measure. Nothing here belongs to one domain."""

from verus_agent.understand.builtin.linking.english import words

COST = words("cost price fee charge bill pay payment expense fare tariff owe spend cheap expensive pricey dear quote")
GAIN = words("income salary wage earn earnings pay profit return gain yield revenue")
ALLOWED = words("allowed permitted legal lawful ok okay acceptable authorised authorized compliant")
ELIGIBLE = words("eligible qualify entitled approved accepted eligibility admitted granted")
FORBIDDEN = words("banned forbidden prohibited barred refused rejected denied")
TOTAL = words("total final net overall due")
AGE = words("age old young aged")
HEIGHT = words("height tall short")
LENGTH_OF_TIME = words("duration long short last length time term period")
CHILD = words("child kid son daughter baby boy girl toddler teenager dependant dependent")
PARTNER = words("partner spouse wife husband girlfriend boyfriend fiance fiancee")
RELATIONS = (
    CHILD,
    PARTNER,
    words("parent mother father mum mom dad"),
    words("brother sister sibling"),
    words("grandma grandpa grandmother grandfather grandparent granny grandson granddaughter grandchild"),
    words("aunt uncle cousin niece nephew relative"),
    words("friend mate buddy neighbour neighbor"),
    words("roommate flatmate housemate"),
    words("colleague coworker boss"),
)
"""Other people in a speaker's life, by the part that they play."""

SYNONYMS = (
    COST,
    GAIN,
    ALLOWED,
    ELIGIBLE,
    FORBIDDEN,
    AGE,
    HEIGHT,
    LENGTH_OF_TIME,
    *map(
        words,
        (
            "weight weigh heavy mass",
            "distance far away near",
            "speed fast slow",
            "temperature hot cold warm",
            "size area",
            "width wide",
            "depth deep",
            "value worth",
            "amount sum money",
            "discount reduction rebate",
            "penalty fine sanction",
            "refund reimbursement repayment",
            "permit licence license permission",
            "people person guest attendee participant",
            "child kid son daughter",
            "repair fix mend",
            "tool equipment gear",
            "book reserve order",
            "buy purchase",
            "begin start",
            "birth born",
            "finish end complete",
            "job task",
            "holiday vacation leave",
            "category class band tier bracket group",
            "abroad international overseas foreign",
            "home house",
            "indoors inside",
            "outdoors outside",
            "late overdue delayed",
            "urgent emergency rush",
            "damaged broken faulty defective",
            "ill sick unwell",
            "medium moderate",
            "normal standard regular ordinary",
            "member membership join",
            "yearly annual",
            "loan borrow",
            "married spouse",
            "apartment flat",
            "centre center downtown",
            "garden yard",
            "luggage baggage bag suitcase",
            "consent permission approval",
        ),
    ),
)
OPPOSITES = ((ALLOWED, FORBIDDEN), (ELIGIBLE, FORBIDDEN), (words("indoors inside"), words("outdoors outside")))
KINDS = {
    "weekday": words("monday tuesday wednesday thursday friday midweek"),
    "weekend": words("saturday sunday"),
}
"""A word, and the words for its members. One member never stands for another."""

MEASURES = {
    "money": COST | GAIN | words("money total"),
    "time": words("long short soon when duration time fast quick slow"),
    "length": words("far tall wide deep distance"),
    "area": words("big large small"),
    "mass": words("heavy weigh"),
    "temperature": words("hot cold warm"),
}
ASKED_BY = {
    "when": words("day time slot date shift period week month season session"),
    "where": words("where room hall place location venue site zone building area destination seat"),
}
ORDER = words("slot position order place session turn rank round period spot")
ENDS_OF_ORDER = (words("opens opening starts"), words("last closes closing close finishes ends"))
CALENDAR = KINDS["weekday"] | KINDS["weekend"]
CALENDAR |= words("january february march april may june july august september october november december")
