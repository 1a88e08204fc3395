#include "hsa/identity.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HBM_WIDTH_BITS 1024 /* one stack */

static bool is_sibling(const Device *other, const Device *gpu)
{
    return other->kind == DEVICE_GPU && strcmp(other->bdf, gpu->bdf) == 0;
}

void identity_place(Machine *machine, Device *gpu, uint32_t domain, uint32_t location)
{
    /* The driver puts a partition's number where the PCI function's would be. */
    int function = (int)(location & 7);
    TEXT_FORMAT(gpu->bdf, "%04x:%02x:%02x.0", domain, (location >> 8) & 0xFF, (location >> 3) & 0x1F);

    int packages = 0;
    int partitions = 0;
    bool taken = false;
    for (Device *other = machine->devices; other < gpu; other++) {
        if (other->kind == DEVICE_GPU)
            packages = MAX(packages, other->package + 1);
        if (!is_sibling(other, gpu))
            continue;
        other->partition = MAX(other->partition, 0);
        gpu->package = other->package;
        partitions = MAX(partitions, other->partition + 1);
        taken |= other->partition == function;
    }
    if (!partitions)
        gpu->package = packages;
    if (partitions || function)
        gpu->partition = taken ? partitions : function;
}

int identity_generation(const char *gfx)
{
    /* The last two characters are the minor version and the stepping. */
    char digits[8];
    size_t length = strlen(gfx);
    if (strncmp(gfx, "gfx", 3) != 0 || length < 6)
        return 0;
    TEXT_FORMAT(digits, "%.*s", (int)length - 5, gfx + 3);
    return (int)strtol(digits, nullptr, 10);
}

/* The driver reports a clock, and not how many bits a pin carries in each of its cycles. 0 if unknown. */
static int bits_per_cycle(const Device *gpu, int64_t width_bits)
{
    if (width_bits >= HBM_WIDTH_BITS) {
        bool hbm3 = strncmp(gpu->gfx, "gfx94", 5) == 0 || strncmp(gpu->gfx, "gfx95", 5) == 0;
        return hbm3 ? 4 : identity_generation(gpu->gfx) <= 10 ? 2 : 0;
    }
    bool gddr6 =
        !gpu->integrated && identity_generation(gpu->gfx) >= 10 && identity_generation(gpu->gfx) <= 12;
    return gddr6 ? 16 : 0;
}

double identity_memory_gb_s(const Device *gpu, int64_t width_bits, int64_t clock_mhz)
{
    int bits = bits_per_cycle(gpu, width_bits);
    if (!bits || width_bits <= 0 || clock_mhz <= 0)
        return NAN;
    return (double)(width_bits * clock_mhz * bits) / 8 / 1000;
}
