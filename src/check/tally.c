#include "check/tally.h"

#include <stdlib.h>

/* As a kernel or not, by either end, one way or two, alone or under joint load. */
#define WAYS_PER_PAIR 16

void tally_init(Tally *tally, Report *report)
{
    size_t pairs = (size_t)report->machine.link_count;
    *tally = (Tally){.report = report,
                     .places = allocate(pairs * WAYS_PER_PAIR, sizeof(int)),
                     .failed = allocate(pairs, sizeof(bool)),
                     .end = report->result_count};
}

static int pair_of(const Tally *tally, int src, int dst)
{
    return src * tally->report->machine.device_count + dst;
}

static int *place_of(const Tally *tally, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    int way = (transfer->engine == ENGINE_KERNEL) * 8 + (transfer->by == BY_DST) * 4 + transfer->two_way * 2 +
              (result->pattern == TRAFFIC_CONCURRENT);
    return &tally->places[pair_of(tally, transfer->src, transfer->dst) * WAYS_PER_PAIR + way];
}

void tally_take(Tally *tally, Merge *merge)
{
    Report *report = tally->report;
    for (int i = tally->end; i < report->result_count; i++) {
        const Result *fresh = &report->results[i];
        const Transfer *transfer = &fresh->transfer;
        tally->failed[pair_of(tally, transfer->src, transfer->dst)] |= result_failed(fresh);
        int *place = place_of(tally, fresh);
        /* A baseline may ask for one copy under two names, which is then measured once. */
        bool is_twin = *place && report->results[*place - 1].round == fresh->round;
        if (!is_twin)
            tally->verified_bytes += (double)transfer->bytes * (1 + transfer->two_way) * fresh->samples;
        if (*place) {
            merge(&report->results[*place - 1], fresh);
        } else {
            report->results[tally->end] = *fresh;
            *place = ++tally->end;
        }
    }
    report->result_count = tally->end;
}

const Result *tally_find(const Tally *tally, const Result *result)
{
    int place = *place_of(tally, result);
    return place ? &tally->report->results[place - 1] : nullptr;
}

bool tally_has_failed(const Tally *tally, const Transfer *transfer)
{
    return tally->failed[pair_of(tally, transfer->src, transfer->dst)] ||
           (transfer->two_way && tally->failed[pair_of(tally, transfer->dst, transfer->src)]);
}

void tally_free(Tally *tally)
{
    free(tally->places);
    free(tally->failed);
}
