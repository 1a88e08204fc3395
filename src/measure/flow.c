#include "measure/flow.h"

#include "measure/pattern.h"

#include <stdlib.h>

/* More than any machine has, and small enough that sums of spans cannot overflow. */
static constexpr uint64_t SPAN_MAX = UINT64_C(1) << 46;

Rows transfer_rows(const Transfer *transfer)
{
    if (transfer->op == OP_CHASE) {
        uint64_t cells = 1;
        while (cells <= transfer->bytes / transfer->src_pitch / 2)
            cells *= 2;
        return (Rows){sizeof(uint64_t), cells, transfer->src_pitch, 0};
    }
    bool has_gaps = transfer->src_pitch > transfer->width || transfer->dst_pitch > transfer->width;
    if (transfer->shape == SHAPE_LINEAR || !has_gaps)
        return (Rows){transfer->bytes, 1, transfer->bytes, transfer->bytes};
    return (Rows){transfer->width, transfer->bytes / transfer->width, transfer->src_pitch,
                  transfer->dst_pitch};
}

uint64_t flow_chase_start(const Flow *flow, int slot)
{
    const Transfer *transfer = &flow->transfer;
    return chain_walk(transfer_rows(transfer).count, flow->chase_cell, (uint64_t)slot * transfer->hops).end;
}

void transfer_shrink(Transfer *transfer, uint64_t bytes)
{
    uint64_t unit = transfer->op == OP_CHASE          ? transfer->src_pitch
                    : transfer->shape == SHAPE_LINEAR ? MAX(transfer->value_bytes, 1)
                                                      : transfer->width * MAX(transfer->depth, 1);
    transfer->bytes = MIN(transfer->bytes, MAX(bytes / unit, 1) * unit);
}

bool area_needs_readback(const Machine *machine, const Area *area)
{
    return area->slot_bytes && machine_is_gpu(machine, area->device) &&
           !machine->devices[area->device].has_kernels;
}

const Area *flow_area(const Flow *flow, size_t number)
{
    const Area *areas[FLOW_AREAS] = {&flow->src,    &flow->dst,      &flow->tallies,
                                     &flow->mirror, &flow->readback, &flow->ring};
    return areas[number];
}

static Pool pool_for(const Machine *machine, const Transfer *transfer, int device)
{
    if (machine_is_gpu(machine, device))
        return transfer->memory == MEMORY_FINE ? POOL_DEVICE_FINE : POOL_DEVICE;
    if (transfer->memory == MEMORY_PAGEABLE)
        return POOL_PAGEABLE;
    return transfer->coarse_host ? POOL_HOST_COARSE : POOL_HOST;
}

static uint64_t slot_bytes(const Transfer *transfer, uint64_t rows, uint64_t pitch)
{
    return PAYLOAD_OFFSET + transfer->offset + (pitch > SPAN_MAX / MAX(rows, 1) ? SPAN_MAX : rows * pitch) +
           GUARD_BYTES;
}

static void lay_out(const Machine *machine, Flow *flow, uint64_t chain, Footprint *footprint)
{
    const Transfer *transfer = &flow->transfer;
    Rows rows = transfer_rows(transfer);
    if (transfer->op != OP_FILL)
        flow->src = footprint_take(footprint, transfer->src, pool_for(machine, transfer, transfer->src),
                                   slot_bytes(transfer, rows.count, rows.src_pitch), 1);
    if (transfer->op == OP_COPY || transfer->op == OP_FILL)
        flow->dst = footprint_take(footprint, transfer->dst, pool_for(machine, transfer, transfer->dst),
                                   slot_bytes(transfer, rows.count, rows.dst_pitch), chain);

    int home = machine_home(machine, transfer->dst);
    uint64_t tally_bytes = chain * TALLIES_PER_SLOT * sizeof(Tally);
    bool reads_back_dst = area_needs_readback(machine, &flow->dst);
    flow->checker = reads_back_dst ? home : transfer->dst;
    flow->mirror = footprint_take(footprint, home, POOL_HOST, tally_bytes, 1);
    if (machine_is_gpu(machine, flow->checker))
        flow->tallies = footprint_take(footprint, flow->checker, POOL_DEVICE, tally_bytes, 1);
    if (reads_back_dst || area_needs_readback(machine, &flow->src))
        flow->readback =
            footprint_take(footprint, home, POOL_HOST, MAX(flow->src.slot_bytes, flow->dst.slot_bytes), 1);
    if (transfer->engine == ENGINE_STAGED) {
        int host_end = machine_is_gpu(machine, transfer->src) ? home : transfer->src;
        flow->ring =
            footprint_take(footprint, host_end, POOL_HOST,
                           MIN(transfer->bytes, STAGED_CHUNK_BYTES) + transfer->offset, STAGED_CHUNKS);
    }
}

Flows flows_make(const Machine *machine, const Round *round)
{
    Flows flows = {.items = allocate(2 * (size_t)round->transfer_count, sizeof(Flow)),
                   .footprint = footprint_make(machine)};
    for (int position = 0; position < round->transfer_count; position++) {
        const Transfer *transfer = &round->transfers[position];
        for (int way = 0; way <= transfer->two_way; way++) {
            Flow *flow = &flows.items[flows.count];
            flow->transfer = way ? transfer_reversed(transfer) : *transfer;
            flow->position = position;
            flow->lane = flows.count++;
            flow->executor = transfer_executor(machine, &flow->transfer);
            lay_out(machine, flow, MAX(round->chain, 1), &flows.footprint);
        }
    }
    return flows;
}

void flows_free(Flows *flows)
{
    free(flows->items);
    footprint_free(&flows->footprint);
}
