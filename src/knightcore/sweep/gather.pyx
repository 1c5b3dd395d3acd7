"""Makes one chunk of a layer from chunks of the layer before, or on the way back, the one after.

Targets only read their sources, so any number of threads can gather at once, each with its own
`Gatherer`.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free

from knightcore.portable cimport prefetch
from knightcore.sweep.blocks cimport Adder, Block, Term
from knightcore.sweep.buffers cimport Buffer, reserve
from knightcore.sweep.layers cimport Chunk, Layer, begin_chunk, block_in, enter
from knightcore.sweep.linker cimport Link, Linker
from knightcore.sweep.pairings cimport COPY, JOIN, MOVE, OPEN, Change, ends_after
from knightcore.sweep.patterns cimport MAX_CHOICES

cdef enum:
    BATCH = 256  # targets that are linked at a time, so that their links stay in cache


@cython.final
cdef class Gatherer:
    """The scratch memory of one thread. As a buffer, it is the chunk that it made last."""

    cdef Adder adder
    cdef Buffer links, terms, sources, chunk
    cdef const Chunk* cursors[MAX_CHOICES]  # each choice meets its sources in order

    def __cinit__(self, Adder adder not None):
        self.adder = adder

    def __dealloc__(self):
        free(self.links.data)
        free(self.terms.data)
        free(self.sources.data)
        free(self.chunk.data)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.chunk.data, self.chunk.size, True, flags)

    def gather(
        self, Linker linker not None, uint32_t first, uint32_t stop, list sources not None,
        Layer mask=None,
    ):
        """The chunk of targets `first` to `stop`, which must be copied before the next call.

        `sources` has (first, stop, chunk), in order, for every chunk that they may draw on. Going
        backward, the `mask` is the layer before the turn, and the sums are right wherever its
        counts are not 0.
        """
        cdef const uint8_t[::1] view
        cdef Chunk* table
        cdef uint32_t start
        cdef int x
        reserve(&self.sources, (len(sources) + 1) * sizeof(Chunk))
        table = <Chunk*>self.sources.data
        for x, (source_first, source_stop, view) in enumerate(sources):
            table[x] = Chunk(<const char*>&view[0], source_first, source_stop)
        table[len(sources)] = Chunk(NULL, 0xFFFFFFFFu, 0xFFFFFFFFu)
        for x in range(MAX_CHOICES):
            self.cursors[x] = table

        with nogil:
            begin_chunk(&self.chunk, stop - first)
            start = first
            while start < stop:
                linker.link(start, start + min(stop - start, <uint32_t>BATCH), &self.links)
                self.add_up(first, self.find_terms(), mask)
                start += min(stop - start, <uint32_t>BATCH)
        return memoryview(self)

    cdef Py_ssize_t find_terms(self) except -1 nogil:
        """Make a term of each link whose block is not empty, and return their number."""
        cdef const Link* links = <const Link*>self.links.data
        cdef size_t x, count = self.links.size // sizeof(Link)
        cdef const Chunk* source
        cdef Link link
        reserve(&self.terms, count * sizeof(Term))
        cdef Term* term = <Term*>self.terms.data
        for x in range(count):
            link = links[x]
            source = self.cursors[link.choice]
            while link.source >= source.stop:
                source = self.cursors[link.choice] = source + 1
            if link.source < source.first:
                with gil:
                    raise ValueError("a source chunk is missing")
            term[0] = Term(block_in(source, link.source), link.change, link.target)
            prefetch(term.block.data, 0)
            term += term.block.bits != 0
        return term - <Term*>self.terms.data

    cdef int add_up(self, uint32_t first, Py_ssize_t left, Layer mask) except -1 nogil:
        """Append the block of each target of so many terms. Any other's entry stays empty."""
        cdef Term* terms = <Term*>self.terms.data
        cdef Block block, forward
        cdef int count, x
        while left:
            count = 1
            while count < left and terms[count].target == terms.target:
                count += 1
            if mask is None:
                self.adder.add_up(terms, count, &block, &self.chunk)
                enter(&self.chunk, terms.target - first, &block)
            else:
                mask.find(terms.target, &forward)
                if forward.bits:
                    for x in range(count):
                        terms[x].change = undone(terms[x].change)
                    self.adder.add_up_backwards(terms, count, &forward, &block, &self.chunk)
                    enter(&self.chunk, terms.target - first, &block)
            terms, left = terms + count, left - count
        return 0


cdef inline Change undone(Change change) noexcept nogil:
    cdef int ends = ends_after(change)
    if change.kind == MOVE:
        return Change(MOVE, ends, change.j, change.i)
    if change.kind == COPY or change.ends == 0:  # A path closes as a COPY.
        return Change(COPY, ends, 0, 0)
    return Change(OPEN if change.kind == JOIN else JOIN, ends, change.i, change.j)
