/*
 * What the kernels take and leave. Shared by the host and every GPU build, so it includes nothing else, and
 * is not C23 (see kernels.c).
 */
#pragma once

#include <stdint.h>

/*
 * Each kernel works on a region: `rows` rows of `width` bytes, a pitch apart. Any address and length will do.
 *
 *   copy     src to dst, one row
 *   strided  src to dst, row by row
 *   pattern  writes the pattern to dst; with a step of 0 it is the fill
 *   check    compares src with the pattern, and adds to the tally
 *   read     loads src, one row, and adds the sum of its 64-bit words to the tally
 *   chain    writes to each of dst's `rows` cells (a power of two) the index of the next
 *   chase    follows `width` links of the chain in src from cell pattern.even, and tallies their indices' sum
 *   collect  moves `width` bytes of tallies from src to dst, and leaves zeros behind
 */
#define KERNEL_LIST(X)                                                                                       \
    X(COPY, copy)                                                                                            \
    X(STRIDED, strided)                                                                                      \
    X(PATTERN, pattern)                                                                                      \
    X(CHECK, check)                                                                                          \
    X(READ, read)                                                                                            \
    X(CHAIN, chain)                                                                                          \
    X(CHASE, chase)                                                                                          \
    X(COLLECT, collect)

#define KERNEL_ID(id, name) KERNEL_##id,
typedef enum KernelId { KERNEL_LIST(KERNEL_ID) KERNEL_COUNT } KernelId;
#undef KERNEL_ID

/* Work-items in a GPU group. Fixed, because asking at run time reads arguments that ROCr leaves unset. */
#define KERNEL_GROUP_ITEMS 256

/* The 64-bit word at index i holds (i is odd ? odd : even) + i * step, little end first. */
typedef struct Pattern {
    uint64_t even;
    uint64_t odd;
    uint64_t step;
} Pattern;

typedef struct KernelArgs {
    uint64_t dst; /* addresses, as the device that runs the kernel sees them */
    uint64_t src;
    uint64_t tally; /* a Tally in that device's own memory: atomics need not cross a link */
    uint64_t width;
    uint64_t rows;
    uint64_t dst_pitch;
    uint64_t src_pitch;
    Pattern pattern; /* starts at the region's first byte, and runs on from row to row, skipping the gaps */
    uint64_t items;  /* work-items in the launch: threads on the host, whole groups on a GPU */
} KernelArgs;

/* Work-items add to column (index mod TALLY_COLUMNS), so that neighbours do not contend. Starts as zeros. */
#define TALLY_COLUMNS 64
typedef struct Tally {
    uint64_t examined[TALLY_COLUMNS]; /* bytes, or links of a chain */
    uint64_t sum[TALLY_COLUMNS];
    uint64_t bad[TALLY_COLUMNS];       /* bytes that differ */
    uint64_t poisoned[TALLY_COLUMNS];  /* of those, bytes that differ in every bit */
    uint64_t not_first[TALLY_COLUMNS]; /* the highest complement of a bad byte's position */
} Tally;

/* A full-period generator for power-of-two `cells` (Hull and Dobell: multiplier 1 mod 4, odd increment). */
#define CHAIN_NEXT(index, cells) (((index) * 1664525U + 1013904223U) & ((cells) - 1))
