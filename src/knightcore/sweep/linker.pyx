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
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t
from libc.stdlib cimport free

from knightcore.sweep.buffers cimport Buffer, allocate, reserve
from knightcore.sweep.pairings cimport COPY, JOIN, MOVE, OPEN
from knightcore.sweep.patterns cimport (
    ACCEPT, EMPTY, MAX_CHOICES, MAX_LEVELS, Node, nodes_of, root_of,
)


@cython.final
cdef class Linker:
    """One turn between two layers of under 2^32 patterns.

    `opening` says that a source with no loose ends has no edges, rather than a finished cycle.
    """

    def __cinit__(
        self,
        bytes source not None,
        bytes target not None,
        const int8_t[:, ::1] adds,
        const uint8_t[::1] fresh,
        bint opening,
    ):
        cdef int level, choice, found
        self.choices, self.levels, self.opening = adds.shape[0], adds.shape[1], opening
        if self.choices > MAX_CHOICES or self.levels > MAX_LEVELS:
            raise ValueError("the turn is too wide")
        self.source_root, self.target_root = root_of(source), root_of(target)
        self.sources = indexed_nodes(source, &self.source_count)
        self.targets = indexed_nodes(target, &self.target_count)
        for level in range(self.levels):
            self.fresh[level] = fresh[level]
        for choice in range(self.choices):
            # In effect a choice lays one edge, between the two vertices whose parity it changes.
            found = 0
            for level in range(self.levels):
                self.adds[level][choice] = adds[choice, level]
                if adds[choice, level] & 1:
                    self.edge[choice][found] = level
                    found = 1

    def __dealloc__(self):
        free(self.sources)
        free(self.targets)

    def source_ranges(self, uint32_t first, uint32_t stop):
        """For each choice, a range of indexes that holds every source of these targets."""
        return [
            range(
                self.sources_before(first, choice, False),
                self.sources_before(stop - 1, choice, True),
            )
            for choice in range(self.choices)
        ]

    cdef uint32_t sources_before(self, uint32_t target, int choice, bint inclusive) noexcept:
        """A choice adds the same to every pattern, so it keeps their order."""
        cdef int32_t node = self.source_root, target_node = self.target_root
        cdef uint32_t before = 0, size = self.source_count
        cdef int level, slot = 1
        cdef const IndexedNode* branch
        for level in range(self.levels):
            if level:
                branch, slot = &self.targets[target_node], 3
                while branch.skipped[slot] > target:
                    slot -= 1
                target_node, target = branch.children[slot], target - branch.skipped[slot]
            slot = max(0, slot - self.adds[level][choice])
            if self.fresh[level]:
                if slot != 1:
                    return before + size if slot > 1 else before
            else:
                branch = &self.sources[node]
                node, size = branch.children[slot], size_under(branch, slot, size)
                before += branch.skipped[slot]
                if node == EMPTY:
                    return before
        return before + inclusive

    cdef int link(self, uint32_t first, uint32_t stop, Buffer* links) except -1 nogil:
        """Fill `links` with a heading and its links for each target from `first` to `stop`."""
        cdef Walk walk
        cdef const IndexedNode* root = &self.sources[self.source_root]
        cdef int choice, slot, count = 0
        walk.first, walk.stop, walk.links, walk.count = first, stop, links, 0
        walk.ends_above[0] = walk.ends_above[1] = 0
        for choice in range(self.choices):
            slot = 1 - self.adds[0][choice]
            if not self.fresh[0]:
                walk.trails[1][count] = Trail(root.children[slot], root.skipped[slot], choice)
                count += root.children[slot] != EMPTY
            elif slot == 1:
                walk.trails[1][count] = Trail(self.source_root, 0, choice)
                count += 1
        if self.levels == 1:
            return self.emit(&walk, count)
        return self.descend(&walk, 1, self.target_root, 0, self.target_count, count)

    cdef int descend(
        self, Walk* walk, int level, int32_t node, uint32_t index, uint32_t size, int trail_count
    ) except -1 nogil:
        """Visit the `size` targets under `node`, the first of which has this `index`."""
        cdef const IndexedNode* branch = &self.targets[node]
        cdef const IndexedNode* sources = NULL if self.fresh[level] else self.sources
        cdef uint32_t start, under
        cdef int slot, count
        for slot in range(1, 4):
            start, under = index + branch.skipped[slot], size_under(branch, slot, size)
            if under == 0 or start >= walk.stop or start + under <= walk.first:
                continue
            count = follow(
                walk.trails[level], trail_count, walk.trails[level + 1], sources, slot,
                self.adds[level],
            )
            walk.ends_above[level + 1] = walk.ends_above[level] + (slot == 2)
            if level + 1 < self.levels:
                self.descend(walk, level + 1, branch.children[slot], start, under, count)
            else:
                self.emit(walk, count)
        return 0

    cdef int emit(self, Walk* walk, int trail_count) except -1 nogil:
        reserve(walk.links, (walk.count + 1 + trail_count) * sizeof(Link))
        cdef Link* heading = <Link*>walk.links.data + walk.count
        cdef Link* link = heading + 1
        cdef const uint8_t* above = walk.ends_above
        cdef int ends = above[self.levels], x, near, far, i, j
        cdef bint near_loose, far_loose
        cdef Trail trail
        for x in range(trail_count):
            trail = walk.trails[self.levels][x]
            near, far = self.edge[trail.choice][0], self.edge[trail.choice][1]
            i, j = above[near], above[far]
            near_loose, far_loose = above[near + 1] > i, above[far + 1] > j
            if far == 0:
                link[0] = Link(trail.index, trail.choice, COPY, ends, 0, 0)
            elif near_loose and far_loose:
                # With no loose ends the cycle has closed, and nothing may be added to it.
                if ends == 2 and not self.opening:
                    continue
                link[0] = Link(trail.index, trail.choice, OPEN, ends - 2, i, j)
            elif near_loose:
                link[0] = Link(trail.index, trail.choice, MOVE, ends, j - 1, i)
            elif far_loose:
                link[0] = Link(trail.index, trail.choice, MOVE, ends, i, j)
            elif ends:
                link[0] = Link(trail.index, trail.choice, JOIN, ends + 2, i, j + 1)
            else:  # the last path closes
                link[0] = Link(trail.index, trail.choice, COPY, 2, 0, 0)
            link += 1
        heading.source, heading.ends = link - heading - 1, ends
        walk.count += link - heading
        return 0


cdef inline int follow(
    const Trail* trails, int count, Trail* onward, const IndexedNode* sources, int slot,
    const int8_t* adds,
) noexcept nogil:
    """Go down a level with the trails that can. With no `sources`, its degree must have been 0."""
    cdef Trail trail
    cdef int x, source_slot, kept = 0
    for x in range(count):
        trail = trails[x]
        source_slot = max(0, slot - adds[trail.choice])
        if sources == NULL:
            trail.node *= source_slot == 1
        else:
            trail.index += sources[trail.node].skipped[source_slot]
            trail.node = sources[trail.node].children[source_slot]
        onward[kept] = trail
        kept += trail.node != EMPTY
    return kept


cdef inline uint32_t size_under(const IndexedNode* branch, int slot, uint32_t size) noexcept nogil:
    """The patterns under one child of a node that has `size` in all."""
    return (branch.skipped[slot + 1] if slot < 3 else size) - branch.skipped[slot]


cdef IndexedNode* indexed_nodes(bytes diagram, uint32_t* pattern_count) except NULL:
    cdef const Node* nodes = nodes_of(diagram)
    cdef int32_t node, root = root_of(diagram)
    cdef IndexedNode* indexed = NULL
    cdef uint32_t* sizes = <uint32_t*>allocate((root + 2) * sizeof(uint32_t))
    cdef int degree
    try:
        indexed = <IndexedNode*>allocate((root + 1) * sizeof(IndexedNode))
        sizes[ACCEPT] = 1
        for node in range(ACCEPT + 1, root + 1):
            for degree in range(3):
                indexed[node].children[degree + 1] = nodes[node].children[degree]
                indexed[node].skipped[degree + 1] = sizes[node]
                sizes[node] += sizes[nodes[node].children[degree]]
        pattern_count[0] = sizes[root]
    finally:
        free(sizes)
    return indexed
