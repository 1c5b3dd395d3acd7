"""Sets of degree patterns, held as decision diagrams instead of lists.

A diagram has one level for each frontier vertex, and a node has three children, for degrees 0, 1
and 2. Each path from the root to ACCEPT spells a pattern, so millions of patterns take a few
thousand nodes. As bytes, a diagram is three int32 for each node: EMPTY, then ACCEPT, then children
before parents, with the root last. Equal sets have equal bytes.

A turn of the sweep is given as `adds[choice, level]`, what each choice of edges adds to each
degree. Level 0 is the vertex that leaves, and `fresh[level]` marks those that the turn brings in.
A vertex that is not on a frontier counts as having degree 0 there.
"""

cimport cython
from libc.stdint cimport int8_t, int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from knightcore.sweep.buffers cimport Buffer, allocate, reserve

EDGES_LIMIT = MAX_EDGES


cdef enum:
    CHOICE_BITS = 6  # A trail is a node and a choice, packed into one integer.


cdef struct Slot:
    int32_t number  # of a row, or 0
    uint32_t code


@cython.final
cdef class RowSet:
    """Numbers distinct rows of integers in order of arrival, from 1. Row 0 is three zeros."""

    cdef Buffer rows, starts
    cdef Slot* slots  # open addressing
    cdef size_t slot_count
    cdef int32_t count

    def __cinit__(self):
        cdef int32_t zeros[3]
        zeros[:] = [0, 0, 0]
        reserve(&self.starts, sizeof(size_t))
        (<size_t*>self.starts.data)[0] = 0
        self.append(zeros, 3)
        self.rehash(64)

    def __dealloc__(self):
        free(self.rows.data)
        free(self.starts.data)
        free(self.slots)

    cdef inline int32_t* row(self, size_t number) noexcept nogil:
        """A row ends where the next begins."""
        return <int32_t*>self.rows.data + (<size_t*>self.starts.data)[number]

    cdef int32_t number(self, const int32_t* row, size_t length) except -1 nogil:
        cdef uint64_t code = 0
        cdef size_t x
        cdef int32_t number
        for x in range(length):
            code = (code + <uint64_t>row[x]) * 0x9E3779B97F4A7C15ULL
        code >>= 32
        x = code & (self.slot_count - 1)
        while self.slots[x].number:
            number = self.slots[x].number
            if (
                self.slots[x].code == code
                and self.row(number) + length == self.row(number + 1)
                and not memcmp(self.row(number), row, length * sizeof(int32_t))
            ):
                return number
            x = (x + 1) & (self.slot_count - 1)
        self.slots[x] = Slot(self.count, <uint32_t>code)
        self.append(row, length)
        if 2 * <size_t>self.count > self.slot_count:
            self.rehash(4 * self.slot_count)
        return self.count - 1

    cdef int append(self, const int32_t* row, size_t length) except -1 nogil:
        cdef size_t stop = (<size_t*>self.starts.data)[self.count] + length
        reserve(&self.rows, stop * sizeof(int32_t))
        reserve(&self.starts, (self.count + 2) * sizeof(size_t))
        memcpy(self.row(self.count), row, length * sizeof(int32_t))
        self.count += 1
        (<size_t*>self.starts.data)[self.count] = stop
        return 0

    cdef int rehash(self, size_t slot_count) except -1 nogil:
        cdef Slot* slots = <Slot*>allocate(slot_count * sizeof(Slot))
        cdef size_t old, x
        for old in range(self.slot_count):
            if self.slots[old].number:
                x = self.slots[old].code & (slot_count - 1)
                while slots[x].number:
                    x = (x + 1) & (slot_count - 1)
                slots[x] = self.slots[old]
        free(self.slots)
        self.slots, self.slot_count = slots, slot_count
        return 0


def box(ranges):
    """Every pattern whose degrees lie in `ranges`, one for each level."""
    import numpy as np

    nodes = [[EMPTY] * 3, [EMPTY] * 3]
    for degrees in reversed(ranges):
        nodes.append([len(nodes) - 1 if degree in degrees else EMPTY for degree in range(3)])
    return np.array(nodes if all(ranges) else nodes[:1], np.int32).tobytes()


def image(
    bytes start not None,
    bytes within not None,
    const int8_t[:, ::1] adds,
    const uint8_t[::1] fresh,
    bint backward,
):
    """The patterns of `within` that one turn leads to from `start`, or from which it does."""
    cdef int choices = adds.shape[0], levels = adds.shape[1], level, choice
    cdef const Node* old = nodes_of(start)
    cdef const Node* bound = nodes_of(within)
    cdef RowSet states = RowSet(), following
    cdef int32_t state[MAX_CHOICES + 1]
    cdef int shifts[MAX_CHOICES]
    cdef uint8_t alike[MAX_LEVELS + 1][MAX_CHOICES]
    cdef bint in_old, in_new
    cdef list branchings = []
    cdef int32_t[:, ::1] branches
    if choices > MAX_CHOICES or levels > MAX_LEVELS:
        raise ValueError("the turn is too wide")

    # From each level on, a choice may as well be the first that adds the same there.
    memset(alike[levels], 0, MAX_CHOICES)
    for level in reversed(range(levels)):
        for choice in range(choices):
            alike[level][choice] = 0
            while (
                adds[alike[level][choice], level] != adds[choice, level]
                or alike[level + 1][alike[level][choice]] != alike[level + 1][choice]
            ):
                alike[level][choice] += 1

    # Downwards, a state is a node of `within`, then the set of trails that are still in `start`.
    state[0] = root_of(within)
    for choice in range(choices):
        state[1 + choice] = root_of(start) << CHOICE_BITS | choice
    if state[0] != EMPTY:
        states.number(state, 1 + choices)
    for level in range(levels):
        in_old, in_new = not fresh[level], level > 0
        if backward:
            in_old, in_new = in_new, in_old
        for choice in range(choices):
            shifts[choice] = adds[choice, level] if backward else -adds[choice, level]
        following = RowSet()
        branches = new_branches(states.count)
        with nogil:
            branch(
                states, following, branches, shifts, alike[level + 1], old if in_old else NULL,
                bound if in_new else NULL,
            )
        branchings.append((branches, in_new))
        states = following
    return merge_equal_states(branchings, states.count)


cdef int32_t[:, ::1] new_branches(int32_t count):
    import numpy as np

    return np.zeros((count, 3), np.int32)


cdef inline int32_t child(const Node* nodes, int32_t node, int degree) noexcept nogil:
    """Follow `degree` from `node`. With no `nodes`, the level is absent: only 0 leads on."""
    if nodes == NULL:
        return node if degree == 0 else EMPTY
    return nodes[node].children[degree] if 0 <= degree <= 2 else EMPTY


cdef int branch(
    RowSet states, RowSet following, int32_t[:, ::1] branches, const int* shifts,
    const uint8_t* alike, const Node* old, const Node* bound,
) except -1 nogil:
    cdef int32_t after[MAX_CHOICES + 1]
    cdef int32_t number, node
    cdef int degree, choice, length, x
    cdef const int32_t* state
    for number in range(1, states.count):
        state = states.row(number)
        for degree in range(3):
            after[0], length = child(bound, state[0], degree), 0
            if after[0] == EMPTY:
                continue
            for x in range(1, states.row(number + 1) - state):
                choice = state[x] & ((1 << CHOICE_BITS) - 1)
                node = child(old, state[x] >> CHOICE_BITS, degree + shifts[choice])
                if node != EMPTY:
                    length = insert(after + 1, length, node << CHOICE_BITS | alike[choice])
            if length:
                branches[number, degree] = following.number(after, 1 + length)
    return 0


cdef inline int insert(int32_t* members, int count, int32_t member) noexcept nogil:
    """Add to a sorted set, and return its size."""
    cdef int place = count, x
    while place and members[place - 1] > member:
        place -= 1
    if place and members[place - 1] == member:
        return count
    for x in range(count, place, -1):
        members[x] = members[x - 1]
    members[place] = member
    return count + 1


cdef bytes merge_equal_states(list branchings, int32_t last_count):
    """Upwards, states with the same children become one node."""
    cdef RowSet nodes = RowSet()
    cdef int32_t[:, ::1] branches, below = new_branches(max(last_count, 2))
    cdef int32_t children[3]
    cdef int32_t number
    cdef int degree
    cdef bint present
    children[:] = [-1, -1, -1]
    nodes.number(children, 3)  # takes the number of ACCEPT
    below[1:, 0] = ACCEPT

    for branches, present in reversed(branchings):
        for number in range(1, branches.shape[0]):  # column 0 becomes the state's node
            for degree in range(3):
                children[degree] = below[branches[number, degree], 0]
            if present and children[0] | children[1] | children[2]:
                branches[number, 0] = nodes.number(children, 3)
            else:
                branches[number, 0] = children[0]
        below = branches

    memset(nodes.row(ACCEPT), 0, sizeof(Node))
    if below.shape[0] == 1 or below[1, 0] == EMPTY:
        return nodes.rows.data[:sizeof(Node)]
    return nodes.rows.data[:nodes.count * sizeof(Node)]
