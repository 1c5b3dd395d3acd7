from knightcore.sweep.blocks cimport Block, Sums


cdef int measure(Sums* sums, Block* block) except -1 nogil
cdef void store(Sums* sums, const Block* block, char* data) noexcept nogil
