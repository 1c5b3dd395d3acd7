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
from libc.stdint cimport int8_t, int32_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from knightcore.sweep.buffers cimport Buffer, allocate, reserve

EDGES_LIMIT = MAX_EDGES


@cython.final
cdef class RowSet:
    """Numbers the distinct rows of `width` integers in order of arrival. Row 0 is all zeros."""

    cdef Buffer rows
    cdef int32_t* slots  # open addressing: a row's number, or 0
    cdef size_t slot_count, width
    cdef int32_t count

    def __cinit__(self, size_t width):
        self.width, self.count = width, 1
        reserve(&self.rows, width * sizeof(int32_t))
        memset(self.rows.data, 0, width * sizeof(int32_t))
        self.rehash(64)

    def __dealloc__(self):
        free(self.rows.data)
        free(self.slots)

    cdef inline int32_t* row(self, size_t number) noexcept nogil:
        return <int32_t*>self.rows.data + number * self.width

    cdef int32_t number(self, const int32_t* row) except -1 nogil:
        """The number of a row that is not all zeros."""
        cdef int32_t* slot = self.slot_of(row)
        if slot[0]:
            return slot[0]
        reserve(&self.rows, (self.count + 1) * self.width * sizeof(int32_t))
        memcpy(self.row(self.count), row, self.width * sizeof(int32_t))
        slot[0] = self.count
        self.count += 1
        if 2 * <size_t>self.count > self.slot_count:
            self.rehash(4 * self.slot_count)
        return self.count - 1

    cdef inline int32_t* slot_of(self, const int32_t* row) noexcept nogil:
        cdef uint64_t code = 0
        cdef size_t x, size = self.width * sizeof(int32_t)
        for x in range(self.width):
            code = (code + <uint64_t>row[x]) * 0x9E3779B97F4A7C15ULL
        x = (code >> 32) & (self.slot_count - 1)
        while self.slots[x] and memcmp(self.row(self.slots[x]), row, size):
            x = (x + 1) & (self.slot_count - 1)
        return self.slots + x

    cdef int rehash(self, size_t slot_count) except -1 nogil:
        cdef int32_t* slots = <int32_t*>allocate(slot_count * sizeof(int32_t))
        cdef int32_t number
        free(self.slots)
        self.slots, self.slot_count = slots, slot_count
        for number in range(1, self.count):
            self.slot_of(self.row(number))[0] = number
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
    cdef RowSet states = RowSet(choices + 1), following
    cdef int32_t state[MAX_CHOICES + 1]
    cdef int shifts[MAX_CHOICES]
    cdef bint in_old, in_new
    cdef list branchings = []
    cdef int32_t[:, ::1] branches
    if choices > MAX_CHOICES:
        raise ValueError("too many choices")

    # Downwards, a state is the node of `start` that each choice has reached, then that of `within`.
    for choice in range(choices):
        state[choice] = root_of(start)
    state[choices] = root_of(within)
    if state[choices] != EMPTY:
        states.number(state)
    for level in range(levels):
        in_old, in_new = not fresh[level], level > 0
        if backward:
            in_old, in_new = in_new, in_old
        for choice in range(choices):
            shifts[choice] = adds[choice, level] if backward else -adds[choice, level]
        following = RowSet(choices + 1)
        branches = new_branches(states.count)
        with nogil:
            branch(
                states, following, branches, shifts, old if in_old else NULL,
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
    const Node* old, const Node* bound,
) except -1 nogil:
    cdef int32_t after[MAX_CHOICES + 1]
    cdef int32_t number, reached
    cdef int choices = states.width - 1, degree, choice
    cdef const int32_t* state
    for number in range(1, states.count):
        state = states.row(number)
        for degree in range(3):
            after[choices] = child(bound, state[choices], degree)
            if after[choices] == EMPTY:
                continue
            reached = EMPTY
            for choice in range(choices):
                after[choice] = child(old, state[choice], degree + shifts[choice])
                reached |= after[choice]
            if reached != EMPTY:
                branches[number, degree] = following.number(after)
    return 0


cdef bytes merge_equal_states(list branchings, int32_t last_count):
    """Upwards, states with the same children become one node."""
    cdef RowSet nodes = RowSet(3)
    cdef int32_t[:, ::1] branches, below = new_branches(max(last_count, 2))
    cdef int32_t children[3]
    cdef int32_t number
    cdef int degree
    cdef bint present
    children[:] = [-1, -1, -1]
    nodes.number(children)  # takes the number of ACCEPT
    below[1:, 0] = ACCEPT

    for branches, present in reversed(branchings):
        for number in range(1, branches.shape[0]):  # column 0 becomes the state's node
            for degree in range(3):
                children[degree] = below[branches[number, degree], 0]
            if present and children[0] | children[1] | children[2]:
                branches[number, 0] = nodes.number(children)
            else:
                branches[number, 0] = children[0]
        below = branches

    memset(nodes.row(ACCEPT), 0, sizeof(Node))
    if below.shape[0] == 1 or below[1, 0] == EMPTY:
        return nodes.rows.data[:sizeof(Node)]
    return nodes.rows.data[:nodes.count * sizeof(Node)]
