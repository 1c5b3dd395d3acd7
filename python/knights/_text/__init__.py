"""Tours and boards as text. `write` makes it; `read` and `boards` understand it."""
