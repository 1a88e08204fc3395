#include "tests/conformance/region.h"

#include <string.h>

static const uint64_t alignments[] = {64, 16, 8, 4, 1};

/* An odd multiple, so that no wider access would be aligned. */
static uint64_t odd_multiple(uint64_t alignment, uint64_t bound)
{
    return alignment * (rig_random(bound / alignment + 1) | 1);
}

Region region_linear(int turn)
{
    /* Less than a vector, less than a group's step, and several groups. */
    static const uint64_t longest[] = {15, 3000, 300000};
    uint64_t alignment = alignments[(size_t)turn % COUNT_OF(alignments)];
    uint64_t most = longest[(size_t)turn / COUNT_OF(alignments)];
    Region region = {.rows = 1, .width = most - rig_random(most / 2)};
    region.dst_offset = odd_multiple(alignment, 512);
    region.src_offset = odd_multiple(alignment, 512);
    return region;
}

Region region_pitched(int turn)
{
    /* Rows of one element, rows that share a group, and rows longer than a group. */
    static const uint64_t widest[] = {0, 300, 20000};
    uint64_t alignment = alignments[(size_t)turn % COUNT_OF(alignments)];
    Region region = region_linear(turn);
    region.width = odd_multiple(alignment, widest[(size_t)turn / COUNT_OF(alignments)]);
    region.dst_pitch = region.width + alignment * rig_random(4);
    region.src_pitch = region.width + alignment * rig_random(4);
    uint64_t most = MIN(300000 / MAX(region.dst_pitch, region.src_pitch), 1500);
    region.rows = most - rig_random(most / 2);
    return region;
}

Work region_work(const Region *region, WorkKind kind, KernelId kernel, const Area *dst, const Area *src)
{
    Work work =
        rig_work(kind, kernel, dst ? &dst->buffer : nullptr, src ? &src->buffer : nullptr, region->width);
    work.args.rows = region->rows;
    if (dst) {
        work.args.dst += region->dst_offset;
        work.args.dst_pitch = region->dst_pitch;
    }
    if (src) {
        work.args.src += region->src_offset;
        work.args.src_pitch = region->src_pitch;
    }
    return work;
}

void reference_copy(const Region *region, const Area *dst, const Area *src)
{
    for (uint64_t row = 0; row < region->rows; row++)
        memcpy(dst->model + region->dst_offset + row * region->dst_pitch,
               src->model + region->src_offset + row * region->src_pitch, region->width);
}

void reference_pattern(const Region *region, const Area *dst, Pattern pattern)
{
    for (uint64_t position = 0; position < region->rows * region->width; position++) {
        uint64_t index = position / 8;
        uint64_t word = (index % 2 ? pattern.odd : pattern.even) + index * pattern.step;
        uint64_t at =
            region->dst_offset + position / region->width * region->dst_pitch + position % region->width;
        dst->model[at] = (uint8_t)(word >> 8 * (position % 8));
    }
}
