/* What lanes.h has in common with the modules that use it. */
#ifndef KNIGHTS_LANES_TYPES_H
#define KNIGHTS_LANES_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define MOST_LANES 16
#define LANE_ENDS 12  /* Rows for blocks with more would not stay in the cache. */
#define DIGIT_BITS 18 /* a third of a limb */
#define WHOLE (-1)    /* in place of a digit, for counts short enough to be taken as they are */

/* A block, or a run of one. */
typedef struct {
    const char *counts;
    const uint32_t *ranks; /* of listed counts, from `base`; or NULL */
    uint32_t length, base, bits;
} Run;

typedef struct {
    const char *name;
    int lanes;
    /* One digit of `count` runs, into `size` rows: rank r goes to row `order[r]`, or r. */
    void (*load)(uint32_t *rows, size_t size, const Run *runs, int count, int digit,
                 const uint16_t *order);
    /* Add f[p] * g[q], for each p and q that make one cycle, to `sums`: even lanes, then odd ones.
     * `g` has `planes` sets of rows, `stride` words apart, and each has its own sums. `f` is
     * followed by as many rows of scratch. `origins[ends / 2]` has, for each partner of end 0, rows
     * of the ranks that lead to each one that is left when those two are tied.
     * With no planes, each g[q] is overwritten with the sum of those f[p] instead. */
    void (*meet)(int ends, uint32_t *f, uint32_t *g, size_t planes, size_t stride,
                 const uint16_t **origins, uint64_t *sums);
} Form;

#endif
