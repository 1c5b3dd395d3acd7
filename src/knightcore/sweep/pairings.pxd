cimport cython
from libc.stdint cimport uint8_t, uint32_t


cdef enum:
    MAX_PAIRS = 10  # the ranks of more do not fit in 32 bits
    MAX_ENDS = 2 * MAX_PAIRS

cdef enum Change:
    COPY  # the pairing stays as it is
    MOVE  # end i becomes end j
    JOIN  # ends i < j are tied together and vanish
    OPEN  # a new path appears, with ends i < j


cdef struct Piece:
    uint32_t source  # where the piece starts in the source block
    uint32_t target  # what is added to the ranks that `map` gives
    Map* map


cdef struct Map:
    # Source ranks to target ranks: the identity, a table, or a list of smaller maps.
    uint32_t size  # source ranks
    uint32_t* ranks  # a table's target for each source, or `dropped()`
    uint32_t* origins  # a JOIN table turned round: `fan` sources for each target
    uint32_t fan  # the most sources that reach one target
    uint32_t piece_count
    Piece* pieces  # in order of source


cdef inline uint32_t dropped() noexcept nogil:
    """In a table, marks a pairing in which the change would close a cycle too early."""
    return 0xFFFFFFFFu


cdef inline uint32_t pairing_count(int ends) noexcept nogil:
    """(ends - 1)!!"""
    cdef uint32_t count = 1
    while ends > 2:
        count *= ends - 1
        ends -= 2
    return count


@cython.final
cdef class Maps:
    cdef Map* known[4][MAX_PAIRS + 1][MAX_ENDS][MAX_ENDS]

    cdef Map* get(self, Change change, int ends, int i, int j) except NULL nogil
    cdef int split_move(self, Map* map, int ends, int i, int j) except -1 nogil
    cdef int split_first_move(self, Map* map, int ends, int j) except -1 nogil
    cdef int split_join(self, Map* map, int ends, int i, int j) except -1 nogil
    cdef int split_open(self, Map* map, int ends, int i, int j) except -1 nogil


cdef uint32_t* invert(const Map* map) except NULL nogil
cdef void pairing_at(uint32_t rank, int ends, uint8_t* mates) noexcept nogil
cdef uint32_t rank_of(const uint8_t* mates, int ends) noexcept nogil
