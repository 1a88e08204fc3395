#include "measure/scheduler.h"

#include "measure/burst.h"
#include "measure/pattern.h"
#include "measure/verifier.h"
#include "measure/work.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* The first peer copy on a broken PCIe machine can reset a GPU, so it is a small one. */
#define TRIAL_BYTES (4 * KIB)

/* The least that takes the same route as a large copy: below it, ROCr uses another engine within one GPU. */
#define WARM_UP_BYTES MIB
#define WARM_UP_HOPS 64

/* Bursts whose stamps cannot be right, after which the round goes over to the host clock. */
#define BAD_STAMPS_MAX 4

/* One round under way. */
typedef struct Run {
    Scheduler *scheduler;
    Arena *arena;
    const Machine *machine;
    const Round *round;
    Flows flows;
    Result *results;
    Span *spans;
    Flow **running; /* burst.flows */
    Burst burst;
    bool blocking;
} Run;

void scheduler_init(Scheduler *scheduler, Dispatcher *dispatcher)
{
    size_t count = (size_t)dispatcher->machine->device_count;
    arena_init(&scheduler->arena, dispatcher);
    scheduler->seed = (uint64_t)clock_deadline_ns() ^ (uint64_t)getpid() << 40;
    scheduler->tried_peers = allocate(count * count, sizeof(bool));
}

static Result *result_of(const Run *run, const Flow *flow)
{
    return &run->results[flow->position];
}

static bool is_sound(const Run *run, const Flow *flow)
{
    return result_of(run, flow)->status == STATUS_OK;
}

/* Makes the next bursts consist of the flows that pass the test. False if there are none. */
static bool choose_flows(Run *run, bool (*test)(const Run *, const Flow *))
{
    run->burst.flow_count = 0;
    for (int i = 0; i < run->flows.count; i++)
        if (test(run, &run->flows.items[i]))
            run->running[run->burst.flow_count++] = &run->flows.items[i];
    return run->burst.flow_count > 0 && !dispatcher_failed(run->arena->dispatcher);
}

static void check_support(Run *run, const Flow *flow)
{
    Error why_not;
    Support support = work_support(run->arena->dispatcher, flow, &why_not);
    if (support == SUPPORT_BLOCKING && run->flows.count > 1) {
        support = SUPPORT_NONE;
        error_set(&why_not, "such work blocks its caller, so it cannot run beside other work");
    }
    if (support == SUPPORT_BLOCKING && run->burst.repeats > 1 && !run->burst.await_each) {
        support = SUPPORT_NONE;
        error_set(&why_not, "the runtime's call blocks its caller, so it cannot be queued");
    }
    if (support == SUPPORT_NONE)
        result_fail(result_of(run, flow), STATUS_SKIPPED, CAUSE_UNSUPPORTED, "%s", why_not.message);
    run->blocking |= support == SUPPORT_BLOCKING;
}

static void check_memory(Run *run, const Flow *flow)
{
    Result *result = result_of(run, flow);
    for (size_t i = 0; i < FLOW_AREAS && is_sound(run, flow); i++) {
        const Area *area = flow_area(flow, i);
        const Held *held = arena_held(run->arena, area);
        if (area->slot_bytes && held->buffer.bytes == 0)
            result_fail(result, STATUS_ERROR, held->exhausted ? CAUSE_OUT_OF_MEMORY : CAUSE_OTHER,
                        "no buffer on %s: %s", device_label(&run->machine->devices[area->device]).text,
                        held->error.message);
        else if (area->slot_bytes && held->misplaced && (area == &flow->src || area == &flow->dst))
            result->transfer.caveats |= CAVEAT_MISPLACED;
    }
    int cpu = machine_is_gpu(run->machine, flow->transfer.src) ? flow->transfer.dst : flow->transfer.src;
    if (flow->transfer.engine == ENGINE_CPU)
        cpu = flow->executor;
    bool uses_threads = flow->transfer.engine == ENGINE_CPU || flow->transfer.engine == ENGINE_STAGED;
    if (uses_threads && host_is_throttled(run->arena->dispatcher->host, cpu))
        result->transfer.caveats |= CAVEAT_THROTTLED;
}

static void record(Run *run, const Flow *flow, const Verdict *verdict)
{
    Result *result = result_of(run, flow);
    if (verdict->status == STATUS_OK || !is_sound(run, flow) || dispatcher_failed(run->arena->dispatcher))
        return;
    result_fail(result, verdict->status, CAUSE_OTHER, "%s", verdict->why.message);
    if (result->transfer.two_way)
        TEXT_APPEND(result->note, ", on the way %s",
                    flow->transfer.src == result->transfer.src ? "there" : "back");
    if (flow->transfer.bytes < result->transfer.bytes)
        TEXT_APPEND(result->note, ", in a first trial of %s", text_bytes(flow->transfer.bytes).text);
    result->bad_bytes = verdict->bad_bytes;
    result->first_bad_offset = verdict->first_bad_offset;
}

/* Gives each running flow a fresh source, of at most `bytes`. */
static void write_sources(Run *run, uint64_t bytes, uint64_t hops)
{
    for (int i = 0; i < run->burst.flow_count; i++) {
        Flow *flow = run->running[i];
        const Transfer *whole = &run->round->transfers[flow->position];
        flow->transfer.bytes = whole->bytes;
        flow->transfer.hops = MIN(whole->hops, hops);
        transfer_shrink(&flow->transfer, bytes);
        if (flow->readback.slot_bytes) {
            flow->pattern = pattern_for(&(Transfer){}, run->scheduler->seed++);
            Verdict proof = verifier_prove_readback(run->arena, flow);
            record(run, flow, &proof);
        }
        flow->pattern = pattern_for(whole, run->scheduler->seed++);
        verifier_write_source(run->arena, flow);
    }
    dispatcher_wait_all(run->arena->dispatcher);
}

/* Poisons, runs and checks one burst. False if its times cannot be used. */
static bool verified_burst(Run *run, const Burst *burst, uint64_t pause_us)
{
    Dispatcher *dispatcher = run->arena->dispatcher;
    for (int i = 0; i < burst->flow_count; i++)
        verifier_poison(run->arena, burst->flows[i], burst->slots);
    if (!dispatcher_wait_all(dispatcher))
        return false;
    if (pause_us) {
        dispatcher->announce(dispatcher->context, PATIENCE_NS + (int64_t)pause_us * NS_PER_US);
        clock_sleep_ns((int64_t)pause_us * NS_PER_US);
    }
    bool timed = burst_run(run->arena, burst, run->spans, run->flows.count);
    for (int i = 0; i < burst->flow_count; i++)
        verifier_check(run->arena, burst->flows[i], burst->slots);
    if (!dispatcher_wait_all(dispatcher))
        return false;
    for (int i = 0; i < burst->flow_count; i++) {
        Flow *flow = burst->flows[i];
        for (int slot = 0; slot < burst->slots; slot++) {
            Verdict verdict = verifier_verdict(run->arena, flow, slot, burst->repeats);
            record(run, flow, &verdict);
        }
        flow->chase_cell = flow_chase_start(flow, burst->slots);
    }
    return timed;
}

/* One small burst, verified like any other, and not timed. */
static void rehearse(Run *run, uint64_t bytes)
{
    write_sources(run, bytes, WARM_UP_HOPS);
    Burst burst = {.flows = run->running, .flow_count = run->burst.flow_count, .slots = 1, .repeats = 1};
    verified_burst(run, &burst, 0);
}

static bool *tried_flag(const Run *run, const Flow *flow)
{
    int other = flow->transfer.src == flow->executor ? flow->transfer.dst : flow->transfer.src;
    return &run->scheduler->tried_peers[flow->executor * run->machine->device_count + other];
}

static bool needs_trial(const Run *run, const Flow *flow)
{
    return is_sound(run, flow) && !*tried_flag(run, flow) &&
           machine_pcie_peers(run->machine, flow->transfer.src, flow->transfer.dst);
}

static uint64_t samples_wanted(const Run *run, const Series *series)
{
    uint64_t wanted = 0;
    for (int i = 0; i < run->round->transfer_count; i++) {
        bool may_wander = route_is_host(route_of(run->machine, &run->round->transfers[i]));
        if (run->results[i].status == STATUS_OK)
            wanted = MAX(wanted, sampler_wanted(&series[i].own, &run->round->timing, may_wander));
    }
    return wanted;
}

/* Samples on the clock that the burst names. False if that clock keeps giving times that cannot be right. */
static bool take_samples(Run *run, Series *series)
{
    Burst *burst = &run->burst;
    int bad_in_a_row = 0;
    for (uint64_t wanted; (wanted = samples_wanted(run, series)) > 0 && bad_in_a_row < BAD_STAMPS_MAX;) {
        /* Flows that fail stay in a joint round, whose other figures are only true under the whole load. */
        if (run->round->independent)
            choose_flows(run, is_sound);
        burst->slots = burst->stamped ? (int)MIN(wanted, MAX(run->round->chain, 1)) : 1;
        bool timed = verified_burst(run, burst, run->round->timing.pause_us);
        if (dispatcher_failed(run->arena->dispatcher))
            return true;
        bad_in_a_row = timed ? 0 : bad_in_a_row + 1;
        for (int slot = 0; timed && slot < burst->slots; slot++)
            figures_add_sample(run->round, &run->flows, &run->spans[(size_t)slot * (size_t)run->flows.count],
                               burst->stamped, run->results, series);
    }
    return bad_in_a_row < BAD_STAMPS_MAX;
}

static double time_one_sample(void *context, unsigned groups_per_unit)
{
    Run *run = context;
    Flow *flow = run->running[0];
    Burst burst = run->burst;
    burst.slots = 1;
    flow->groups_per_unit = groups_per_unit;
    if (!is_sound(run, flow) || !verified_burst(run, &burst, 0))
        return NAN;
    return run->spans[flow->lane].end_ns - run->spans[flow->lane].start_ns;
}

/* The search needs the GPU to itself, and its answer holds only where no other kernel competes. */
static void choose_grids(Run *run)
{
    bool may_search = run->flows.count == 1 && run->burst.stamped;
    for (int i = 0; i < run->burst.flow_count && (may_search || run->round->independent); i++) {
        Flow *flow = run->running[i];
        if (dispatcher_backend(run->arena->dispatcher, flow->executor)->ops->wants_tuning)
            flow->groups_per_unit = tuner_choose(&run->scheduler->tuner, run->machine, &flow->transfer,
                                                 may_search ? time_one_sample : nullptr, run);
    }
}

static void measure(Run *run)
{
    const Round *round = run->round;
    Burst *burst = &run->burst;
    write_sources(run, UINT64_MAX, UINT64_MAX);

    /* A CPU's stamps are the host clock already, read where the work is done. */
    bool on_cpu = !machine_is_gpu(run->machine, burst->flows[0]->executor);
    burst->slots = (int)MAX(round->chain, 1);
    burst->stamped = !run->blocking && (on_cpu || round->timing.clock == CLOCK_BY_DEVICE) &&
                     burst_can_stamp(run->machine, burst);
    choose_grids(run);
    Series *series = allocate((size_t)round->transfer_count, sizeof(Series));
    bool timed = take_samples(run, series);
    if (!timed && burst->stamped) {
        for (int i = 0; i < round->transfer_count; i++)
            series_clear(&series[i]);
        burst->stamped = false;
        timed = take_samples(run, series);
    }
    for (int i = 0; i < round->transfer_count; i++) {
        Result *result = &run->results[i];
        result->clock = burst->stamped && !on_cpu ? CLOCK_BY_DEVICE : CLOCK_BY_HOST;
        if (result->status == STATUS_OK && !timed)
            result_fail(result, STATUS_ERROR, CAUSE_OTHER, "no clock gave a time that could be right");
        else if (result->status == STATUS_OK && !dispatcher_failed(run->arena->dispatcher))
            figures_fill_in(&series[i], result);
        series_clear(&series[i]);
    }
    free(series);
}

static void blame_failure(const Run *run)
{
    const Dispatcher *dispatcher = run->arena->dispatcher;
    for (int i = 0; i < run->round->transfer_count; i++)
        if (run->results[i].status == STATUS_OK)
            result_fail(&run->results[i],
                        dispatcher->outcome == OUTCOME_TIMEOUT ? STATUS_TIMEOUT : STATUS_ERROR,
                        dispatcher_cause(dispatcher->outcome), "%s", dispatcher->error.message);
}

void scheduler_run(Scheduler *scheduler, const Round *round, Result *results)
{
    Dispatcher *dispatcher = scheduler->arena.dispatcher;
    Run run = {scheduler,
               &scheduler->arena,
               dispatcher->machine,
               round,
               flows_make(dispatcher->machine, round),
               .results = results};
    run.spans = allocate((size_t)run.flows.count * CHAIN_MAX, sizeof(Span));
    run.running = (Flow **)allocate((size_t)run.flows.count, sizeof(Flow *));
    run.burst = (Burst){.flows = run.running,
                        .repeats = MAX(round->timing.repeats, 1),
                        .await_each = round->timing.await_each};
    for (int i = 0; i < round->transfer_count; i++)
        results[i] = result_make(round, i);

    for (int i = 0; i < run.flows.count; i++)
        check_support(&run, &run.flows.items[i]);
    if (choose_flows(&run, is_sound))
        arena_provide(run.arena, &run.flows.footprint);
    for (int i = 0; i < run.burst.flow_count; i++)
        check_memory(&run, run.running[i]);

    if (choose_flows(&run, needs_trial))
        rehearse(&run, TRIAL_BYTES);
    for (int i = 0; i < run.burst.flow_count; i++)
        *tried_flag(&run, run.running[i]) = is_sound(&run, run.running[i]);
    if (choose_flows(&run, is_sound))
        rehearse(&run, WARM_UP_BYTES);
    if (choose_flows(&run, is_sound))
        measure(&run);

    if (dispatcher_failed(dispatcher))
        blame_failure(&run);
    free(run.spans);
    free((void *)run.running);
    flows_free(&run.flows);
}
