#include "judge/compare/digest.h"

#include "judge/standard.h"
#include "model/route.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Copies within one GPU differ by 16% on healthy machines; small copies and host memory by more. */
#define LOOSE_NOISE 0.25

typedef struct Maker {
    const Report *report;
    const uint64_t *places;
    bool across_machines;
    Digest digest;
} Maker;

uint64_t key_add(uint64_t key, uint64_t number)
{
    key = (key ^ number) * UINT64_C(0x9E3779B97F4A7C15) + 1;
    return key ^ key >> 29;
}

uint64_t key_add_text(uint64_t key, const char *text)
{
    for (; *text; text++)
        key = key_add(key, (uint64_t)tolower((unsigned char)*text));
    return key_add(key, 0);
}

/* Both ways at once, it does not matter which end was named first. */
static uint64_t path_key(const Maker *maker, const Transfer *transfer)
{
    uint64_t src = maker->places[transfer->src];
    uint64_t dst = maker->places[transfer->dst];
    if (transfer->two_way && src > dst)
        SWAP(src, dst);
    uint64_t key = key_add(key_add(1, src), dst);
    int weight = route_link(&maker->report->machine, transfer)->weight;
    return maker->across_machines ? key_add(key, (uint64_t)weight) : key;
}

/* `company` is how many transfers ran with it by design. */
static uint64_t work_key(const Maker *maker, const Result *result, int company)
{
    const Transfer *transfer = &result->transfer;
    const Machine *machine = &maker->report->machine;
    const uint64_t traits[] = {
        transfer->op,
        transfer->two_way,
        transfer->engine,
        transfer->two_way ? (uint64_t)transfer->by : maker->places[transfer_executor(machine, transfer)],
        transfer->memory,
        transfer->coarse_host,
        transfer->shape,
        transfer->bytes,
        transfer->offset,
        transfer->width,
        transfer->src_pitch,
        transfer->dst_pitch,
        transfer->depth,
        transfer->op == OP_FILL ? transfer->value_bytes : 0,
        result->clock,
        result->await_each,
        result->repeats > 1,
        (uint64_t)company,
    };
    uint64_t key = path_key(maker, transfer);
    for (size_t i = 0; i < COUNT_OF(traits); i++)
        key = key_add(key, traits[i]);
    return company > 0 ? key_add_text(key, transfer->test) : key;
}

static Reading *add_reading(Maker *maker, const Result *result, Measure measure)
{
    const Transfer *transfer = &result->transfer;
    Reading *reading = &maker->digest.readings[maker->digest.reading_count++];
    *reading = (Reading){.bytes = transfer->bytes,
                         .result = (int)(result - maker->report->results),
                         .src = (int16_t)transfer->src,
                         .dst = (int16_t)transfer->dst,
                         .measure = (uint8_t)measure,
                         .op = (uint8_t)transfer->op,
                         .engine = (uint8_t)transfer->engine,
                         .status = (uint8_t)result->status,
                         .two_way = transfer->two_way};
    return reading;
}

static bool is_steady(const Machine *machine, const Result *result)
{
    return standard_applies(machine, result) && result->transfer.engine != ENGINE_CPU;
}

double digest_noise(const Machine *machine, const Result *result)
{
    /* Scattered samples may all have missed the peak, by about their standard error. */
    double scatter = 2 * result->spread / sqrt(MAX(result->samples, 1));
    return is_steady(machine, result) ? fmin(fmax(scatter, LINK_NOISE), LOOSE_NOISE) : LOOSE_NOISE;
}

static void add_figure(Maker *maker, const Result *result, int company)
{
    const Machine *machine = &maker->report->machine;
    bool is_rate = result->peak_gb_s > 0;
    double value = is_rate ? result->peak_gb_s : 1 / result->latency_ns;
    if (result->status != STATUS_OK || !(value > FLT_MIN && value < FLT_MAX))
        return;
    Reading *reading = add_reading(maker, result, is_rate ? MEASURE_RATE : MEASURE_SPEED);
    reading->key = work_key(maker, result, company);
    reading->value = (float)value;
    reading->over_pcie = route_link(machine, &result->transfer)->type == LINK_PCIE;
    reading->has_caveat = result->transfer.caveats != 0;
    reading->steady = company == 0 && is_steady(machine, result);
    reading->noise = (float)(company == 0 ? digest_noise(machine, result) : LOOSE_NOISE);
}

/* Which result speaks for a pair: a fault, before a success, before the lack of a path. */
static int say_of(const Result *result)
{
    bool is_fault =
        result->status == STATUS_ERROR ? result->cause == CAUSE_MEMORY_FAULT : result_failed(result);
    return is_fault ? 3 : result->status == STATUS_OK ? 2 : result->status == STATUS_NO_PATH;
}

static bool is_placed(const Maker *maker, const Transfer *transfer)
{
    return maker->places[transfer->src] && maker->places[transfer->dst] &&
           (transfer->via <= 0 || maker->places[transfer->via]);
}

static void add_pairs(Maker *maker)
{
    const Report *report = maker->report;
    int *reading_of = allocate((size_t)report->machine.link_count, sizeof(int)); /* plus one */
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        int *known = &reading_of[transfer->src * report->machine.device_count + transfer->dst];
        if (!is_placed(maker, transfer) || transfer->two_way || transfer->engine == ENGINE_CPU ||
            say_of(result) <=
                (*known ? say_of(&report->results[maker->digest.readings[*known - 1].result]) : 0))
            continue;
        Reading *reading = add_reading(maker, result, MEASURE_WORKS);
        reading->key = key_add(key_add(2, maker->places[transfer->src]), maker->places[transfer->dst]);
        reading->value = result->status == STATUS_OK ? 1.0F : 0.0F;
        reading->noise = LINK_NOISE;
        reading->steady = true;
        if (*known)
            maker->digest.readings[*known - 1] = maker->digest.readings[--maker->digest.reading_count];
        else
            *known = maker->digest.reading_count;
    }
    free(reading_of);
}

static int by_number(const void *left, const void *right)
{
    return (*(const int *)left > *(const int *)right) - (*(const int *)left < *(const int *)right);
}

static int count_below(const int *sorted, int count, int64_t bound)
{
    int low = 0;
    while (low < count) {
        int middle = low + (count - low) / 2;
        if (sorted[middle] < bound)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

static void add_figures(Maker *maker)
{
    const Report *report = maker->report;
    int count = report->result_count;
    int *rounds = allocate((size_t)count, sizeof(int));
    for (int i = 0; i < count; i++)
        rounds[i] = report->results[i].round;
    qsort(rounds, (size_t)count, sizeof(int), by_number);
    for (const Result *result = report->results; result < report->results + count; result++) {
        int company = result->pattern != TRAFFIC_CONCURRENT
                          ? 0
                          : count_below(rounds, count, (int64_t)result->round + 1) -
                                count_below(rounds, count, result->round);
        if (is_placed(maker, &result->transfer))
            add_figure(maker, result, company);
    }
    free(rounds);
}

static int by_key(const void *left, const void *right)
{
    const Reading *a = left;
    const Reading *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static int by_key_then_age(const void *left, const void *right)
{
    int order = by_key(left, right);
    return order ? order : ((const Reading *)left)->result - ((const Reading *)right)->result;
}

Digest digest_make(const Report *report, const uint64_t *places, bool across_machines)
{
    const Machine *machine = &report->machine;
    Maker maker = {report,
                   places,
                   across_machines,
                   {.readings = allocate(2 * (size_t)report->result_count, sizeof(Reading))}};
    add_pairs(&maker);
    add_figures(&maker);
    Reading *all = maker.digest.readings;
    int count = maker.digest.reading_count;
    qsort(all, (size_t)count, sizeof(Reading), by_key_then_age);

    Digest digest = {.readings = allocate((size_t)count, sizeof(Reading)),
                     .labels = allocate((size_t)machine->device_count, sizeof(Phrase)),
                     .cpu_count = machine_count(machine, DEVICE_CPU)};
    for (int i = 0; i < count; i++)
        if (i + 1 == count || all[i].key != all[i + 1].key) {
            digest.readings[digest.reading_count++] = all[i];
            digest.figure_count += all[i].measure != MEASURE_WORKS;
        }
    for (int i = 0; i < machine->device_count; i++)
        digest.labels[i] = device_label(&machine->devices[i]);
    free(all);
    return digest;
}

void digest_free(Digest *digest)
{
    free(digest->readings);
    free(digest->labels);
    *digest = (Digest){};
}

const Reading *digest_find(const Digest *digest, uint64_t key)
{
    return bsearch(&(Reading){.key = key}, digest->readings, (size_t)digest->reading_count, sizeof(Reading),
                   by_key);
}
