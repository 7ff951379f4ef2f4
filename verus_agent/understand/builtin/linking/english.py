"""The grammar words of English, as tables. Nothing here belongs to one domain."""

from enum import StrEnum


class Mark(StrEnum):
    """What a grammar word does. The comparisons are spelled as in FO(·)."""

    STOP = "stop"
    COMMA = "comma"
    AND = "and"
    OR = "or"
    JOIN = "join"
    IF = "if"
    SUPPOSE = "suppose"
    ABOUT = "about"
    NOT = "not"
    UNSURE = "unsure"
    ONLY = "only"
    CLOSED = "closed"
    WH = "wh"
    AUX = "aux"
    PRONOUN = "pronoun"
    ARTICLE = "article"
    PREPOSITION = "preposition"
    FILLER = "filler"
    HARD = "hard"
    AT_MOST = "=<"
    AT_LEAST = ">="
    BELOW = "<"
    ABOVE = ">"
    OR_LESS = "or less"
    OR_MORE = "or more"


def words(text: str) -> frozenset[str]:
    """A table's entries; `_` joins the words of one entry."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


_MARKED = {
    Mark.STOP: ". ? ! ;",
    Mark.COMMA: ", : ( ) — –",
    Mark.AND: "and & plus as_well_as",
    Mark.OR: "or versus vs",
    Mark.JOIN: "but so because since although though while whilst whereas however cos",
    Mark.IF: "if provided providing given_that as_long_as in_case whenever",
    Mark.SUPPOSE: """what_if suppose supposing assume assuming imagine pretend let_us_say hypothetically what_happens_if
        what_would_happen_if how_about_if what_about_if""",
    Mark.ABOUT: "what_about how_about same_for same_question",
    Mark.NOT: """not no never without non neither nor none nobody no_one nothing no_longer quit gave_up given_up
        stopped avoid avoiding lack lacks lacking except other_than instead_of rather_than as_opposed_to free_of
        used_to refuse_to unwilling_to outside_the outside_of""",
    Mark.UNSURE: """not_know not_sure no_idea unsure dunno not_remember not_certain unknown no_matter regardless
        whatever""",
    Mark.ONLY: "only just solely alone on_my_own on_his_own on_her_own by_myself by_himself by_herself",
    Mark.CLOSED: "nothing_else nothing_more that_is_all that_is_it no_other no_others nobody_else no_one_else",
    Mark.WH: "what which who whom when where why how how_many how_much how_come whether",
    Mark.AUX: """am is are was were be been being do does did have has had having can could will would shall should may
        might must ought""",
    Mark.PRONOUN: """i we you he she it they me us him her them my our your his its their mine ours myself there this
        that these those someone somebody something anyone anybody anything everyone everybody everything 's""",
    Mark.ARTICLE: "a an the",
    Mark.PREPOSITION: """in on at for with to of from by as about into onto per between during after before until till
        through across among via around inside_of within upon than out off up down towards =""",
    Mark.FILLER: """all any every each both either some also too very really quite still even ever already again now
        then here else other another such rather pretty fairly actually currently please thanks thank hi hello hey ok
        okay oh oops sorry well yes yeah yep nope nah um hmm wait maybe perhaps exactly roughly approximately
        approx instead anyway always usually normally definitely certainly necessarily possibly much many at_all in_all
        in_total altogether or_not whether_or_not as_well by_the_way btw fyi of_course let_us anymore
        right_now at_the_moment no_problem not_only whose a_lot a_bit kind_regards good_morning good_evening
        good_afternoon end_up at_once at_the_same_time in_that_case at_which yet take_place takes_place ago
        hang_on hold_on""",
    Mark.HARD: "unless twice_as half_as percent_of otherwise almost nearly average impossible",
    Mark.AT_MOST: "at_most no_more_than not_more_than up_to no_higher_than a_maximum_of <= ≤ no_later_than",
    Mark.AT_LEAST: "at_least no_less_than not_less_than no_fewer_than a_minimum_of >= ≥ no_earlier_than",
    Mark.BELOW: "less_than fewer_than under below beneath <",
    Mark.ABOVE: "more_than over above exceed exceeds exceeding beyond in_excess_of >",
    Mark.OR_LESS: "or_less or_fewer or_under or_below or_lower or_younger and_under and_below tops",
    Mark.OR_MORE: "or_more or_over or_above or_higher or_older or_longer and_over and_above and_up and_older +",
}
MARKS = {word: mark for mark, entries in _MARKED.items() for word in words(entries)}
COMPARISONS = (Mark.AT_MOST, Mark.AT_LEAST, Mark.BELOW, Mark.ABOVE)
BREAKS = (Mark.STOP, Mark.COMMA, Mark.AND, Mark.JOIN, Mark.IF, Mark.SUPPOSE, Mark.ABOUT)

LIGHT_VERBS = words("""
    get go come make take give put keep let want need like wish use work try say tell know think mean see look find
    show ask help call hold stay remain become turn end start happen apply count consider choose pick
    intend hope expect decide set open run move bring live seem feel follow offer require receive include involve
    provide accept calculate compute determine figure check explain describe compare generate suggest draw name
    vary depend affect influence afford fit reach switch swap upgrade manage stick
""")
LIGHT = LIGHT_VERBS | words("""
    change matter plan list relevant important necessary possible able true false
    right wrong correct good bad new current actual exact real same different whole entire single certain sure
    thing way case kind type sort example scenario situation option choice possibility combination setup information
    info detail fact factor question answer reason rule range value number amount level status lie
    fall stand qualify entitle imply chance difference today day time moment lot bit more less most least
    max min maximum minimum one first next last own full person people mind forget ignore remove drop sorry mistake
    typo guess reckon wonder curious interested quick valid due result supposed obliged mandatory
    compulsory together anywhere somewhere automatically regardless various several few couple
    enough away back ahead along later earlier overall apart aside somehow etc stuff circumstances
""")
"""Words that may name a symbol, but that are no loss when they match nothing."""
ASKING = words("""
    example sample scenario situation case option way possible feasible doable achievable typical realistic valid range
    span spread ballpark rough estimate information info detail matter kind type level couple few different true
    sketch draft walk outline schedule arrangement timetable lineup order booking play available bearing
    problem
""")
"""Words that shape a question, and say nothing of the case unless the rules have them."""

PEOPLE = words("""
    person people man woman child kid son daughter wife husband partner spouse mother father mum mom dad parent
    brother sister friend boy girl baby grandma grandpa grandmother grandfather adult teenager guy human individual
    applicant client customer employee worker member student patient user citizen resident staff candidate driver
    player guest tenant passenger visitor participant owner buyer borrower traveller traveler claimant taxpayer
    pupil nurse doctor teacher tutor chef cook volunteer guard speaker presenter pilot coach musician athlete actor
    technician engineer waiter runner agent officer manager colleague roommate housemate attendee trainee artist
""")
SELF = words("i we me us my our mine ours myself")
SUBJECTS = words("i we he she they it you there")
THIRD_PERSON = words("he she him his her they them their")
OWNING = words("my our his her")
EVERY = words("all every each everyone everybody everything always")
ANY = words("any anyone anybody anything someone somebody something")
NOBODY = words("nobody no_one none nothing")
BE = words("am is are was were be been being 's")
YES = words("yes yeah yep yup y sure correct true indeed right of_course definitely certainly")
NO = words("no nope nah n not never none false nothing")
UNDOING = words(
    "lost died divorced past finished ended cancelled canceled sold expired failed former ex missing forgot"
)
"""Words that may deny what stands next to them, or may not."""
CHANGING = words("another extra additional lose lost gain gained add added increase reduce raise cut drop")
ALONE = words("alone solo on_my_own on_his_own on_her_own by_myself by_himself by_herself")
GRATIS = words("free gratis complimentary waived")
NEARLY_PREFIXES = ("pre", "semi", "post", "pseudo", "anti", "ex")
"""What has one of these is not what the rest of the word names."""
RECEIVING = words("get gets receive receives give gives pay pays earn earns cost costs owe")
BUDGET = words("budget afford")
ENDS = {
    "from": words("from origin source departure start sender"),
    "to": words("destination target arrival end recipient"),
}
"""The words by which a symbol shows that it is what follows "from", or "to"."""
NEGATING_PREFIXES = ("non", "un", "in", "im", "il", "ir", "dis")

CONTRACTIONS = {
    "n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would",
}  # fmt: skip
RESPELLED = {
    "can't": "can not", "cant": "can not", "cannot": "can not", "won't": "will not", "wont": "will not",
    "ain't": "am not", "shan't": "shall not", "let's": "let us", "lets": "let us", "im": "i am", "ive": "i have",
    "id": "i would", "whats": "what is", "thats": "that is", "theres": "there is", "whos": "who is", "hows": "how is",
    "hes": "he is", "shes": "she is", "theyre": "they are", "wat": "what", "wats": "what is",
    "wht": "what", "u": "you", "ur": "your",
    "r": "are", "pls": "please", "plz": "please", "thx": "thanks", "gonna": "going to", "wanna": "want to",
    "gotta": "have to", "w/o": "without", "w/": "with", "bc": "because", "abt": "about", "idk": "i do not know",
} | {
    f"{verb}nt": f"{verb} not"
    for verb in words("do does did is are was were have has had could would should must")
}  # fmt: skip
IRREGULAR = {
    form: forms[0]
    for forms in (
        entry.split("/")
        for entry in words("""
            get/got/gotten go/went/gone/goes come/came make/made take/took/taken give/gave/given keep/kept say/said
            tell/told know/knew/known think/thought mean/meant see/saw/seen find/found hold/held become/became
            choose/chose/chosen run/ran bring/brought draw/drew/drawn pay/paid buy/bought sell/sold spend/spent
            drive/drove/driven grow/grew/grown lose/lost leave/left send/sent build/built break/broke/broken
            fly/flew/flown eat/ate/eaten drink/drank lend/lent steal/stole/stolen wear/wore/worn win/won
            write/wrote/written teach/taught fall/fell begin/began/begun meet/met ride/rode child/children
            person/persons man/men woman/women foot/feet
        """)
    )
    for form in forms[1:]
}

DEGREES = {
    adjective: direction
    for direction, adjectives in {
        "max": "high large big great long tall heavy old far fast hot warm late dear expensive pricey wide deep rich",
        "min": "low small little few short light young near close slow cold cool early soon cheap narrow quick",
    }.items()
    for adjective in adjectives.split()
}
"""Adjectives of degree, and the end of the scale that each points to."""
SUPERLATIVES = {
    "most": "max", "max": "max", "maximum": "max", "maximal": "max", "maximise": "max", "maximize": "max",
    "furthest": "max", "farthest": "max", "least": "min", "min": "min", "minimum": "min", "minimal": "min",
    "minimise": "min", "minimize": "min", "best": "best", "optimal": "best", "worst": "worst",
}  # fmt: skip
