from typing import final

from knightcore.sweep.pairings import Maps

FORMS: tuple[str, ...]

@final
class Lanes:
    def __new__(cls, form: str, maps: Maps) -> Lanes: ...
