"""The backtracker in Python. It takes exactly the steps of `knightcore.backtrack`."""
