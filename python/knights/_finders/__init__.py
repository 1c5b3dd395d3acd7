"""The ways to one tour. `_ask/find.py` has the order in which they are tried."""
