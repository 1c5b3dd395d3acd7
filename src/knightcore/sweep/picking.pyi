from typing import final

from knightcore.sweep.layers import Layer
from knightcore.sweep.meeting import Meeter

@final
class Picker:
    def __new__(cls, meeter: Meeter) -> Picker: ...
    def pick(
        self, layer: Layer, pattern: int, tickets: list[int]
    ) -> list[tuple[int, int, int, int, int, int, int]]: ...
