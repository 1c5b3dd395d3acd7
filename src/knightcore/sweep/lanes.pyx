"""Meets pairs of small blocks, a vector's worth at a time. The inner loops are in lanes.h.

A lane has 32 bits, and a product 64. Counts too long for that are cut into digits of 18 bits, and
each digit of one block meets each digit of the other, as in long multiplication.
"""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t, uintptr_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from knightcore.portable cimport bit_length
from knightcore.sweep.blocks cimport LIMB_BITS, limb_count
from knightcore.sweep.buffers cimport allocate, reserve
from knightcore.sweep.pairings cimport (
    JOIN, MAX_ENDS, Change, Maps, invert, map_of, pairing_at, pairing_count, rank_of,
)


cdef extern from "sweep/lanes.h":
    enum:
        MOST_FORMS
    int usable_forms(Form* forms)


cdef Form forms[MOST_FORMS]
FORMS = tuple(forms[x].name.decode() for x in range(usable_forms(forms)))


@cython.final
cdef class Lanes:
    def __cinit__(self, str form not None, Maps maps not None):
        self.form, self.maps = forms[<int>FORMS.index(form)], maps

    def __dealloc__(self):
        cdef int pairs, kind, lane
        for pairs in range(LANE_ENDS // 2 + 1):
            free(self.origins[pairs])
            free(self.reversals[pairs])
            for kind in range(2):
                for lane in range(MOST_LANES):
                    free(self.batches[pairs][kind].copies[lane].data)
        free(self.rows.data)
        free(self.sums.data)

    cdef void reset(self, bint reversed) noexcept:
        """With `reversed`, the first block of each pair numbers its ends from the other side."""
        cdef int pairs
        self.reversed = reversed
        for pairs in range(LANE_ENDS // 2 + 1):  # An error may have left some.
            self.batches[pairs][0].count = self.batches[pairs][1].count = 0

    cdef int add(
        self, int ends, Run one, size_t lent, Run other, uint64_t* total, uint32_t weight
    ) except -1 nogil:
        """By the next `flush`, add `weight` times what the blocks give to the digits of `total`.

        With no `total`, fill `other`, which is zeros, with what each of its ranks gets from `one`.
        If `lent` is not 0, that many bytes of `one` are copied, since they will not last.
        """
        cdef bint in_digits = one.bits + growth(ends) > 32 or (
            total != NULL and (other.bits > 32 or one.bits + other.bits + spread(ends) > 63)
        )
        cdef Batch* batch = &self.batches[ends // 2][in_digits]
        cdef int lane = batch.count
        if lent:
            reserve(&batch.copies[lane], lent)
            memcpy(batch.copies[lane].data, one.counts, lent)
            if one.ranks != NULL:
                one.ranks = <uint32_t*>(batch.copies[lane].data + (<char*>one.ranks - one.counts))
            one.counts = batch.copies[lane].data
        batch.ones[lane], batch.others[lane] = one, other
        batch.totals[lane], batch.weights[lane] = total, weight
        batch.count += 1
        if batch.count == self.form.lanes:
            self.run(ends, in_digits)
        return 0

    cdef int flush(self) except -1 nogil:
        cdef int pairs, kind
        for pairs in range(1, LANE_ENDS // 2 + 1):
            for kind in range(2):
                if self.batches[pairs][kind].count:
                    self.run(2 * pairs, kind)
        return 0

    cdef int run(self, int ends, bint in_digits) except -1 nogil:
        cdef Batch* batch = &self.batches[ends // 2][in_digits]
        cdef int count = batch.count, lane
        cdef size_t size = pairing_count(ends), lanes = self.form.lanes, stride = size * lanes
        cdef size_t digits = 1, planes = 1, digit, place
        batch.count = 0
        for lane in range(count if in_digits else 0):
            digits = max(digits, digit_count(batch.ones[lane].bits))
            planes = max(planes, digit_count(batch.others[lane].bits))
        cdef size_t places = digits + planes + 3
        self.prepare(ends)
        reserve(&self.rows, (2 + planes) * stride * sizeof(uint32_t) + 64)
        reserve(&self.sums, places * lanes * sizeof(uint64_t))
        cdef uint32_t* f = <uint32_t*>((<uintptr_t>self.rows.data + 63) & ~<uintptr_t>63)
        cdef uint32_t* g = f + 2 * stride
        cdef uint64_t* sums = <uint64_t*>memset(self.sums.data, 0, places * lanes * 8)

        cdef const uint16_t* order = self.reversals[ends // 2] if self.reversed else NULL
        cdef const uint16_t** origins = <const uint16_t**>self.origins
        if batch.totals[0] == NULL:
            for digit in range(digits):
                self.form.load(
                    f, size, batch.ones, count, <int>digit if in_digits else WHOLE, order
                )
                self.form.meet(ends, f, g, 0, stride, origins, sums)
                for lane in range(count):
                    add_digits(&batch.others[lane], g + lane, lanes, digit)
            return 0

        for digit in range(planes):
            self.form.load(
                g + digit * stride, size, batch.others, count, <int>digit if in_digits else WHOLE,
                NULL,
            )
        cdef size_t uncarried = <size_t>1 << (63 - 2 * DIGIT_BITS - spread(ends))
        for digit in range(digits):
            self.form.load(f, size, batch.ones, count, <int>digit if in_digits else WHOLE, order)
            self.form.meet(ends, f, g, planes, stride, origins, sums + digit * lanes)
            if (digit + 1) % uncarried == 0 or digit + 1 == digits:
                carry(sums, places, lanes)

        for lane in range(count):
            for place in range(
                min(places, total_length(batch.ones[lane].bits, batch.others[lane].bits))
            ):
                batch.totals[lane][place] += batch.weights[lane] * (
                    sums[place * lanes + lane % 2 * (lanes // 2) + lane // 2]
                )
        return 0

    cdef int prepare(self, int ends) except -1 nogil:
        """Make the tables for this many ends and fewer."""
        cdef uint32_t size = pairing_count(ends), each, rank
        cdef uint8_t mates[MAX_ENDS]
        cdef uint8_t mirrored[MAX_ENDS]
        cdef Change join
        cdef int end
        if ends == 2 or self.origins[ends // 2] != NULL:
            return 0
        self.prepare(ends - 2)
        self.reversals[ends // 2] = <uint16_t*>allocate(size * sizeof(uint16_t))
        for rank in range(size):
            pairing_at(rank, ends, mates)
            for end in range(ends):
                mirrored[ends - 1 - end] = ends - 1 - mates[end]
            self.reversals[ends // 2][rank] = rank_of(mirrored, ends)
        each = pairing_count(ends - 2) * (ends - 2)
        self.origins[ends // 2] = <uint16_t*>allocate((ends - 1) * each * sizeof(uint16_t))
        for end in range(1, ends):
            join = Change(JOIN, ends, 0, end)
            invert(map_of(self.maps, join), join, self.origins[ends // 2] + (end - 1) * each)
        return 0


cdef void add_digits(
    const Run* run, const uint32_t* rows, size_t lanes, size_t digit
) noexcept nogil:
    """Add one lane of some rows to a run, at the place of a digit."""
    cdef size_t x, limbs = limb_count(run.bits), shift = DIGIT_BITS * (digit % 3)
    cdef uint64_t* row
    cdef uint64_t value
    for x in range(run.length):
        value = rows[(run.ranks[x] - run.base if run.ranks else x) * lanes]
        if run.bits <= 8:
            (<uint8_t*>run.counts)[x] += value
        elif run.bits <= 16:
            (<uint16_t*>run.counts)[x] += value
        elif run.bits <= 32:
            (<uint32_t*>run.counts)[x] += value << shift
        elif value:
            row = <uint64_t*>run.counts + x * limbs + digit // 3
            row[0] += value << shift & ((<uint64_t>1 << LIMB_BITS) - 1)
            if value >> (LIMB_BITS - shift):
                row[1] += value >> (LIMB_BITS - shift)


cdef inline uint32_t spread(int ends) noexcept nogil:
    """The bits of how many products two blocks give."""
    return growth(ends) + bit_length(pairing_count(ends) - 1)


cdef inline void carry(uint64_t* sums, size_t places, size_t lanes) noexcept nogil:
    cdef size_t x
    for x in range((places - 1) * lanes):
        sums[x + lanes] += sums[x] >> DIGIT_BITS
        sums[x] &= (<uint64_t>1 << DIGIT_BITS) - 1
