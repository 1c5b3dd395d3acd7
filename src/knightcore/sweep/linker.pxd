cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t

from knightcore.sweep.buffers cimport Buffer
from knightcore.sweep.patterns cimport MAX_CHOICES, MAX_LEVELS


cdef struct Link:
    # One way to reach a target pattern. The links of a target follow a heading, in which
    # `source` is their number and `ends` is the target's.
    uint32_t source  # the index of the source pattern
    uint8_t choice
    uint8_t change
    uint8_t ends  # of the source
    uint8_t i
    uint8_t j


cdef struct IndexedNode:
    # A node, indexed by degree + 1 so that a degree of -1 needs no test.
    int32_t children[4]
    uint32_t skipped[4]  # the patterns under the children before each one


cdef struct Trail:
    # A choice that may still lead from a source pattern to the target being spelled.
    int32_t node
    uint32_t index
    int32_t choice


cdef struct Walk:
    uint32_t first
    uint32_t stop
    Buffer* links
    size_t count
    uint8_t ends_above[MAX_LEVELS + 1]
    Trail trails[MAX_LEVELS + 1][MAX_CHOICES]


@cython.final
cdef class Linker:
    cdef IndexedNode* sources
    cdef IndexedNode* targets
    cdef int32_t source_root, target_root
    cdef uint32_t source_count, target_count
    cdef int levels, choices
    cdef bint opening
    cdef int8_t adds[MAX_LEVELS][MAX_CHOICES]
    cdef uint8_t fresh[MAX_LEVELS]
    cdef uint8_t edge[MAX_CHOICES][2]

    cdef int link(self, uint32_t first, uint32_t stop, Buffer* links) except -1 nogil
    cdef int descend(
        self, Walk* walk, int level, int32_t node, uint32_t index, uint32_t size, int trail_count
    ) except -1 nogil
    cdef int emit(self, Walk* walk, int trail_count) except -1 nogil
    cdef uint32_t sources_before(self, uint32_t target, int choice, bint inclusive) noexcept


cdef IndexedNode* indexed_nodes(bytes diagram, uint32_t* pattern_count) except NULL
