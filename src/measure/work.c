#include "measure/work.h"

#include "measure/verifier.h"

/* All but the addresses. */
static Work describe(const Flow *flow)
{
    const Transfer *transfer = &flow->transfer;
    Rows rows = transfer_rows(transfer);
    bool by_runtime = transfer->engine == ENGINE_COPY || transfer->engine == ENGINE_STAGED;
    Work work = {
        .args = {.width = rows.width, .rows = rows.count, .pattern = flow->pattern},
        .groups_per_unit = flow->groups_per_unit,
        .executor = flow->executor,
        .src_device = transfer->src,
        .dst_device = transfer->dst,
        .pageable = flow->src.pool == POOL_PAGEABLE || flow->dst.pool == POOL_PAGEABLE,
    };
    if (flow->src.slot_bytes)
        work.args.src_pitch = rows.src_pitch;
    if (flow->dst.slot_bytes)
        work.args.dst_pitch = rows.dst_pitch;
    switch (transfer->op) {
    case OP_COPY:
        work.kind = by_runtime ? WORK_COPY : WORK_KERNEL;
        work.kernel = rows.count == 1 ? KERNEL_COPY : KERNEL_STRIDED;
        break;
    case OP_FILL:
        work.kind = by_runtime ? WORK_FILL : WORK_KERNEL;
        work.kernel = KERNEL_PATTERN;
        work.value_bytes = (unsigned)transfer->value_bytes;
        break;
    case OP_READ:
        work.kernel = KERNEL_READ;
        break;
    case OP_CHASE:
        work.kernel = KERNEL_CHASE;
        work.args.width = transfer->hops;
        break;
    }
    return work;
}

/* What no back end can do. */
static bool is_possible(const Machine *machine, const Flow *flow, const Work *work, Error *why_not)
{
    const Transfer *transfer = &flow->transfer;
    const Device *executor = &machine->devices[flow->executor];
    const Area *ends[] = {&flow->src, &flow->dst};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (ends[i]->pool == POOL_DEVICE_FINE && !machine->devices[ends[i]->device].has_fine_memory)
            return error_set(why_not, "%s has no fine-grained memory",
                             device_label(&machine->devices[ends[i]->device]).text);
    bool stands_in = transfer->engine == ENGINE_STAGED && executor->kind == DEVICE_CPU;
    if (!stands_in && (executor->kind == DEVICE_CPU) != (transfer->engine == ENGINE_CPU))
        return error_set(why_not, "the %s engine needs a %s to do the work", engine_names[transfer->engine],
                         executor->kind == DEVICE_CPU ? "GPU" : "CPU");
    if (transfer->engine == ENGINE_STAGED &&
        (work->kind != WORK_COPY || !work->pageable || work->args.rows != 1))
        return error_set(why_not, "the staged engine makes linear copies between pageable memory and a GPU");
    if (transfer->engine == ENGINE_COPY && work->kind == WORK_KERNEL)
        return error_set(why_not, "a copy engine cannot %s without writing; use the kernel engine",
                         op_names[transfer->op]);
    if (work->kind == WORK_FILL && (transfer->value_bytes == 0 || transfer->value_bytes > 4))
        return error_set(why_not,
                         "the runtime fills with values of 1, 2 or 4 bytes only; use the kernel engine");
    if (transfer->engine == ENGINE_KERNEL && !executor->has_kernels)
        return error_set(why_not, "this build has no kernels for %s", executor->gfx);
    if (executor->kind == DEVICE_GPU && work->pageable && work->kind != WORK_COPY)
        return error_set(why_not, "a GPU reaches pageable memory only through the runtime's copy");
    return true;
}

Support work_support(const Dispatcher *dispatcher, const Flow *flow, Error *why_not)
{
    Work work = describe(flow);
    if (!is_possible(dispatcher->machine, flow, &work, why_not))
        return SUPPORT_NONE;
    if (flow->transfer.engine == ENGINE_STAGED)
        return SUPPORT_BLOCKING;
    Backend *backend = dispatcher_backend(dispatcher, flow->executor);
    return backend->ops->supports(backend, &work, why_not);
}

Work work_for_slot(const Arena *arena, const Flow *flow, int slot)
{
    Work work = describe(flow);
    if (flow->src.slot_bytes)
        work.args.src =
            arena_address(arena, &flow->src, 0, flow->executor) + PAYLOAD_OFFSET + flow->transfer.offset;
    if (flow->dst.slot_bytes)
        work.args.dst = arena_address(arena, &flow->dst, (uint64_t)slot, flow->executor) + PAYLOAD_OFFSET +
                        flow->transfer.offset;
    else
        work.args.tally = verifier_tally_address(arena, flow, slot);
    if (flow->transfer.op == OP_CHASE)
        work.args.pattern.even = flow_chase_start(flow, slot);
    return work;
}
