"""Every size and wait that the engine allows."""

MAX_CHARACTERS = 2_000_000
MAX_TOKENS = 300_000
MAX_SENTENCES = 5_000
MAX_ELEMENTS = 2_000
"""In one type. A longer range of numbers is kept as its bounds."""
MAX_INSTANCES = 200_000
"""Of all quantified formulas together; also of all symbols together."""
MAX_BRANCHES = 400_000
"""The ground terms that all nested terms, such as `f(g(x))`, choose between."""
MAX_NESTING = 60
MAX_DIGITS = 30
MAX_OPEN_COUNT = 8
"""The largest number that a count over an open type may be compared with."""

LOAD_SECONDS = 180.0
"""To compile a knowledge base, and to wait for a free worker."""
ANALYSIS_SECONDS = 10.0
"""The part of loading that the solver may spend on each of roles, warnings and a first scenario."""
REVIEW_SECONDS = 60.0
"""For all the checks of one knowledge base, and for comparing two."""
GRACE_SECONDS = 3.0
"""How long a worker may overrun a deadline before it is killed."""
EXTRA_SECONDS = 2.0
"""For each thing that adorns an answer already found: its reasons, its ranking, rounder numbers."""

LARGE = 500
"""With more ground formulas than this, it pays to simplify before solving."""
MAX_STUDIED = 20_000
"""With more ground formulas than this bearing on a question, reasons come only on request and needs are a guess."""
MAX_SCENARIO_TERMS = 5_000

MAX_WARM_KBS = 16
MAX_WARM_CONSTRAINTS = 400_000
"""What one worker keeps compiled."""
MAX_CACHE_BYTES = 256 * 2**20
