cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t

from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.pairings cimport Change
from knightcore.sweep.patterns cimport MAX_CHOICES, MAX_LEVELS


cdef enum:
    TAIL_LEVELS = 6
    MOST_TAILS = 729  # 3 to that power


cdef struct Link:
    # One way to reach a target pattern from a source pattern, each known by its index.
    uint32_t target
    uint32_t source
    uint32_t choice
    Change change


cdef struct IndexedNode:
    int32_t children[4]  # by degree. The last is EMPTY, and stands for any that cannot be.
    uint32_t skipped[4]  # the patterns under the children before each one


cdef struct Side:
    # One of the two layers. For each node just above the tails, the targets have a row of the
    # codes of the tails under it, and the sources a row with each code's place among them.
    IndexedNode* nodes
    int32_t root
    uint8_t has[MAX_LEVELS]  # whether each level is on this frontier
    uint32_t* rows  # where each node's starts
    uint16_t* tails


cdef struct Choice:
    int8_t adds[MAX_LEVELS]  # to a source's degrees, to make a target's
    uint8_t near, far  # In effect it lays one edge, between the levels whose parity it changes.
    int16_t tail_adds  # to a code


cdef struct Trail:
    # A choice that may still lead from a source pattern to the target being spelled.
    int32_t node
    uint32_t index
    int32_t choice


cdef struct Walk:
    uint32_t first
    uint32_t stop
    Buffer* links
    # For each level: twice the loose ends above it, and 1 if it is one. A tail's are one word.
    uint8_t ends[MAX_LEVELS + 8]
    Trail trails[MAX_LEVELS + 1][MAX_CHOICES]


@cython.final
cdef class Linker:
    cdef Side sources, targets
    cdef Choice choices[MAX_CHOICES]
    cdef uint64_t fitting[MOST_TAILS]  # for each code, a bit for each choice that can lead to it
    cdef int levels, head, choice_count
    cdef bint may_open, may_close
    cdef readonly size_t bytes
    cdef readonly uint32_t target_count

    cdef int index(self, Side* side, bytes diagram, bint by_code) except -1
    cdef int link(self, uint32_t first, uint32_t stop, Buffer* links) except -1 nogil
    cdef int descend(
        self, Walk* walk, int level, int32_t node, uint32_t index, int trail_count
    ) except -1 nogil
    cdef int link_tails(
        self, Walk* walk, int32_t node, uint32_t index, int trail_count
    ) except -1 nogil
    cdef uint32_t sources_before(self, uint32_t target, int choice, bint inclusive) noexcept


cdef IndexedNode* indexed_nodes(bytes diagram) except NULL
