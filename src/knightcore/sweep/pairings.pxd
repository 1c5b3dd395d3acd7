cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t


cdef enum:
    MAX_PAIRS = 10  # the ranks of more do not fit in 32 bits
    MAX_ENDS = 2 * MAX_PAIRS
    PIECE_ENDS = 10  # Tables for so few stay in the processor's cache.
    PIECE_RANKS = 945
    RUN_RANKS = 105  # of a piece, with one top digit
    RUN_RECIPROCAL = (1 << 17) // RUN_RANKS + 1  # exact for a piece, and quicker than a compiler's
    DROPPED = 0xFFFF  # in a table: the change would close a cycle too early

cdef enum Kind:
    COPY  # the pairing stays as it is
    MOVE  # end i becomes end j
    JOIN  # ends i < j are tied together and vanish
    OPEN  # a new path appears, with ends i < j
    DROP  # what is left of a JOIN whose ends are partners


cdef struct Change:
    uint8_t kind
    uint8_t ends  # beforehand
    uint8_t i
    uint8_t j


cdef struct Piece:
    # A map is an array of these, one for each `PIECE_RANKS` ranks of the source.
    const uint16_t* table  # a target for each source; then for a MOVE or a JOIN, the reverse
    uint16_t kind
    uint16_t fanned  # 0, or all ones if each run of the targets has a base of its own
    uint32_t bases[PIECE_ENDS - 1]


cdef inline uint32_t pairing_count(int ends) noexcept nogil:
    """(ends - 1)!!"""
    cdef uint32_t count = 1
    while ends > 2:
        count *= ends - 1
        ends -= 2
    return count


cdef inline uint32_t piece_of(uint32_t rank) noexcept nogil:
    """As `rank // PIECE_RANKS`, which a compiler does more slowly, for ranks past 2^30 too."""
    return rank * ((<uint64_t>1 << 40) // PIECE_RANKS + 1) >> 40


cdef inline uint32_t placed(const Piece* piece, uint32_t target) noexcept nogil:
    """The rank, in the whole block, of a target in the piece's table."""
    return piece.bases[target * RUN_RECIPROCAL >> 17 & piece.fanned] + target


cdef inline int ends_after(Change change) noexcept nogil:
    return change.ends + 2 * (change.kind == OPEN) - 2 * (change.kind == JOIN)


cdef inline uint32_t fan_of(Change change) noexcept nogil:
    """How many pairings it takes to any one."""
    return change.ends - 2 if change.kind == JOIN else 1


@cython.final
cdef class Maps:
    cdef Piece* known[DROP + 1][MAX_PAIRS + 1][MAX_ENDS][MAX_ENDS]
    cdef size_t large_bytes

    cdef const Piece* make(self, Change change) except NULL nogil
    cdef Piece* tabulate(self, Change change) except NULL nogil
    cdef Piece* split(self, Piece* out, int least, Change change, uint32_t base) except NULL nogil
    cdef Piece* split_to_front(
        self, Piece* out, int least, int ends, int i, const uint32_t* bases
    ) except NULL nogil
    cdef void forget(self, int least) noexcept nogil


cdef inline const Piece* map_of(Maps maps, Change change) except NULL nogil:
    """It lasts until the next call."""
    cdef const Piece* pieces = maps.known[change.kind][change.ends // 2][change.i][change.j]
    return maps.make(change) if pieces == NULL else pieces


cdef void invert(const Piece* pieces, Change change, uint16_t* origins) noexcept nogil
cdef void pairing_at(uint32_t rank, int ends, uint8_t* mates) noexcept nogil
cdef uint32_t rank_of(const uint8_t* mates, int ends) noexcept nogil
