/* The loops of one `Form`. lanes.h includes this once for each, after defining its operations. */

#define STORE(to, value) \
    do { \
        const Row stored = value; \
        memcpy(to, &stored, sizeof stored); \
    } while (0)

/* Ranks `first` onwards of every lane's run, as a square of counts turned on its side. */
FEATURES static ALWAYS_INLINE void FORM(load_square)(
    uint32_t *rows, size_t first, const Run *runs, int digit, const uint16_t *order
) {
    static const uint32_t zeros[LANES] = {0};
    Row square[LANES], zipped[LANES];
    for (int lane = 0; lane < LANES; lane++) {
        const char *counts = runs[lane].counts;
        const uint32_t bits = runs[lane].bits;
        square[lane] = bits == 0  ? LOAD(zeros)
                     : bits <= 8  ? LOAD_8((const uint8_t *)counts + first)
                     : bits <= 16 ? LOAD_16((const uint16_t *)counts + first)
                                  : LOAD((const uint32_t *)counts + first);
    }
    /* Each perfect shuffle moves one bit of the row's number to the column's. */
    for (int round = 1; round < LANES; round *= 2) {
        for (int x = 0; x < LANES / 2; x++) {
            zipped[2 * x] = ZIP(square[x], square[x + LANES / 2], 0);
            zipped[2 * x + 1] = ZIP(square[x], square[x + LANES / 2], 1);
        }
        for (int x = 0; x < LANES; x++) square[x] = zipped[x];
    }
    for (int x = 0; x < LANES; x++) {
        const size_t row = order ? order[first + x] : first + x;
        if (digit != WHOLE) square[x] = DIGIT(square[x], digit * DIGIT_BITS, (1u << DIGIT_BITS) - 1);
        STORE(rows + row * LANES, square[x]);
    }
}

FEATURES static void FORM(load)(
    uint32_t *rows, size_t size, const Run *runs, int count, int digit, const uint16_t *order
) {
    Run dense[LANES] = {{0}};
    int any_dense = 0;
    for (int lane = 0; lane < count; lane++)
        if (!runs[lane].ranks && runs[lane].bits <= 32 && size >= LANES && digit < 2)
            dense[lane] = runs[lane], any_dense = 1;
    if (!any_dense) memset(rows, 0, size * sizeof(Row));
    else for (size_t first = 0; first < size; first += LANES) /* The last square overlaps. */
        FORM(load_square)(rows, first + LANES < size ? first : size - LANES, dense, digit, order);

    for (int lane = 0; lane < count; lane++) {
        const Run run = runs[lane];
        for (size_t x = 0; !dense[lane].bits && x < run.length; x++) {
            const size_t rank = run.ranks ? run.ranks[x] - run.base : x;
            rows[(order ? order[rank] : rank) * LANES + lane] = digit_of(&run, x, digit);
        }
    }
}

/* `size` rows of what is left of `f` once two of its ends are tied: each has `fan` origins. */
FEATURES static ALWAYS_INLINE void FORM(tie)(
    uint32_t *tied, const uint32_t *f, const uint16_t *origins, size_t size, size_t fan
) {
    for (size_t x = 0; x < size; x++, origins++) {
        Row sum = LOAD(f + (size_t)origins[0] * LANES);
        for (size_t y = 1; y < fan; y++) sum = ADD(sum, LOAD(f + (size_t)origins[y * size] * LANES));
        STORE(tied + x * LANES, sum);
    }
}

/* For each pairing of six ends, the sum of the eight that make one cycle with it. */
FEATURES static ALWAYS_INLINE void FORM(complete_6)(uint32_t *complete, const uint32_t *f) {
    Row row[15];
    for (int x = 0; x < 15; x++) row[x] = LOAD(f + x * LANES);
    for (int partner = 0; partner < 5; partner++) {
        Row tied[3];
        for (int x = 0; x < 3; x++) {
            const uint8_t *from = SIX_ENDS[partner][x];
            tied[x] = ADD(ADD(row[from[0]], row[from[1]]), ADD(row[from[2]], row[from[3]]));
        }
        for (int x = 0; x < 3; x++)
            STORE(complete + (3 * partner + x) * LANES, ADD(tied[(x + 1) % 3], tied[(x + 2) % 3]));
    }
}

FEATURES static ALWAYS_INLINE void FORM(multiply)(
    const uint32_t *f, uint32_t *g, size_t size, size_t planes, size_t stride, uint64_t *sums
) {
    if (!planes) memcpy(g, f, size * sizeof(Row));
    for (size_t plane = 0; plane < planes; plane++, g += stride, sums += LANES) {
        Wide even = LOAD_WIDE(sums), odd = LOAD_WIDE(sums + LANES / 2);
        for (size_t x = 0; x < size; x++) {
            const Row one = LOAD(f + x * LANES), other = LOAD(g + x * LANES);
            even = ADD_PRODUCTS(even, one, other, 0);
            odd = ADD_PRODUCTS(odd, one, other, 1);
        }
        memcpy(sums, &even, sizeof even);
        memcpy(sums + LANES / 2, &odd, sizeof odd);
    }
}

FEATURES static void FORM(meet)(
    int ends, uint32_t *f, uint32_t *g, size_t planes, size_t stride,
    const uint16_t **origins, uint64_t *sums
) {
    uint32_t *scratch = f + PAIRINGS[ends / 2] * LANES;
    const size_t run = PAIRINGS[ends / 2 - 1], fan = (size_t)ends - 2;
    if (ends == 2) {
        FORM(multiply)(f, g, 1, planes, stride, sums);
    } else if (ends == 6) {
        FORM(complete_6)(scratch, f);
        FORM(multiply)(scratch, g, 15, planes, stride, sums);
    } else for (int partner = 1; partner < ends; partner++, g += run * LANES) {
        const uint16_t *from = origins[ends / 2] + (size_t)(partner - 1) * run * fan;
        /* Constant sizes let the compiler unroll. */
        if (ends == 8) FORM(tie)(scratch, f, from, 15, 6);
        else if (ends == 10) FORM(tie)(scratch, f, from, 105, 8);
        else if (ends == 12) FORM(tie)(scratch, f, from, 945, 10);
        else FORM(tie)(scratch, f, from, 1, 2);
        FORM(meet)(ends - 2, scratch, g, planes, stride, origins, sums);
    }
}

static const Form FORM(form) = {LABEL, LANES, FORM(load), FORM(meet)};

#undef FORM
#undef LABEL
#undef FEATURES
#undef LANES
#undef Row
#undef Wide
#undef LOAD_8
#undef LOAD_16
#undef LOAD
#undef LOAD_WIDE
#undef STORE
#undef ADD
#undef DIGIT
#undef ZIP
#undef ADD_PRODUCTS
