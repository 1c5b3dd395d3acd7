cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t

from knightcore.backtrack.arena cimport Arena


cdef enum:
    SLOTS = 8  # the most moves that a square can have
    HOLE = -1  # the colour of a cell that is no square
    NO_CELL = -1


@cython.final
cdef class Moves:
    cdef Arena arena
    cdef int32_t cells
    cdef int32_t squares
    cdef int32_t squares_of_colour[2]

    # By cell.
    cdef int8_t* colour
    cdef int8_t* degree

    # By `cell * SLOTS + slot`, for the slots below the cell's degree.
    cdef int32_t* target
    cdef int8_t* direction
    cdef int8_t* back  # the slot, at the target, of the same move reversed

    cdef void _sort(
        self,
        int32_t cell,
        const int32_t[:, ::1] neighbours,
        const int64_t[::1] ranks,
        const int8_t[::1] ties,
    ) noexcept nogil
    cdef int slot_towards(self, int32_t cell, int32_t target) noexcept nogil
