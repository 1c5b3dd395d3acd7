"""The compiled kernels behind `knights`: arrays in, arrays out. Not a public interface.

Importing the package imports every kernel, so that one missing kernel counts as all missing.
"""

from knightcore import backtrack, crowd, cycles, digits, sweep

__all__ = ["backtrack", "crowd", "cycles", "digits", "sweep"]
