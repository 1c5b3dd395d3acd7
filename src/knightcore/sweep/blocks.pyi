from typing import final

BITS_PER_LIMB: int
RANKS_PER_LISTED_COUNT: int

@final
class Adder: ...
