"""The backtracker: a path on an explicit stack, extended and undone one move at a time.

The stack itself is `knightcore.backtrack`, or its twin `knights._fallback.backtrack`. Here `stack`
makes one for a task, `driver` runs it, and `count` and `estimate` put it to counting. The user
holds it as a `Search`, in `knights._api.search`.
"""
