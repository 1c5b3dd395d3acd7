"""Where the pickles of earlier releases look for `Move`."""

import sys

from knights._backtrack.driver import Move as Move

sys.modules[f"{__name__}.search"] = sys.modules[__name__]  # It has been in both.
