"""Tours to numbers, and numbers to text."""

from cpython.mem cimport PyMem_Free, PyMem_Malloc
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memset

cdef enum:
    WIDEST = 20  # digits in a 64-bit number, and the most padding


cdef const char *TENS = b" 123456789"


cdef struct Text:
    const char *start
    Py_ssize_t size


def number_cells(
    int32_t[:, ::1] grids,
    int64_t[::1] cells,
    const uint8_t[:, :] directions,
    const int64_t[::1] offsets,
    int32_t step,
):
    """Move each tour on from its cell, and number the cells that it reaches from `step` up."""
    cdef Py_ssize_t tour, move
    cdef int64_t cell
    with nogil:
        for tour in range(directions.shape[0]):
            cell = cells[tour]
            for move in range(directions.shape[1]):
                cell += offsets[directions[tour, move]]
                grids[tour, cell] = step + <int32_t>move
            cells[tour] = cell


def spell(
    const int32_t[:, ::1] numbers,
    Py_ssize_t first_column,
    uint64_t serial,
    Py_ssize_t columns,
    bytes gap,
    bytes line_end,
    bytes head,
    bytes tail,
    bytes foot,
    Py_ssize_t width,
    bint lettered,
    bint dotted,
):
    """Each row of `numbers` as a table, which begins in `first_column` of its `columns`.

    `gap` parts two numbers, `line_end` two lines, and `head` and `tail` enclose the table. A `foot`
    follows the table's number, counted from `serial`. Numbers are padded to `width`; `lettered`
    writes the first of each line as a column's letters, and `dotted` writes 0 as a dot.
    """
    cdef Text head_text = text_of(head), gap_text = text_of(gap), line_end_text = text_of(line_end)
    cdef Text tail_text = text_of(tail), foot_text = text_of(foot)
    width = min(width, WIDEST)
    cdef Py_ssize_t tables = numbers.shape[0], count = numbers.shape[1], table, index, column
    cdef Py_ssize_t frame = head_text.size + tail_text.size + WIDEST + foot_text.size
    cdef Py_ssize_t most = tables * (frame + count * (WIDEST + gap_text.size + line_end_text.size))
    cdef int32_t number
    cdef char *text = <char *>PyMem_Malloc(most)
    if text == NULL:
        raise MemoryError
    cdef char *out = text
    try:
        with nogil:
            for table in range(tables):
                out = put_text(out, head_text)
                column = first_column
                for index in range(count):
                    if column == columns:
                        out = put_text(out, line_end_text)
                        column = 0
                    elif index:
                        out = put_text(out, gap_text)
                    number = numbers[table, index]
                    if lettered and column == 0:
                        out = put_letters(out, number)
                    else:
                        out = put_number(out, number, width)
                        if dotted and number == 0:
                            (out - 1)[0] = c"."
                    column += 1
                out = put_text(out, tail_text)
                if foot_text.size:
                    out = put_text(put_number(out, serial + table, 0), foot_text)
        return text[:out - text]
    finally:
        PyMem_Free(text)


cdef inline Text text_of(bytes text):
    return Text(text, len(text))


cdef inline char *put_text(char *out, Text text) noexcept nogil:
    if text.size <= 1:  # bytes end in a NUL, so there is always one to copy
        out[0] = text.start[0]
    else:
        memcpy(out, text.start, text.size)
    return out + text.size


cdef inline char *put_number(char *out, uint64_t number, Py_ssize_t width) noexcept nogil:
    """Right-aligned in `width`, which must be wide enough, or as short as can be if it is 0."""
    cdef uint64_t rest = number
    memset(out, c" ", WIDEST)
    if number < 100 and width >= 2:  # a small board's steps, with no branch to mispredict
        out[width - 2] = TENS[number // 10]
        out[width - 1] = <char>(c"0" + number % 10)
        return out + width
    if width == 0:
        width = 1
        while rest >= 10:
            rest //= 10
            width += 1
    cdef char *digit = out + width - 1
    while number >= 10 and digit > out:
        digit[0] = <char>(c"0" + number % 10)
        number //= 10
        digit -= 1
    digit[0] = <char>(c"0" + number)
    return out + width


cdef inline char *put_letters(char *out, int32_t col) noexcept nogil:
    """The name of a 0-based column: a to z, then aa."""
    cdef Py_ssize_t size = 1, place
    cdef int32_t rest = col
    while rest >= 26:
        rest = rest // 26 - 1
        size += 1
    for place in reversed(range(size)):
        out[place] = <char>(c"a" + col % 26)
        col = col // 26 - 1
    return out + size
