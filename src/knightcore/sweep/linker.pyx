"""Finds the source patterns of each target pattern, and how each one's pairings change.

Patterns are never stored: a pattern is known by its index in its layer's diagram. One walk spells
the targets in order, and beside it a trail for each choice of edges spells the matching source,
adding up its index on the way.

Say vertex A leaves the frontier A B C D, and has edges to B and D. The target B=1 C=1 D=2 has the
two loose ends B and C, and up to four sources, one for each choice that can have led to it:

    A takes     A B C D before     loose ends before     the change to each pairing
    nothing     2 1 1 2            B C                   COPY
    AB          1 0 1 2            A C                   MOVE: the end at A is now at B
    AD          1 1 1 1            A B C D               JOIN of ends 0 and 3, which vanish
    AB and AD   0 0 1 1            C D                   MOVE: the end at D is now at B

A choice that makes two new loose ends is an OPEN. Each source that is live gives a `Link`.

Most of a walk would go on its last six levels, or *tail*, so those are looked up instead. A tail's
*code* has its degrees as digits in base 3, and a choice adds the same to every code.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.portable cimport lowest_bit
from knightcore.sweep.buffers cimport Buffer, allocate, extend
from knightcore.sweep.pairings cimport COPY, JOIN, MOVE, OPEN, Change
from knightcore.sweep.patterns cimport (
    ACCEPT, EMPTY, MAX_CHOICES, MAX_LEVELS, Node, nodes_of, root_of,
)

cdef enum:
    NO_DEGREE = 3
    NO_PLACE = 0xFFFF


cdef uint8_t TAIL_ENDS[MOST_TAILS][8]  # as in a `Walk`, by code, whose lowest digit comes first
# By whether the near end of the edge is loose afterwards (1) and the far end (2); 4 for no edge.
cdef uint8_t[8] KINDS = [JOIN, MOVE, MOVE, OPEN, COPY, COPY, COPY, COPY]
cdef int8_t[8] ENDS_LOST = [2, 0, 0, -2, 0, 0, 0, 0]


cdef void describe_tails() noexcept:
    cdef int code, level, rest, ends
    for code in range(MOST_TAILS):
        rest, ends = code, 0
        for level in range(TAIL_LEVELS + 1):
            TAIL_ENDS[code][level] = 2 * ends + (rest % 3 == 1)
            rest, ends = rest // 3, ends + (rest % 3 == 1)


describe_tails()


@cython.final
cdef class Linker:
    """One turn between two layers of under 2^32 patterns.

    `opening` says that a source with no loose ends has no edges, rather than a finished cycle.
    Going `backward`, the sources are the layer after the turn, and each change undoes the turn's.
    """

    def __cinit__(
        self,
        bytes before not None,
        bytes after not None,
        const int8_t[:, ::1] adds,
        const uint8_t[::1] fresh,
        bint opening,
        bint backward=False,
    ):
        cdef int level, x, degree, added, codes
        cdef uint64_t fits
        cdef Choice* choice
        self.choice_count, self.levels = adds.shape[0], adds.shape[1]
        if self.choice_count > MAX_CHOICES or self.levels > MAX_LEVELS:
            raise ValueError("the turn is too wide")
        self.head = max(0, self.levels - TAIL_LEVELS)
        self.may_open, self.may_close = opening or backward, opening or not backward
        for level in range(self.levels):
            self.sources.has[level] = level > 0 if backward else not fresh[level]
            self.targets.has[level] = not fresh[level] if backward else level > 0
        self.index(&self.sources, after if backward else before, True)
        self.index(&self.targets, before if backward else after, False)
        self.target_count = self.targets.nodes[self.targets.root].skipped[NO_DEGREE]
        for x in range(self.choice_count):
            choice = &self.choices[x]
            for level in reversed(range(self.levels)):
                choice.adds[level] = added = -adds[x, level] if backward else adds[x, level]
                if added & 1:
                    choice.near, choice.far = level, choice.far or level
                if level >= self.head:
                    choice.tail_adds = 3 * choice.tail_adds + added
        self.fitting[0], codes = (<uint64_t>1 << self.choice_count) - 1, 1
        for level in range(self.head, self.levels):
            for degree in reversed(range(3)):
                fits = 0
                for x in range(self.choice_count):
                    fits |= <uint64_t>(0 <= degree - self.choices[x].adds[level] <= 2) << x
                for x in range(codes):
                    self.fitting[degree * codes + x] = self.fitting[x] & fits
            codes *= 3

    def __dealloc__(self):
        release(&self.sources)
        release(&self.targets)

    cdef int index(self, Side* side, bytes diagram, bint by_code) except -1:
        cdef uint16_t codes[MOST_TAILS]
        cdef int32_t node, below
        cdef int level, height = 0, row = 1
        cdef size_t place, count
        side.nodes, side.root = indexed_nodes(diagram), root_of(diagram)
        side.rows = <uint32_t*>allocate((side.root + 1) * sizeof(uint32_t))
        for level in range(self.head, self.levels):
            height, row = height + side.has[level], 3 * row
        cdef Buffer tails = Buffer(NULL, 0, 0)
        cdef uint16_t* own
        for node in range(ACCEPT, side.root + 1):  # They come in order of height.
            below, level = node, 0
            while below != ACCEPT:
                below = max(side.nodes[below].children[0], side.nodes[below].children[1],
                            side.nodes[below].children[2])
                level += 1
            if level > height:
                break
            if level == height:
                count = list_tails(side, node, self.head, self.levels, 0, 1, codes) - &codes[0]
                side.rows[node] = tails.size // sizeof(uint16_t)
                own = <uint16_t*>extend(&tails, (row if by_code else count) * sizeof(uint16_t))
                side.tails = <uint16_t*>tails.data
                if by_code:
                    memset(own, 0xFF, row * sizeof(uint16_t))
                    for place in range(count):
                        own[codes[place]] = <uint16_t>place
                else:
                    memcpy(own, codes, count * sizeof(uint16_t))
        self.bytes += tails.size + side.root * (sizeof(IndexedNode) + sizeof(uint32_t))
        return 0

    def source_ranges(self, uint32_t first, uint32_t stop):
        """For each choice, a range of indexes that holds every source of these targets."""
        return [
            range(
                self.sources_before(first, choice, False),
                self.sources_before(stop - 1, choice, True),
            )
            for choice in range(self.choice_count)
        ]

    cdef uint32_t sources_before(self, uint32_t target, int choice, bint inclusive) noexcept:
        """A choice adds the same to every pattern, so it keeps their order."""
        cdef const IndexedNode* source = &self.sources.nodes[self.sources.root]
        cdef const IndexedNode* branch = &self.targets.nodes[self.targets.root]
        cdef uint32_t before = 0
        cdef int level, degree
        for level in range(self.levels):
            degree = 0
            if self.targets.has[level]:
                degree = (branch.skipped[1] <= target) + (branch.skipped[2] <= target)
                target -= branch.skipped[degree]
                branch = &self.targets.nodes[branch.children[degree]]
            degree -= self.choices[choice].adds[level]
            if degree < 0:
                return before
            if degree > 2 * self.sources.has[level]:
                return before + source.skipped[NO_DEGREE]
            if self.sources.has[level]:
                before += source.skipped[degree]
                if source.children[degree] == EMPTY:
                    return before
                source = &self.sources.nodes[source.children[degree]]
        return before + inclusive

    cdef int link(self, uint32_t first, uint32_t stop, Buffer* links) except -1 nogil:
        """Fill `links` with those of the targets from `first` to `stop`, in order."""
        cdef Walk walk
        cdef int choice
        walk.first, walk.stop, walk.links, walk.ends[0], links.size = first, stop, links, 0, 0
        for choice in range(self.choice_count):
            walk.trails[0][choice] = Trail(self.sources.root, 0, choice)
        return self.descend(&walk, 0, self.targets.root, 0, self.choice_count)

    cdef int descend(
        self, Walk* walk, int level, int32_t node, uint32_t index, int trail_count
    ) except -1 nogil:
        """Visit the targets under `node`, the first of which has this `index`."""
        cdef const IndexedNode* branch = &self.targets.nodes[node]
        cdef const IndexedNode* source
        cdef bint has_target = self.targets.has[level], has_source = self.sources.has[level]
        cdef uint32_t start = index, before
        cdef int degree, kept, x
        cdef Trail trail
        if level == self.head:
            return self.link_tails(walk, node, index, trail_count)
        for degree in range(3 if has_target else 1):
            if has_target:
                node, start = branch.children[degree], index + branch.skipped[degree]
                if node == EMPTY or start >= walk.stop:
                    continue
                if index + branch.skipped[degree + 1] <= walk.first:
                    continue
            kept = 0
            for x in range(trail_count):
                trail = walk.trails[level][x]
                before = min(<uint32_t>(degree - self.choices[trail.choice].adds[level]), 3u)
                if has_source:
                    source = &self.sources.nodes[trail.node]
                    trail.index += source.skipped[before]
                    trail.node = source.children[before]
                else:
                    trail.node *= before == 0
                walk.trails[level + 1][kept] = trail
                kept += trail.node != EMPTY
            walk.ends[level] = walk.ends[level] & ~1 | (degree == 1)
            walk.ends[level + 1] = walk.ends[level] + (degree == 1)
            self.descend(walk, level + 1, node, start, kept)
        return 0

    cdef int link_tails(
        self, Walk* walk, int32_t node, uint32_t index, int trail_count
    ) except -1 nogil:
        cdef uint32_t first = max(walk.first, index) - index, tail, place, code
        cdef uint32_t stop = min(walk.stop - index, self.targets.nodes[node].skipped[NO_DEGREE])
        cdef Link* link = <Link*>extend(walk.links, (stop - first) * trail_count * sizeof(Link))
        cdef const uint16_t* codes = self.targets.tails + self.targets.rows[node]
        cdef const uint16_t* places[MAX_CHOICES]
        cdef uint32_t starts[MAX_CHOICES]
        cdef const Choice* choice
        cdef uint64_t in_head = (walk.ends[self.head] & ~1) * 0x0101010101010101ULL, in_all
        cdef uint64_t alive = 0, left
        cdef int x, ends
        cdef Trail trail
        for x in range(trail_count):
            trail = walk.trails[self.head][x]
            places[trail.choice] = self.sources.tails + self.sources.rows[trail.node]
            starts[trail.choice] = trail.index
            alive |= <uint64_t>1 << trail.choice
        for tail in range(first, stop):
            code = codes[tail]
            memcpy(&in_all, TAIL_ENDS[code], sizeof(uint64_t))
            in_all += in_head
            memcpy(walk.ends + self.head, &in_all, sizeof(uint64_t))
            ends, left = walk.ends[self.levels] // 2, alive & self.fitting[code]
            while left:
                x, left = lowest_bit(left), left & (left - 1)
                choice = &self.choices[x]
                place = places[x][<int>code - choice.tail_adds]
                if place == NO_PLACE:
                    continue
                link.target, link.source, link.choice = index + tail, starts[x] + place, x
                describe(&link.change, choice, walk.ends, ends)
                link += ends > 2 or may_be(&link.change, self.may_open, self.may_close)
        walk.links.size = <char*>link - walk.links.data
        return 0


cdef inline void describe(
    Change* change, const Choice* choice, const uint8_t* by_level, int ends
) noexcept nogil:
    """What leads to a target with this many `ends`. No branch here could be predicted."""
    cdef uint32_t near = by_level[choice.near], far = by_level[choice.far]
    cdef uint32_t loose = (near & 1) + 2 * (far & 1) + 4 * (choice.far == 0)
    cdef uint32_t i = near // 2, j = far // 2, is_upwards = loose == 1
    change.kind, change.ends = KINDS[loose], ends + ENDS_LOST[loose]
    change.i = i + is_upwards * (j - 1 - i)
    change.j = j + is_upwards * (i - j) + (loose == 0)


cdef inline bint may_be(Change* change, bint may_open, bint may_close) noexcept nogil:
    """When the last path closes there are no loose ends, and nothing may be added afterwards."""
    if change.kind == JOIN and change.ends == 2:
        change[0] = Change(COPY, 2, 0, 0)
        return may_close
    return may_open or change.kind != OPEN


cdef uint16_t* list_tails(
    const Side* side, int32_t node, int level, int levels, int code, int unit, uint16_t* codes
) noexcept:
    """Write the code of each tail under a node, in order, and return where they stop."""
    cdef int32_t below
    cdef int degree
    if level == levels:
        codes[0] = code
        return codes + 1
    for degree in range(3 if side.has[level] else 1):
        below = side.nodes[node].children[degree] if side.has[level] else node
        if below != EMPTY:
            codes = list_tails(
                side, below, level + 1, levels, code + degree * unit, 3 * unit, codes
            )
    return codes


cdef void release(Side* side) noexcept:
    free(side.nodes)
    free(side.rows)
    free(side.tails)


cdef IndexedNode* indexed_nodes(bytes diagram) except NULL:
    """The last of a node's `skipped` is the number of patterns under it."""
    cdef const Node* nodes = nodes_of(diagram)
    cdef int32_t node, below, root = root_of(diagram)
    cdef IndexedNode* indexed = <IndexedNode*>allocate((root + 2) * sizeof(IndexedNode))
    cdef int degree
    indexed[ACCEPT].skipped[NO_DEGREE] = 1
    for node in range(ACCEPT + 1, root + 1):
        for degree in range(3):
            below = indexed[node].children[degree] = nodes[node].children[degree]
            indexed[node].skipped[degree + 1] = (
                indexed[node].skipped[degree] + indexed[below].skipped[NO_DEGREE]
            )
    return indexed
