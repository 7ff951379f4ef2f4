"""Answers questions about a rules document with a solver, and shows why."""
