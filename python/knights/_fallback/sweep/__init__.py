"""The sweep in Python: the readable reference that checks `knightcore.sweep`."""
