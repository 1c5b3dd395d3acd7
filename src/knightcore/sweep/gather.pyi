from typing import final

from knightcore.sweep.linker import Linker

@final
class Gatherer:
    def gather(
        self,
        linker: Linker,
        first: int,
        stop: int,
        sources: list[tuple[int, int, bytes | memoryview]],
    ) -> memoryview: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
