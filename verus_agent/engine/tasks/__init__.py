"""The eight reasoning tasks, and what they share: the case, explanations, needs, ranges and scenarios."""
