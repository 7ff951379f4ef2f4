"""FO(·) text to ground formulas. idp-engine parses, type-checks and expands each sentence."""
