"""Makes one chunk of a layer from chunks of the layer before.

A chunk holds the blocks of a range of patterns, as one run of bytes: an `Entry` for each pattern,
then the blocks, each at a multiple of eight bytes. Targets only read their sources, so any number
of threads can gather at once, each with its own `Gatherer`.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.sweep cimport blocks, packing
from knightcore.sweep.blocks cimport LIMB_BITS, Block, Sums, count_width, padded, stored_size
from knightcore.sweep.buffers cimport Buffer, reserve
from knightcore.sweep.linker cimport Link, Linker
from knightcore.sweep.pairings cimport MAX_ENDS, Change, Map, Maps, pairing_count
from knightcore.sweep.patterns cimport MAX_CHOICES
from knightcore.portable cimport bit_length
from knightcore.sweep.slabs cimport Pool, Slab


cdef struct Entry:
    uint32_t offset  # from the start of the chunk, in words of eight bytes
    uint32_t listed
    uint32_t bits


cdef struct Source:
    const char* chunk
    uint32_t first
    uint32_t stop


@cython.final
cdef class Gatherer:
    """The scratch memory and the maps of one thread."""

    cdef Maps maps
    cdef Sums sums
    cdef Pool pool
    cdef Buffer links, sources
    cdef size_t last_size  # neighbouring chunks are alike
    cdef const Source* cursors[MAX_CHOICES]  # each choice meets its sources in order
    cdef uint32_t sizes[MAX_ENDS + 1]  # of blocks, by their ends

    def __cinit__(self, Pool pool not None):
        self.maps, self.pool = Maps(), pool
        self.sizes[:] = [pairing_count(ends) for ends in range(MAX_ENDS + 1)]

    def __dealloc__(self):
        free(self.sums.scratch.data)
        free(self.sums.ranks.data)
        free(self.links.data)
        free(self.sources.data)

    def gather(self, Linker linker not None, uint32_t first, uint32_t stop, list sources not None):
        """The chunk of targets `first` to `stop`.

        `sources` has (first, stop, chunk), in order, for every chunk that they may draw on.
        """
        cdef const uint8_t[::1] view
        cdef Source* table
        cdef int x
        reserve(&self.sources, (len(sources) + 1) * sizeof(Source))
        table = <Source*>self.sources.data
        for x, (source_first, source_stop, view) in enumerate(sources):
            table[x] = Source(<const char*>&view[0], source_first, source_stop)
        table[len(sources)] = Source(NULL, 0xFFFFFFFFu, 0xFFFFFFFFu)
        for x in range(MAX_CHOICES):
            self.cursors[x] = table

        cdef Slab chunk = self.pool.blank(self.last_size + self.last_size // 8)
        with nogil:
            linker.link(first, stop, &self.links)
            self.gather_all(chunk, stop - first)
            chunk.trim()
        self.last_size = chunk.size
        return memoryview(chunk)

    cdef int gather_all(self, Slab chunk, size_t targets) except -1 nogil:
        cdef const Link* heading = <const Link*>self.links.data
        cdef size_t target, offset
        cdef Block block
        memset(chunk.extend(padded(targets * sizeof(Entry))), 0, padded(targets * sizeof(Entry)))
        for target in range(targets):
            offset = chunk.size // 8
            self.gather_one(chunk, heading, &block)
            (<Entry*>chunk.buffer.data)[target] = Entry(<uint32_t>offset, block.listed, block.bits)
            heading += 1 + heading.source
        if chunk.size // 8 > 0xFFFFFFFFu:
            with gil:
                raise MemoryError("a chunk is too large")
        return 0

    cdef int gather_one(self, Slab chunk, const Link* heading, Block* target) except -1 nogil:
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
            memcpy(chunk.extend(stored_size(target, size)), target.data, stored_size(target, size))
        else:
            blocks.begin(&self.sums, size, bits + bit_length(terms - 1))
            for x in range(count):
                blocks.add(&self.sums, &sources[x], maps[x])
            packing.measure(&self.sums, target)
            packing.store(&self.sums, target, chunk.extend(stored_size(target, size)))
        return 0

    cdef inline const Map* map_of(self, const Link* link) except NULL nogil:
        cdef const Map* map = self.maps.known[link.change][link.ends // 2][link.i][link.j]
        if map == NULL:
            map = self.maps.get(<Change>link.change, link.ends, link.i, link.j)
        return map

    cdef inline int find(self, const Link* link, Block* block) except -1 nogil:
        cdef const Source* source = self.cursors[link.choice]
        while link.source >= source.stop:
            source += 1
        if link.source < source.first:
            with gil:
                raise ValueError("a source chunk is missing")
        self.cursors[link.choice] = source
        cdef Entry entry = (<const Entry*>source.chunk)[link.source - source.first]
        block[0] = Block(source.chunk + 8 * <size_t>entry.offset, entry.listed, entry.bits)
        return 0


def first_chunk():
    """The layer before the first step: one empty pattern, reached in one way."""
    cdef Entry entry = Entry(padded(sizeof(Entry)) // 8, 0, 1)
    return (<char*>&entry)[:sizeof(Entry)].ljust(8 * entry.offset, b"\0") + b"\1".ljust(8, b"\0")


def only_count(const uint8_t[::1] chunk):
    """The count in a chunk of one pattern with no loose ends, as in the last layer."""
    cdef Entry entry = (<const Entry*>&chunk[0])[0]
    if entry.bits == 0:
        return 0
    data = bytes(chunk[8 * entry.offset:][:count_width(entry.bits)])
    total = 0
    for start in reversed(range(0, len(data), 8)):
        total = (total << LIMB_BITS) + int.from_bytes(data[start:start + 8], "little")
    return total
