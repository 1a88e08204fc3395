/* Holds each result to its path's standard and to its siblings', and keeps the graver verdict. */
#include "judge/judge.h"
#include "judge/siblings.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>

/* When this many links of a kind are all low, software or a setting is far likelier than that many faults. */
#define MANY_SIBLINGS 6

/* Under joint load a socket's memory takes its toll, and how much is not known. */
#define JOINT_PASS 0.5

/* Where it is not certain which socket is the GPU's own, a good figure from any node clears the slot. */
static bool another_node_does_better(const Report *report, const Result *low, Standard standard)
{
    const Machine *machine = &report->machine;
    bool inward = machine_is_gpu(machine, low->transfer.dst);
    int gpu = inward ? low->transfer.dst : low->transfer.src;
    if (route_of(machine, &low->transfer) != ROUTE_HOST ||
        (machine->devices[gpu].numa_node != UNKNOWN && !machine->virtualized))
        return false;
    for (const Result *other = report->results; other < report->results + report->result_count; other++)
        if ((inward ? other->transfer.dst : other->transfer.src) == gpu && !other->transfer.two_way &&
            route_is_host(route_of(machine, &other->transfer)) &&
            standard_verdict(standard, other->peak_gb_s) == VERDICT_PASS)
            return true;
    return false;
}

static void set_verdict(const Report *report, Result *result, Standard standard)
{
    ResultVerdict verdict = standard_verdict(standard, result->peak_gb_s);
    if (verdict == VERDICT_FAIL &&
        (!result->remeasured || another_node_does_better(report, result, standard)))
        verdict = VERDICT_WARN;
    result->verdict = verdict != VERDICT_PASS && result->transfer.caveats ? VERDICT_NONE : verdict;
    result->expected_gb_s = standard.gb_s;
    result->basis = standard.basis;
}

static void judge_alone(const Report *report, Result *result, const Siblings *siblings)
{
    Standard own = standard_for(&report->machine, result);
    Standard theirs = siblings_standard(&report->machine, result, siblings);
    if (own.basis == BASIS_MODEL && siblings->count >= MANY_SIBLINGS &&
        standard_verdict(own, siblings->best_gb_s) != VERDICT_PASS)
        own.fail_share = 0;
    /* Two directions that agree may both be slow, so the way back passes nothing. */
    Standard back = way_back_standard(report, result);
    if (standard_verdict(back, result->peak_gb_s) >
        MAX(standard_verdict(theirs, result->peak_gb_s), VERDICT_PASS))
        theirs = back;
    bool theirs_is_graver =
        standard_verdict(theirs, result->peak_gb_s) > standard_verdict(own, result->peak_gb_s);
    set_verdict(report, result, theirs_is_graver ? theirs : own);
}

/* NAN if it was not measured alone. */
static double alone_gb_s(const Report *report, const Transfer *joint)
{
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *alone = &result->transfer;
        if (result->pattern != TRAFFIC_CONCURRENT && transfer_same_way(alone, joint) &&
            alone->bytes == joint->bytes)
            return result->peak_gb_s;
    }
    return NAN;
}

static const PciPath *slot_of(const Machine *machine, const Transfer *transfer)
{
    int gpu = machine_is_gpu(machine, transfer->src) ? transfer->src : transfer->dst;
    return route_crosses_slot(machine, transfer, gpu) ? &machine->devices[gpu].pci : nullptr;
}

/* Copies that end far apart are all timed to the last end, so the slowest sets what the round can show. */
static void judge_round(const Report *report, Result *first, Result *end)
{
    const Machine *machine = &report->machine;
    Standard standard = {INFINITY, BASIS_ALONE, JOINT_PASS, 0};
    for (const Result *result = first; result < end; result++) {
        const PciPath *slot = slot_of(machine, &result->transfer);
        int sharing = 1;
        for (const Result *other = first; slot && other < end; other++) {
            const PciPath *its = slot_of(machine, &other->transfer);
            sharing += other != result && its && pci_shared_hops(slot, its) > 0;
        }
        double gb_s = alone_gb_s(report, &result->transfer);
        if (isnan(gb_s) || route_of(machine, &result->transfer) == ROUTE_FAR_HOST)
            return;
        standard.gb_s = fmin(standard.gb_s, gb_s / sharing);
    }
    for (Result *result = first; result < end; result++)
        if (standard_applies(machine, result))
            set_verdict(report, result, standard);
}

static void judge_joint_rounds(Report *report)
{
    Result *last = report->results + report->result_count;
    for (Result *first = report->results, *end = first; first < last; first = end) {
        while (end < last && end->round == first->round && end->pattern == first->pattern)
            end++;
        if (first->pattern == TRAFFIC_CONCURRENT)
            judge_round(report, first, end);
    }
}

static bool is_fault(const Machine *machine, const Result *result)
{
    if (result->status == STATUS_ERROR)
        return result->cause == CAUSE_MEMORY_FAULT || result->cause == CAUSE_DEVICE_LOST;
    return result_failed(result) || result_outruns(result, route_ceiling_gb_s(machine, &result->transfer));
}

void judge_results(Report *report)
{
    Siblings *siblings = siblings_find(report);
    for (int i = 0; i < report->result_count; i++) {
        Result *result = &report->results[i];
        set_verdict(report, result, no_standard);
        if (is_fault(&report->machine, result))
            result->verdict = VERDICT_FAIL;
        else if (siblings[i].count > 0)
            judge_alone(report, result, &siblings[i]);
    }
    free(siblings);
    judge_joint_rounds(report);
}

bool judge_doubts(const Report *report, const Result *result)
{
    const Machine *machine = &report->machine;
    const Transfer *transfer = &result->transfer;
    if (result->remeasured || result->pattern == TRAFFIC_CONCURRENT || !standard_applies(machine, result))
        return false;
    /* A link that has not woken up yet gets a longer load too. */
    int gpu = machine_is_gpu(machine, transfer->src) ? transfer->src : transfer->dst;
    if (route_of(machine, transfer) == ROUTE_HOST &&
        degraded_under_load(machine, &machine->devices[gpu]) != UNKNOWN)
        return true;
    return result_is_low(result) && !narrow_link_explains(machine, result);
}
