"""Makes one chunk of a layer from chunks of the layer before.

Targets only read their sources, so any number of threads can gather at once, each with its own
`Gatherer`.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.portable cimport bit_length
from knightcore.sweep cimport blocks, packing
from knightcore.sweep.blocks cimport Block, Sums, padded, stored_size
from knightcore.sweep.buffers cimport Buffer, reserve
from knightcore.sweep.layers cimport Chunk, Entry, block_in
from knightcore.sweep.linker cimport Link, Linker
from knightcore.sweep.pairings cimport MAX_ENDS, Change, Map, Maps, pairing_count
from knightcore.sweep.patterns cimport MAX_CHOICES


@cython.final
cdef class Gatherer:
    """The scratch memory and the maps of one thread."""

    cdef Maps maps
    cdef Sums sums
    cdef Buffer links, sources, chunk
    cdef size_t size  # of the chunk so far
    cdef const Chunk* cursors[MAX_CHOICES]  # each choice meets its sources in order
    cdef uint32_t sizes[MAX_ENDS + 1]  # of blocks, by their ends

    def __cinit__(self):
        self.maps = Maps()
        self.sizes[:] = [pairing_count(ends) for ends in range(MAX_ENDS + 1)]

    def __dealloc__(self):
        free(self.sums.scratch.data)
        free(self.sums.ranks.data)
        free(self.links.data)
        free(self.sources.data)
        free(self.chunk.data)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.chunk.data, self.size, True, flags)

    def gather(self, Linker linker not None, uint32_t first, uint32_t stop, list sources not None):
        """The chunk of targets `first` to `stop`, which must be copied before the next call.

        `sources` has (first, stop, chunk), in order, for every chunk that they may draw on.
        """
        cdef const uint8_t[::1] view
        cdef Chunk* table
        cdef int x
        reserve(&self.sources, (len(sources) + 1) * sizeof(Chunk))
        table = <Chunk*>self.sources.data
        for x, (source_first, source_stop, view) in enumerate(sources):
            table[x] = Chunk(<const char*>&view[0], source_first, source_stop)
        table[len(sources)] = Chunk(NULL, 0xFFFFFFFFu, 0xFFFFFFFFu)
        for x in range(MAX_CHOICES):
            self.cursors[x] = table

        with nogil:
            linker.link(first, stop, &self.links)
            self.gather_all(stop - first)
        return memoryview(self)

    cdef inline char* extend(self, size_t size) except NULL nogil:
        """Add `size` bytes to the chunk, and return where they start."""
        self.size += size
        reserve(&self.chunk, self.size)
        return self.chunk.data + self.size - size

    cdef int gather_all(self, size_t targets) except -1 nogil:
        cdef const Link* heading = <const Link*>self.links.data
        cdef size_t target, offset
        cdef Block block
        self.size = 0
        memset(self.extend(padded(targets * sizeof(Entry))), 0, padded(targets * sizeof(Entry)))
        for target in range(targets):
            offset = self.size // 8
            self.gather_one(heading, &block)
            (<Entry*>self.chunk.data)[target] = Entry(<uint32_t>offset, block.listed, block.bits)
            heading += 1 + heading.source
        if self.size // 8 > 0xFFFFFFFFu:
            with gil:
                raise MemoryError("a chunk is too large")
        return 0

    cdef int gather_one(self, const Link* heading, Block* target) except -1 nogil:
        """Append the block of one target to the chunk, and describe it in `target`."""
        cdef Block sources[MAX_CHOICES]
        cdef const Map* maps[MAX_CHOICES]
        cdef uint32_t size = self.sizes[heading.ends], bits = 0, terms = 0, x, count = 0
        cdef const Link* link
        for x in range(heading.source):
            link = heading + 1 + x
            self.find(link, &sources[count])
            if sources[count].bits:
                maps[count] = self.map_of(link)
                bits, terms = max(bits, sources[count].bits), terms + maps[count].fan
                count += 1

        if count == 0:
            target[0] = Block(NULL, 0, 0)
        elif count == 1 and maps[0].ranks == NULL and maps[0].pieces == NULL:
            target[0] = sources[0]
            memcpy(self.extend(stored_size(target, size)), target.data, stored_size(target, size))
        else:
            blocks.begin(&self.sums, size, bits + bit_length(terms - 1))
            for x in range(count):
                blocks.add(&self.sums, &sources[x], maps[x])
            packing.measure(&self.sums, target)
            packing.store(&self.sums, target, self.extend(stored_size(target, size)))
        return 0

    cdef inline const Map* map_of(self, const Link* link) except NULL nogil:
        cdef const Map* map = self.maps.known[link.change][link.ends // 2][link.i][link.j]
        if map == NULL:
            map = self.maps.get(<Change>link.change, link.ends, link.i, link.j)
        return map

    cdef inline int find(self, const Link* link, Block* block) except -1 nogil:
        cdef const Chunk* source = self.cursors[link.choice]
        while link.source >= source.stop:
            source += 1
        if link.source < source.first:
            with gil:
                raise ValueError("a source chunk is missing")
        self.cursors[link.choice] = source
        block[0] = block_in(source, link.source)
        return 0
