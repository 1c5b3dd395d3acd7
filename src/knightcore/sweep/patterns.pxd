from libc.stdint cimport int32_t


cdef enum:
    EMPTY = 0  # the node with no patterns below it
    ACCEPT = 1  # the node at which every pattern ends
    MAX_LEVELS = 64
    MAX_EDGES = 9  # in one turn: a knight's eight moves, and the apex
    MAX_CHOICES = 1 + MAX_EDGES + MAX_EDGES * (MAX_EDGES - 1) // 2  # none, one or two of them


cdef struct Node:
    int32_t children[3]


cdef inline const Node* nodes_of(bytes diagram) except NULL:
    return <const Node*><const char*>diagram


cdef inline int32_t root_of(bytes diagram) except -1:
    return len(diagram) // sizeof(Node) - 1
