#include "check/baseline.h"

#include "judge/compare/match.h"
#include "judge/standard.h"
#include "measure/sizes.h"

#include <stdlib.h>

/* A way of copying that a check could have chosen itself. */
static bool is_repeatable(const Report *baseline, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    return standard_applies(&baseline->machine, result) && result->pattern != TRAFFIC_CONCURRENT &&
           transfer->engine != ENGINE_CPU && transfer->memory == MEMORY_PINNED && !transfer->coarse_host &&
           !(transfer->caveats & CAVEAT_REDUCED) && result->clock == CLOCK_BY_DEVICE;
}

uint64_t baseline_bytes(const Report *baseline)
{
    uint64_t largest = 0;
    for (const Result *result = baseline->results; result < baseline->results + baseline->result_count;
         result++) {
        const Transfer *transfer = &result->transfer;
        bool on_host = transfer->engine == ENGINE_CPU && transfer->fixed_size &&
                       standard_applies(&baseline->machine, result);
        if (!on_host && !is_repeatable(baseline, result))
            continue;
        if (transfer->bytes == LINK_BYTES && !on_host)
            return 0;
        largest = MAX(largest, transfer->bytes);
    }
    return largest;
}

/* Unless a size is named, two-way copies keep the larger one that `all` may have given them. */
static bool has_fitting_size(const CheckRequest *request, const Transfer *old)
{
    if (request->bytes)
        return old->bytes == request->bytes;
    return old->bytes == LINK_BYTES || (old->two_way && old->test[0] && !old->fixed_size);
}

static bool is_tested(const Subjects *subjects, const int *match, int old)
{
    return match[old] != UNKNOWN && subjects->tested[match[old]] &&
           match_is_like(subjects->request->baseline, old, subjects->tally->report, match[old]);
}

static void add_if_missing(Plan *plan, const Subjects *subjects, const Transfer *old, int src, int dst)
{
    const Machine *machine = &subjects->tally->report->machine;
    if (old->two_way && src > dst)
        SWAP(src, dst);
    Result wanted = {.transfer = transfer_make(machine, OP_COPY, src, dst, old->engine, old->bytes)};
    Transfer *transfer = &wanted.transfer;
    transfer->by = old->by;
    transfer->two_way = old->two_way;
    transfer->fixed_size = subjects->request->bytes != 0;
    TEXT_SET(transfer->test, old->two_way ? "two-way" : "link");
    const Result *present = tally_find(subjects->tally, &wanted);
    bool can_run =
        old->engine != ENGINE_KERNEL || machine->devices[transfer_executor(machine, transfer)].has_kernels;
    Error why;
    if (can_run && (!present || present->transfer.bytes < old->bytes) &&
        !tally_has_failed(subjects->tally, transfer) && transfer_has_path(machine, transfer, &why))
        plan_add(plan, transfer, (Timing){});
}

Plan baseline_plan(const Subjects *subjects)
{
    const CheckRequest *request = subjects->request;
    const Report *baseline = request->baseline;
    Plan plan = {};
    if (!baseline || request->depth == DEPTH_QUICK)
        return plan;
    int *match = match_devices(&baseline->machine, &subjects->tally->report->machine);
    for (const Result *result = baseline->results; result < baseline->results + baseline->result_count;
         result++) {
        const Transfer *old = &result->transfer;
        if (is_repeatable(baseline, result) && has_fitting_size(request, old) &&
            is_tested(subjects, match, old->src) && is_tested(subjects, match, old->dst))
            add_if_missing(&plan, subjects, old, match[old->src], match[old->dst]);
    }
    free(match);
    return plan;
}
