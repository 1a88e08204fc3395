#include "measure/budget.h"

#include "measure/flow.h"
#include "measure/sizes.h"

#include <stdlib.h>

#define PACKAGE_BYTES (5 * GIB / 2)
#define PINNED_BYTES (2 * GIB)
#define SPARE_BYTES (3 * GIB) /* over the whole machine */

/* The part of free memory that a run may take: by itself, and when the user names the size. */
#define OUR_SHARE 0.5
#define NAMED_SHARE 0.9

#define SMALLEST_REDUCED MIB

/* Advice is for the next run, when a little less may be free, so one part in this many is held back. */
#define ADVICE_MARGIN 64
static constexpr uint64_t ADVICE_MAX = UINT64_C(1) << 40;

/* Three samples of a link in one chain keep it busy without a gap; more would only take memory. */
#define CHAIN_BYTES (3 * LINK_BYTES)

static bool within_share(uint64_t bytes, int64_t free_bytes, double share)
{
    return free_bytes == UNKNOWN || (double)bytes <= (double)free_bytes * share;
}

static uint64_t on_package(const Machine *machine, const Footprint *footprint, const Device *device)
{
    uint64_t bytes = 0;
    for (const Device *other = machine->devices; other < machine->devices + machine->device_count; other++)
        if (other == device || device_same_package(other, device))
            bytes += footprint_on_device(footprint, other->index);
    return bytes;
}

static bool allows(const Budget *budget, const Footprint *footprint, bool named)
{
    const Machine *machine = budget->machine;
    double share = named ? NAMED_SHARE : OUR_SHARE;
    uint64_t package_bytes = budget->package_bytes ? budget->package_bytes
                             : named               ? UINT64_MAX
                                                   : PACKAGE_BYTES;
    uint64_t in_host_memory = 0;
    uint64_t pinned = 0;
    for (const Device *device = machine->devices; device < machine->devices + machine->device_count;
         device++) {
        uint64_t bytes = footprint_on_device(footprint, device->index);
        if (bytes == 0)
            continue;
        if (!within_share(bytes, device->free_bytes == UNKNOWN ? device->memory_bytes : device->free_bytes,
                          share))
            return false;
        if (device->kind == DEVICE_GPU && on_package(machine, footprint, device) > package_bytes)
            return false;
        if (device->kind == DEVICE_CPU || device->integrated)
            in_host_memory += bytes;
        if (device->kind == DEVICE_CPU && budget->pins)
            pinned += bytes - footprint->bytes[device->index][POOL_PAGEABLE];
    }
    return within_share(in_host_memory, budget->host_free_bytes, share) && (named || pinned <= PINNED_BYTES);
}

bool budget_can_spare(const Budget *budget, const Footprint *footprint)
{
    return footprint_total(footprint) <= SPARE_BYTES && allows(budget, footprint, false);
}

static bool round_fits(const Budget *budget, const Round *round, bool named)
{
    Flows flows = flows_make(budget->machine, round);
    bool fits = allows(budget, &flows.footprint, named);
    flows_free(&flows);
    return fits;
}

static bool reduce(Round *round)
{
    bool reduced = false;
    for (Transfer *transfer = round->transfers; transfer < round->transfers + round->transfer_count;
         transfer++) {
        uint64_t before = transfer->bytes;
        if (!transfer->fixed_size)
            transfer_shrink(transfer, MAX(before / 2, SMALLEST_REDUCED));
        if (transfer->bytes < before) {
            transfer->caveats |= CAVEAT_REDUCED;
            reduced = true;
        }
    }
    return reduced;
}

/* The user names elements of a strided transfer, and here MiB of any other. */
static uint64_t unit_bytes(const Transfer *transfer, bool by_count)
{
    return by_count && transfer->shape == SHAPE_STRIDED ? transfer->width : MIB;
}

static bool fits_within(const Budget *budget, const Round *round, uint64_t units, bool by_count)
{
    Round trial = {.timing = round->timing};
    for (int i = 0; i < round->transfer_count; i++) {
        Transfer transfer = round->transfers[i];
        Error ignored;
        transfer_shrink(&transfer, units * unit_bytes(&transfer, by_count));
        if (transfer.fixed_size && transfer_has_path(budget->machine, &transfer, &ignored))
            round_add(&trial, &transfer);
    }
    bool fits = round_fits(budget, &trial, true);
    free(trial.transfers);
    return fits;
}

void budget_advise(const Budget *budget, const Plan *plan, Error *why)
{
    bool by_count = plan->rounds->transfer_count > 0 && plan->rounds->transfers->shape == SHAPE_STRIDED;
    uint64_t most = ADVICE_MAX;
    for (const Round *round = plan->rounds; round < plan->rounds + plan->round_count; round++) {
        if (fits_within(budget, round, most, by_count))
            continue;
        uint64_t beyond = most;
        for (most = 0; beyond - most > 1;) {
            uint64_t middle = most + (beyond - most) / 2;
            *(fits_within(budget, round, middle, by_count) ? &most : &beyond) = middle;
        }
    }
    most -= most / ADVICE_MARGIN;
    if (most)
        TEXT_APPEND(why->message, "; the largest %s that would is %llu%s", by_count ? "count" : "size",
                    (unsigned long long)most, by_count ? "" : "M");
}

static bool refuse(const Budget *budget, const Round *round, Error *why)
{
    const Transfer *largest = round->transfers;
    for (int i = 1; i < round->transfer_count; i++)
        if (round->transfers[i].bytes > largest->bytes)
            largest = &round->transfers[i];
    return error_set(why, "%s from %s%s does not fit in the memory that is free",
                     text_bytes(largest->bytes).text, transfer_label(budget->machine, largest).text,
                     round->transfer_count > 1         ? ", with the rest of its round,"
                     : largest->shape == SHAPE_STRIDED ? ", with the gaps of its strides,"
                                                       : "");
}

static void label(const Machine *machine, Transfer *transfer)
{
    const Device *src = &machine->devices[transfer->src];
    const Device *dst = &machine->devices[transfer->dst];
    bool within_memory =
        transfer->via <= 0 && (src == dst || (src->kind == DEVICE_CPU && dst->kind == DEVICE_CPU));
    if (within_memory && transfer->op != OP_CHASE &&
        transfer->bytes < sizes_default(machine, src->index, dst->index))
        transfer->caveats |= CAVEAT_CACHED;
    if (src->busy || dst->busy || machine->devices[transfer_executor(machine, transfer)].busy)
        transfer->caveats |= CAVEAT_BUSY;
}

static void choose_chain(const Budget *budget, Round *round)
{
    const Transfer *transfer = round->transfers;
    const Timing *timing = &round->timing;
    if (round->transfer_count > 1 || transfer->two_way || transfer->memory == MEMORY_PAGEABLE ||
        timing->clock == CLOCK_BY_HOST || timing->repeats > 1 || timing->await_each || timing->pause_us)
        return;
    Rows rows = transfer_rows(transfer);
    round->chain = MIN(CHAIN_BYTES / MAX(rows.count * rows.dst_pitch, 1), CHAIN_MAX);
    round->chain = MAX(timing->samples ? MIN(round->chain, timing->samples) : round->chain, 1);
    while (round->chain > 1 && !round_fits(budget, round, false))
        round->chain--;
}

bool budget_fit(const Budget *budget, Round *round, Error *why)
{
    bool named = false;
    for (int i = 0; i < round->transfer_count; i++)
        named |= round->transfers[i].fixed_size;
    round->chain = 1;
    while (!round_fits(budget, round, named))
        if (!reduce(round))
            return refuse(budget, round, why);
    for (int i = 0; i < round->transfer_count; i++)
        label(budget->machine, &round->transfers[i]);
    choose_chain(budget, round);
    return true;
}

int budget_stage_length(const Budget *budget, const Plan *plan, int first)
{
    Footprint held = footprint_make(budget->machine);
    uint64_t held_bytes = 0;
    int length = 0;
    for (; first + length < plan->round_count; length++) {
        Flows flows = flows_make(budget->machine, &plan->rounds[first + length]);
        footprint_cover(&held, &flows.footprint);
        flows_free(&flows);
        if (length > 0 && footprint_total(&held) > held_bytes && !budget_can_spare(budget, &held))
            break;
        held_bytes = footprint_total(&held);
    }
    footprint_free(&held);
    return length;
}
