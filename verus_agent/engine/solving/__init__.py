"""Ground formulas to Z3: which of them a question needs, and checks that never take "unknown" for "no"."""
