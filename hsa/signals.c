#include "hsa/signals.h"

#include "base/clock.h"
#include "hsa/events.h"

#include <stdlib.h>

/* Waking from sleep takes tens of microseconds, which would show in anything shorter that the host times. */
#define SPIN_NS (2 * NS_PER_MS)

/* A fault leaves the signal as it is, so a sleeping wait looks up this often. */
#define SLEEP_NS (20 * NS_PER_MS)

/* How long before the first stamp that is read the time base begins, so that no stamp is negative. */
#define ORIGIN_LEAD_NS (3600 * NS_PER_S)

bool signals_start(Rocr *rocr, Error *error)
{
    uint64_t ticks_per_s = 0;
    rocr->api.system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &ticks_per_s);
    if (!ticks_per_s)
        return error_set(error, "the ROCm runtime does not know the rate of its clock");
    rocr->ns_per_tick = (double)NS_PER_S / (double)ticks_per_s;
    rocr->never_spin = getenv("ROCR_BW_RUN_BLOCKING") != nullptr;
    return runtime_check(&rocr->api, rocr->api.amd_profiling_async_copy_enable(true), "time copies", error);
}

bool signals_arm(const Rocr *rocr, hsa_signal_t *signal, Error *error)
{
    if (!signal->handle)
        return runtime_check(&rocr->api, rocr->api.signal_create(1, 0, nullptr, signal), "create a signal",
                             error);
    rocr->api.signal_store_screlease(*signal, 1);
    return true;
}

void signals_destroy(const Rocr *rocr, hsa_signal_t signal)
{
    if (signal.handle)
        rocr->api.signal_destroy(signal);
}

static uint64_t ns_to_ticks(const Rocr *rocr, int64_t ns)
{
    return (uint64_t)((double)MAX(ns, 0) / rocr->ns_per_tick);
}

Outcome signals_await(const Rocr *rocr, hsa_signal_t signal, int64_t deadline_ns, Error *error)
{
    int64_t now_ns = clock_deadline_ns();
    int64_t spin_end_ns = rocr->never_spin ? now_ns : now_ns + SPIN_NS;
    for (;;) {
        bool spin = now_ns < spin_end_ns;
        int64_t slice_ns = MIN(spin ? spin_end_ns - now_ns : SLEEP_NS, deadline_ns - now_ns);
        hsa_signal_value_t value =
            rocr->api.signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_LT, 1, ns_to_ticks(rocr, slice_ns),
                                            spin ? HSA_WAIT_STATE_ACTIVE : HSA_WAIT_STATE_BLOCKED);
        Outcome outcome = events_outcome(rocr, error);
        if (outcome != OUTCOME_DONE || value == 0)
            return outcome;
        if (value < 0) {
            error_set(error, "the runtime reports that the transfer failed");
            return OUTCOME_ERROR;
        }
        /* The time from before this look at the signal: a process that was stopped meanwhile looks again. */
        if (now_ns >= deadline_ns) {
            error_set(error, "the GPU did not finish in time");
            return OUTCOME_TIMEOUT;
        }
        now_ns = clock_deadline_ns();
    }
}

/* Ticks count from boot, and after 52 days a double could no longer hold half a nanosecond of them. */
double signals_ticks_to_ns(Rocr *rocr, uint64_t ticks)
{
    if (!rocr->origin_ticks)
        rocr->origin_ticks = ticks - ns_to_ticks(rocr, ORIGIN_LEAD_NS);
    return (double)(int64_t)(ticks - rocr->origin_ticks) * rocr->ns_per_tick;
}
