#include "hsa/lanes.h"

#include "base/clock.h"
#include "hsa/aql.h"
#include "hsa/code.h"
#include "hsa/copy.h"
#include "hsa/events.h"
#include "hsa/pools.h"
#include "hsa/signals.h"

#include <math.h>
#include <stdlib.h>

/* How long a blocking call waits for the work before it in its lane. */
#define DRAIN_NS (30 * NS_PER_S)

/* One piece of work in flight. Its signals are kept for the next to take its place. */
typedef struct Step {
    hsa_signal_t done;
    hsa_signal_t marker; /* of a barrier that waits for `done`, and whose stamp is the copy's true end */
    bool marked;
    bool stamp_start;
    bool stamp_end;
} Step;

typedef struct Lane {
    Step steps[LANE_WORK_MAX];
    int count;
    int executor;
    WorkKind kind;
    bool gated; /* one of its steps waits for the gate, and so do all after that */
    Channel *channel;
} Lane;

typedef struct Span {
    double start_ns;
    double end_ns;
} Span;

bool lanes_start(Rocr *rocr, Error *error)
{
    return runtime_check(&rocr->api, rocr->api.signal_create(0, 0, nullptr, &rocr->gate), "create a signal",
                         error);
}

void lanes_destroy(Rocr *rocr)
{
    for (int i = 0; i < rocr->lane_count; i++) {
        for (int j = 0; j < LANE_WORK_MAX; j++) {
            signals_destroy(rocr, rocr->lanes[i]->steps[j].done);
            signals_destroy(rocr, rocr->lanes[i]->steps[j].marker);
        }
        free(rocr->lanes[i]);
    }
    free((void *)rocr->lanes);
    signals_destroy(rocr, rocr->gate);
}

void lanes_close_gate(Backend *backend)
{
    Rocr *rocr = rocr_of(backend);
    rocr->api.signal_store_screlease(rocr->gate, 1);
    rocr->gate_closed = true;
}

void lanes_open_gate(Backend *backend)
{
    Rocr *rocr = rocr_of(backend);
    rocr->api.signal_store_screlease(rocr->gate, 0);
    rocr->gate_closed = false;
}

static Lane *lane_at(Rocr *rocr, int index)
{
    while (rocr->lane_count <= index)
        *APPEND(rocr->lanes, rocr->lane_count) = allocate(1, sizeof(Lane));
    return rocr->lanes[index];
}

static bool take_channel(Rocr *rocr, Lane *lane, const Work *work, Error *error)
{
    if (!lane->channel)
        lane->channel = channel_borrow(rocr, lane->executor, work->takes_turns, error);
    return lane->channel != nullptr;
}

static bool submit_kernel(Rocr *rocr, Lane *lane, const Work *work, Error *error)
{
    if (!code_load(rocr, work->executor, error) || !take_channel(rocr, lane, work, error))
        return false;
    if (!lane->count)
        pools_flush_host_path(rocr, work->executor);
    if (rocr->gate_closed && !lane->gated &&
        !aql_barrier(rocr, lane->channel, rocr->gate, (hsa_signal_t){}, error))
        return false;
    return aql_dispatch(rocr, lane->channel, lane->count, work, lane->steps[lane->count].done, error);
}

/*
 * ROCr keeps no order between copies, so each depends on the last. The marker is a packet in our own queue: a
 * second copy would count against the gate's limit, and wait behind other lanes on a shared engine.
 */
static bool submit_copy(Rocr *rocr, Lane *lane, const Work *work, Error *error)
{
    Step *step = &lane->steps[lane->count];
    hsa_signal_t after[2];
    uint32_t after_count = 0;
    if (lane->count)
        after[after_count++] = step[-1].done;
    if (rocr->gate_closed && !lane->gated)
        after[after_count++] = rocr->gate;

    /* Even if this copy is not stamped, so that a warm-up makes the queue before any gate closes. */
    if (copy_may_gang(rocr, work) && !take_channel(rocr, lane, work, error))
        return false;
    if (step->marked && !signals_arm(rocr, &step->marker, error))
        return false;
    return copy_start(rocr, work, after, after_count, step->done, error) &&
           (!step->marked || aql_barrier(rocr, lane->channel, step->done, step->marker, error));
}

static bool submit_blocking(const Rocr *rocr, const Lane *lane, const Work *work, Error *error)
{
    if (rocr->gate_closed)
        return error_set(error, "a call that blocks cannot wait behind the gate");
    if (lane->count && signals_await(rocr, lane->steps[lane->count - 1].done, clock_deadline_ns() + DRAIN_NS,
                                     error) != OUTCOME_DONE)
        return false;
    return copy_run_blocking(rocr, work, error);
}

bool lanes_submit(Rocr *rocr, int index, const Work *work, Error *error)
{
    Lane *lane = lane_at(rocr, index);
    if (copy_blocks(work))
        return submit_blocking(rocr, lane, work, error);
    if (lane->count == LANE_WORK_MAX)
        return error_set(error, "a lane takes at most %d pieces of work between two waits", LANE_WORK_MAX);
    if ((lane->count || lane->channel) && (lane->executor != work->executor || lane->kind != work->kind))
        return error_set(error, "a lane keeps one executor and one kind of work between two waits");
    lane->executor = work->executor;
    lane->kind = work->kind;

    Step *step = &lane->steps[lane->count];
    step->stamp_start = work->stamp_start;
    step->stamp_end = work->stamp_end;
    step->marked = work->stamp_end && copy_may_gang(rocr, work);
    if (!signals_arm(rocr, &step->done, error))
        return false;
    if (!(work->kind == WORK_KERNEL ? submit_kernel : submit_copy)(rocr, lane, work, error))
        return false;
    lane->gated |= rocr->gate_closed;
    lane->count++;
    return true;
}

static bool read_span(Rocr *rocr, const Lane *lane, hsa_signal_t signal, bool of_packet, Span *span,
                      Error *error)
{
    hsa_amd_profiling_dispatch_time_t packet = {};
    hsa_amd_profiling_async_copy_time_t copy = {};
    hsa_status_t status =
        of_packet
            ? rocr->api.amd_profiling_get_dispatch_time(rocr->agents[lane->executor].handle, signal, &packet)
            : rocr->api.amd_profiling_get_async_copy_time(signal, &copy);
    if (!runtime_check(&rocr->api, status, "read a timestamp", error))
        return false;
    span->start_ns = signals_ticks_to_ns(rocr, of_packet ? packet.start : copy.start);
    span->end_ns = signals_ticks_to_ns(rocr, of_packet ? packet.end : copy.end);
    return true;
}

/*
 * Last to first: the runtime refits a GPU's clock when it meets a tick that is too new, and all the stamps of
 * a lane must come from one fit.
 */
static bool read_stamps(Rocr *rocr, const Lane *lane, double *stamps_ns, Error *error)
{
    int count = 0;
    for (int i = 0; i < lane->count; i++)
        count += lane->steps[i].stamp_start + lane->steps[i].stamp_end;

    double next_start_ns = INFINITY;
    for (int i = lane->count - 1; count > 0; i--) {
        const Step *step = &lane->steps[i];
        Span span;
        Span marker = {0, 0};
        if (!step->stamp_start && !step->stamp_end)
            continue;
        if ((step->marked && !read_span(rocr, lane, step->marker, true, &marker, error)) ||
            !read_span(rocr, lane, step->done, lane->kind == WORK_KERNEL, &span, error))
            return false;
        /* The marker and the next copy both follow the last engine, so the earlier is nearer the truth. */
        if (step->marked)
            span.end_ns = MAX(span.end_ns, MIN(marker.end_ns, next_start_ns));
        if (step->stamp_end)
            stamps_ns[--count] = span.end_ns;
        if (step->stamp_start)
            stamps_ns[--count] = span.start_ns;
        next_start_ns = span.start_ns;
    }
    return true;
}

Outcome lanes_wait(Backend *backend, int index, int64_t deadline_ns, double *stamps_ns, Error *error)
{
    Rocr *rocr = rocr_of(backend);
    Lane *lane = lane_at(rocr, index);
    Outcome outcome = events_outcome(rocr, error);
    /* The last first, so that the thread wakes once. */
    for (int i = lane->count - 1; i >= 0 && outcome == OUTCOME_DONE; i--) {
        const Step *step = &lane->steps[i];
        outcome = signals_await(rocr, step->marked ? step->marker : step->done, deadline_ns, error);
    }
    if (outcome != OUTCOME_DONE)
        return outcome;
    if (stamps_ns && !read_stamps(rocr, lane, stamps_ns, error))
        return OUTCOME_ERROR;

    if (lane->count && lane->kind == WORK_KERNEL)
        pools_flush_host_path(rocr, lane->executor);
    if (lane->channel)
        lane->channel->borrowed = false;
    lane->channel = nullptr;
    lane->count = 0;
    lane->gated = false;
    return OUTCOME_DONE;
}
