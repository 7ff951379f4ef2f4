"""What the solver can tell an owner about the rules themselves: likely faults, and what a new version changes."""
