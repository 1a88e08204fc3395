#include "measure/footprint.h"

#include <stdlib.h>

Footprint footprint_make(const Machine *machine)
{
    return (Footprint){.device_count = machine->device_count,
                       .bytes = allocate((size_t)machine->device_count, sizeof(uint64_t[POOL_COUNT]))};
}

void footprint_free(Footprint *footprint)
{
    free(footprint->bytes);
    *footprint = (Footprint){};
}

Area footprint_take(Footprint *footprint, int device, Pool pool, uint64_t slot_bytes, uint64_t slots)
{
    Area area = {.device = device,
                 .pool = pool,
                 .offset = footprint->bytes[device][pool],
                 .slot_bytes = roundup(slot_bytes, PAGE_BYTES)};
    footprint->bytes[device][pool] += area.slot_bytes * slots;
    return area;
}

void footprint_cover(Footprint *footprint, const Footprint *other)
{
    for (int device = 0; device < footprint->device_count; device++)
        for (int pool = 0; pool < POOL_COUNT; pool++)
            footprint->bytes[device][pool] = MAX(footprint->bytes[device][pool], other->bytes[device][pool]);
}

uint64_t footprint_on_device(const Footprint *footprint, int device)
{
    uint64_t bytes = 0;
    for (int pool = 0; pool < POOL_COUNT; pool++)
        bytes += footprint->bytes[device][pool];
    return bytes;
}

uint64_t footprint_total(const Footprint *footprint)
{
    uint64_t bytes = 0;
    for (int device = 0; device < footprint->device_count; device++)
        bytes += footprint_on_device(footprint, device);
    return bytes;
}
