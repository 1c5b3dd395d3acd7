from typing import Literal, final

ENDS_LIMIT: int

__pyx_capi__: dict[str, object]

@final
class Maps:
    def target(
        self, kind: Literal["move", "join", "open"], ends: int, i: int, j: int, rank: int
    ) -> int | None: ...
