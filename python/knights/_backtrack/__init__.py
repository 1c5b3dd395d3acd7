"""The backtracking engine: the stack of either back end, and the searches of a graph on it."""
