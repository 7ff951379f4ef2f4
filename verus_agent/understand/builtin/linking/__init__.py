"""From text to a Turn: its tokens, their links to the KB, and its clauses."""
