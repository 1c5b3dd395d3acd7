import sys
from typing import final

SPARES_LIMIT: int

@final
class Slab:
    if sys.version_info >= (3, 12):
        def __buffer__(self, flags: int, /) -> memoryview: ...

@final
class Pool:
    def __new__(cls, room: float = ...) -> Pool: ...
    def slab(self, size: int) -> memoryview: ...
