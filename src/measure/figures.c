#include "measure/figures.h"

#include <math.h>

/* Flows that ran together. */
typedef struct Group {
    Span all;    /* from the first start to the last end */
    Span shared; /* from the last start to the first end */
    double shortest_ns;
    double bytes;
    int flows;
} Group;

static Group group_of(const Flows *flows, int first, int end, const Span *spans, const Result *results)
{
    Group group = {.all = {INFINITY, -INFINITY}, .shared = {-INFINITY, INFINITY}, .shortest_ns = INFINITY};
    for (int i = first; i < end; i++) {
        if (results[flows->items[i].position].status != STATUS_OK)
            continue;
        group.all =
            (Span){fmin(group.all.start_ns, spans[i].start_ns), fmax(group.all.end_ns, spans[i].end_ns)};
        group.shared = (Span){fmax(group.shared.start_ns, spans[i].start_ns),
                              fmin(group.shared.end_ns, spans[i].end_ns)};
        group.shortest_ns = fmin(group.shortest_ns, spans[i].end_ns - spans[i].start_ns);
        group.bytes += (double)flows->items[i].transfer.bytes;
        group.flows++;
    }
    return group;
}

void figures_add_sample(const Round *round, const Flows *flows, const Span *spans, bool measured_apart,
                        const Result *results, Series *series)
{
    Group whole_round = group_of(flows, 0, flows->count, spans, results);
    for (int position = 0, first = 0; position < round->transfer_count; position++) {
        int ways = 1 + round->transfers[position].two_way;
        if (results[position].status == STATUS_OK) {
            Group own = group_of(flows, first, first + ways, spans, results);
            const Group *group = round->independent ? &own : &whole_round;
            Series *its = &series[position];
            sampler_add(&its->own, own.all.end_ns - group->all.start_ns);
            sampler_add(&its->common, group->all.end_ns - group->all.start_ns);
            for (int way = 0; way < ways; way++)
                sampler_add(&its->ways[way], spans[first + way].end_ns - group->all.start_ns);
            double shared_ns = fmax(group->shared.end_ns - group->shared.start_ns, 0);
            its->overlaps += measured_apart ? shared_ns / group->shortest_ns : NAN;
            its->bytes_in_common_span = group->bytes;
            its->ran_with = group->flows;
        }
        first += ways;
    }
}

void figures_fill_in(const Series *series, Result *result)
{
    const Transfer *transfer = &result->transfer;
    double repeats = (double)result->repeats;
    double bytes_one_way = (double)transfer->bytes * repeats;
    if (series->ran_with > 1)
        result->overlap = series->overlaps / series->own.count;
    bool own_end_counts = series->ran_with == 1 || result->overlap >= OVERLAP_ENOUGH;

    Summary summary = sampler_summary(own_end_counts ? &series->own : &series->common);
    double steps = repeats * (transfer->op == OP_CHASE ? (double)transfer->hops : 1);
    result->min_ns = summary.min_ns / steps;
    result->mean_ns = summary.mean_ns / steps;
    result->latency_ns = summary.median_ns / steps;
    result->p99_ns = summary.p99_ns / steps;
    result->samples = series->own.count;
    result->spread = summary.spread;
    result->settled = summary.settled;
    if (transfer->op == OP_CHASE)
        return;

    result->peak_gb_s = bytes_one_way * (1 + transfer->two_way) / summary.min_ns;
    result->mean_gb_s = bytes_one_way * (1 + transfer->two_way) / summary.mean_ns;
    if (result->pattern == TRAFFIC_CONCURRENT)
        result->round_gb_s =
            series->bytes_in_common_span * repeats / sampler_summary(&series->common).mean_ns;
    for (int way = 0; transfer->two_way && way < 2; way++) {
        Summary one_way = sampler_summary(own_end_counts ? &series->ways[way] : &series->common);
        result->directions[result->direction_count++] =
            (Direction){way ? transfer->dst : transfer->src, way ? transfer->src : transfer->dst,
                        bytes_one_way / one_way.min_ns, bytes_one_way / one_way.mean_ns};
    }
}

void series_clear(Series *series)
{
    sampler_free(&series->own);
    sampler_free(&series->ways[0]);
    sampler_free(&series->ways[1]);
    sampler_free(&series->common);
    *series = (Series){};
}
