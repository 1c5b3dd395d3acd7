"""The kernels of `knightcore` in readable Python, module for module, with the same results."""
