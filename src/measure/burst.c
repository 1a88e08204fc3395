#include "measure/burst.h"

#include "measure/staged.h"
#include "measure/work.h"

#include <math.h>
#include <stdlib.h>

/* A device's span lies inside the host's, but the two clocks are matched only roughly. */
#define CLOCK_MISMATCH 1.05
#define CLOCK_SLACK_NS 20e3

bool burst_can_stamp(const Machine *machine, const Burst *burst)
{
    if (burst->await_each || burst->repeats > LANE_WORK_MAX)
        return false;
    uint64_t *waiting = allocate((size_t)machine->device_count, sizeof(uint64_t));
    bool can = true;
    for (int i = 0; i < burst->flow_count; i++) {
        int executor = burst->flows[i]->executor;
        bool on_gpu = machine_is_gpu(machine, executor);
        waiting[executor] += (uint64_t)burst->slots * burst->repeats;
        can &= on_gpu == machine_is_gpu(machine, burst->flows[0]->executor);
        can &= !on_gpu || waiting[executor] <= GATED_WORK_MAX;
    }
    free(waiting);
    return can;
}

/* Whether a flow is the way back of one GPU's two-way kernel copy, and shares the way there's launch. */
static bool rides_along(const Arena *arena, const Burst *burst, int index)
{
    if (index == 0 || index == burst->flow_count)
        return false;
    const Flow *there = burst->flows[index - 1];
    const Flow *back = burst->flows[index];
    return there->position == back->position && there->executor == back->executor &&
           back->transfer.op == OP_COPY && back->transfer.engine == ENGINE_KERNEL &&
           back->transfer.shape == SHAPE_LINEAR &&
           dispatcher_backend(arena->dispatcher, back->executor)->ops->exchanges;
}

static Work work_with_rider(const Arena *arena, const Burst *burst, int index, int slot)
{
    Work work = work_for_slot(arena, burst->flows[index], slot);
    if (rides_along(arena, burst, index + 1)) {
        KernelArgs back = work_for_slot(arena, burst->flows[index + 1], slot).args;
        work.back_dst = back.dst;
        work.back_src = back.src;
    }
    return work;
}

static Span run_on_host_clock(Arena *arena, const Burst *burst)
{
    Work *works = allocate((size_t)burst->flow_count, sizeof(Work));
    for (int i = 0; i < burst->flow_count; i++)
        works[i] = work_with_rider(arena, burst, i, 0);
    int64_t start_ns = clock_measure_ns();
    for (uint64_t done = 1; done <= burst->repeats; done++) {
        for (int i = 0; i < burst->flow_count; i++) {
            works[i].repeats_last = done > 1 && !burst->await_each;
            if (burst->flows[i]->transfer.engine == ENGINE_STAGED)
                staged_copy(arena, burst->flows[i], &works[i]);
            else if (!rides_along(arena, burst, i))
                dispatcher_submit(arena->dispatcher, burst->flows[i]->lane, &works[i]);
        }
        if (burst->await_each || done % LANE_WORK_MAX == 0 || done == burst->repeats)
            dispatcher_wait_all(arena->dispatcher);
    }
    Span span = {0, (double)(clock_measure_ns() - start_ns)};
    free(works);
    return span;
}

static void submit_chain(Arena *arena, const Burst *burst, int index)
{
    for (int slot = 0; slot < burst->slots; slot++) {
        Work work = work_with_rider(arena, burst, index, slot);
        for (uint64_t repeat = 0; repeat < burst->repeats; repeat++) {
            work.repeats_last = repeat > 0;
            work.stamp_start = repeat == 0;
            work.stamp_end = repeat + 1 == burst->repeats;
            dispatcher_submit(arena->dispatcher, burst->flows[index]->lane, &work);
        }
    }
}

static bool run_stamped(Arena *arena, const Burst *burst, Span *spans, int lane_count)
{
    Dispatcher *dispatcher = arena->dispatcher;
    Backend *backend = dispatcher_backend(dispatcher, burst->flows[0]->executor);
    int64_t start_ns = clock_measure_ns();
    backend->ops->close_gate(backend);
    for (int i = 0; i < burst->flow_count; i++)
        if (!rides_along(arena, burst, i))
            submit_chain(arena, burst, i);
    backend->ops->open_gate(backend);

    double shortest_ns = 1;
    Span all = {INFINITY, -INFINITY};
    double stamps_ns[CHAIN_MAX][2] = {};
    for (int i = 0; i < burst->flow_count; i++) {
        /* A rider's lane is idle, so it keeps the stamps of the flow before it. */
        int lane = burst->flows[i]->lane;
        dispatcher_wait(dispatcher, lane, &stamps_ns[0][0]);
        for (int slot = 0; slot < burst->slots; slot++) {
            spans[slot * lane_count + lane] = (Span){stamps_ns[slot][0], stamps_ns[slot][1]};
            shortest_ns = MIN(shortest_ns, stamps_ns[slot][1] - stamps_ns[slot][0]);
        }
        /* Over all lanes, so that GPUs whose clocks disagree show too. */
        all = (Span){fmin(all.start_ns, stamps_ns[0][0]), fmax(all.end_ns, stamps_ns[burst->slots - 1][1])};
    }
    double host_ns = (double)(clock_measure_ns() - start_ns);
    return shortest_ns > 0 && (backend == dispatcher->host ||
                               all.end_ns - all.start_ns <= host_ns * CLOCK_MISMATCH + CLOCK_SLACK_NS);
}

bool burst_run(Arena *arena, const Burst *burst, Span *spans, int lane_count)
{
    if (burst->stamped)
        return run_stamped(arena, burst, spans, lane_count);
    Span span = run_on_host_clock(arena, burst);
    for (int i = 0; i < burst->flow_count; i++)
        spans[burst->flows[i]->lane] = span;
    return span.end_ns > 0;
}
