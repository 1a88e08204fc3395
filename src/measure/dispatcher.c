#include "measure/dispatcher.h"

/* The slowest that working hardware gets: one PCIe 1 lane, and a CPU reading GPU memory uncached. */
#define LINK_NS_PER_BYTE 5
#define MAPPED_NS_PER_BYTE 200
#define NS_PER_ROW 1000
#define NS_PER_HOP 20000

Backend *dispatcher_backend(const Dispatcher *dispatcher, int device)
{
    return machine_is_gpu(dispatcher->machine, device) ? dispatcher->gpu : dispatcher->host;
}

bool dispatcher_failed(const Dispatcher *dispatcher)
{
    return dispatcher->outcome != OUTCOME_DONE;
}

Cause dispatcher_cause(Outcome outcome)
{
    return outcome == OUTCOME_MEMORY_FAULT  ? CAUSE_MEMORY_FAULT
           : outcome == OUTCOME_DEVICE_LOST ? CAUSE_DEVICE_LOST
                                            : CAUSE_OTHER;
}

void dispatcher_allow(Dispatcher *dispatcher, uint64_t bytes)
{
    dispatcher->announce(dispatcher->context, PATIENCE_NS + (int64_t)bytes * LINK_NS_PER_BYTE);
}

static int64_t time_needed_ns(const Machine *machine, const Work *work)
{
    if (work->kind == WORK_KERNEL && work->kernel == KERNEL_CHASE)
        return (int64_t)work->args.width * NS_PER_HOP;
    bool mapped = !machine_is_gpu(machine, work->executor) &&
                  (machine_is_gpu(machine, work->src_device) || machine_is_gpu(machine, work->dst_device));
    uint64_t row_ns = work->args.width * (mapped ? MAPPED_NS_PER_BYTE : LINK_NS_PER_BYTE) + NS_PER_ROW;
    return (int64_t)(work->args.rows * row_ns);
}

void dispatcher_submit(Dispatcher *dispatcher, int lane, const Work *work)
{
    while (dispatcher->lane_count <= lane)
        *APPEND(dispatcher->lanes, dispatcher->lane_count) = (Lane){};
    if (dispatcher_failed(dispatcher))
        return;
    Lane *state = &dispatcher->lanes[lane];
    dispatcher->busy_lanes += !state->backend;
    state->backend = dispatcher_backend(dispatcher, work->executor);
    dispatcher->needed_ns += time_needed_ns(dispatcher->machine, work);
    dispatcher->announce(dispatcher->context, PATIENCE_NS + dispatcher->needed_ns);
    if (!state->backend->ops->submit(state->backend, lane, work, &dispatcher->error))
        dispatcher->outcome = OUTCOME_ERROR;
}

void dispatcher_wait(Dispatcher *dispatcher, int lane, double *stamps_ns)
{
    if (dispatcher_failed(dispatcher) || lane >= dispatcher->lane_count || !dispatcher->lanes[lane].backend)
        return;
    Backend *backend = dispatcher->lanes[lane].backend;
    int64_t allowed_ns = PATIENCE_NS + dispatcher->needed_ns;
    dispatcher->announce(dispatcher->context, allowed_ns);
    dispatcher->outcome =
        backend->ops->wait(backend, lane, clock_deadline_ns() + allowed_ns, stamps_ns, &dispatcher->error);
    if (dispatcher->outcome == OUTCOME_TIMEOUT)
        error_set(&dispatcher->error, "did not finish in %.0f s", (double)allowed_ns / NS_PER_S);
    dispatcher->lanes[lane] = (Lane){};
    if (--dispatcher->busy_lanes == 0)
        dispatcher->needed_ns = 0;
}

bool dispatcher_wait_all(Dispatcher *dispatcher)
{
    for (int lane = 0; lane < dispatcher->lane_count; lane++)
        dispatcher_wait(dispatcher, lane, nullptr);
    return !dispatcher_failed(dispatcher);
}
