/* Seeded regions of awkward shapes, and what work on them must do: byte by byte, with no kernel's code. */
#pragma once

#include "tests/conformance/rig.h"

/* Every region fits a buffer of this size, with room on both sides. */
#define REGION_BUFFER_BYTES (384 * KIB)

typedef struct Region {
    uint64_t width;
    uint64_t rows;
    uint64_t dst_offset;
    uint64_t dst_pitch;
    uint64_t src_offset;
    uint64_t src_pitch;
} Region;

/* Successive values of `turn` go through the alignments from 64 bytes to 1, each with short and long rows. */
#define REGION_TURNS 15
Region region_linear(int turn);
Region region_pitched(int turn);

/* Work on that region. Either area may be nullptr. */
Work region_work(const Region *region, WorkKind kind, KernelId kernel, const Area *dst, const Area *src);

/* These change the destination's model. */
void reference_copy(const Region *region, const Area *dst, const Area *src);
void reference_pattern(const Region *region, const Area *dst, Pattern pattern);
