from typing import final

from knightcore.sweep.linker import Linker
from knightcore.sweep.slabs import Pool

@final
class Gatherer:
    def __new__(cls, pool: Pool) -> Gatherer: ...
    def gather(
        self,
        linker: Linker,
        first: int,
        stop: int,
        sources: list[tuple[int, int, bytes | memoryview]],
    ) -> memoryview: ...

def first_chunk() -> bytes: ...
def only_count(chunk: bytes | memoryview) -> int: ...
