import sys
from typing import final

from knightcore.sweep.blocks import Adder
from knightcore.sweep.layers import Layer
from knightcore.sweep.linker import Linker

@final
class Gatherer:
    def __new__(cls, adder: Adder) -> Gatherer: ...
    def gather(
        self,
        linker: Linker,
        first: int,
        stop: int,
        sources: list[tuple[int, int, bytes | memoryview]],
        mask: Layer | None = None,
    ) -> memoryview: ...
    if sys.version_info >= (3, 12):
        def __buffer__(self, flags: int, /) -> memoryview: ...
