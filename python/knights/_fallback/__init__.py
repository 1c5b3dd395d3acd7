"""The kernels of `knightcore` in readable Python, with a short sweep of its own."""
