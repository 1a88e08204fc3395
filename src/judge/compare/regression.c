#include "judge/compare/regression.h"

#include "judge/compare/drops.h"
#include "judge/compare/facts.h"
#include "judge/compare/match.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define CHANGES_IN_MESSAGE 3

typedef struct Pair {
    const Report *before;
    const Report *after;
    int *match;
    Digest old;
    Digest now;
} Pair;

static Pair pair_make(const Report *before, const Report *after)
{
    Pair pair = {before, after, .match = match_devices(&before->machine, &after->machine)};
    uint64_t *old_places = allocate((size_t)before->machine.device_count, sizeof(uint64_t));
    uint64_t *new_places = allocate((size_t)after->machine.device_count, sizeof(uint64_t));
    for (int now = 0; now < after->machine.device_count; now++)
        new_places[now] = (uint64_t)now + 1;
    for (int old = 0; old < before->machine.device_count; old++)
        if (pair.match[old] != UNKNOWN && match_is_like(before, old, after, pair.match[old]))
            old_places[old] = new_places[pair.match[old]];
    pair.old = digest_make(before, old_places, false);
    pair.now = digest_make(after, new_places, false);
    free(old_places);
    free(new_places);
    return pair;
}

static void pair_free(Pair *pair)
{
    free(pair->match);
    digest_free(&pair->old);
    digest_free(&pair->now);
}

static bool has_fallen(const Reading *old, const Reading *now)
{
    return old && now->value < old->value * (1 - now->noise);
}

bool *regression_fallen(const Report *before, const Report *after)
{
    Pair pair = pair_make(before, after);
    bool *fallen = allocate((size_t)after->result_count, sizeof *fallen);
    for (const Reading *now = pair.now.readings; now < pair.now.readings + pair.now.reading_count; now++)
        fallen[now->result] |= now->measure != MEASURE_WORKS &&
                               after->results[now->result].pattern != TRAFFIC_CONCURRENT &&
                               has_fallen(digest_find(&pair.old, now->key), now);
    pair_free(&pair);
    return fallen;
}

static void add_change(Report *report, const char *subject, const char *what, const char *before,
                       const char *after)
{
    if (!before[0] || !after[0] || strcasecmp(before, after) == 0)
        return;
    Change *change = APPEND(report->changes, report->change_count);
    TEXT_SET(change->subject, subject);
    TEXT_SET(change->what, what);
    TEXT_SET(change->before, before);
    TEXT_SET(change->after, after);
}

static void add_changes(const Pair *pair, Report *after)
{
    const Report *before = pair->before;
    for (Fact fact = 0; fact < FACT_MODEL; fact++)
        add_change(after, "", fact_names[fact], fact_of(before, fact, UNKNOWN).text,
                   fact_of(after, fact, UNKNOWN).text);
    for (int old = 0; old < before->machine.device_count; old++) {
        int now = pair->match[old];
        if (now == UNKNOWN || !machine_is_gpu(&after->machine, now) ||
            machine_package_leader(&after->machine, now) != now)
            continue;
        const char *uuids[] = {before->machine.devices[old].uuid, after->machine.devices[now].uuid};
        if (uuids[0][0] && uuids[1][0] &&
            strcasecmp(uuids[0], uuids[1]) != 0) /* not spelt out: reports are pasted */
            add_change(after, pair->now.labels[now].text, "card", "one UUID", "another");
        for (Fact fact = FACT_MODEL; fact < FACT_COUNT; fact++)
            add_change(after, pair->now.labels[now].text, fact_names[fact], fact_of(before, fact, old).text,
                       fact_of(after, fact, now).text);
    }
}

static bool is_absent(const Machine *machine, const Device *gpu, bool only_if_hidden)
{
    for (int i = 0; i < machine->absent_gpu_count; i++)
        if (strstr(machine->absent_gpus[i].bdf, gpu->bdf) &&
            (machine->absent_gpus[i].hidden || !only_if_hidden))
            return true;
    return false;
}

/* A GPU that merely has another address now leaves the count as it was. */
static void add_lost_gpus(const Pair *pair, Report *after, int old_count, int new_count)
{
    const Machine *machine = &pair->before->machine;
    bool is_told = own_failure(after) && own_failure(after)->kind == FINDING_MISSING_GPU;
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        if (new_count == UNKNOWN || new_count >= old_count || gpu->kind != DEVICE_GPU ||
            pair->match[gpu->index] != UNKNOWN || machine_package_leader(machine, gpu->index) != gpu->index ||
            is_absent(&after->machine, gpu, !is_told))
            continue;
        Finding *finding =
            report_add_finding(after, FINDING_MISSING_GPU, SEVERITY_FAIL,
                               "The GPU at %s (%s) was there before, and is not now.", gpu->bdf, gpu->name);
        TEXT_SET(finding->remedy,
                 "Look for it in lspci and dmesg. If it was taken out on purpose, save a new baseline.");
    }
}

static bool concerns(const Change *change, const Finding *finding, const Digest *digest)
{
    for (int i = 0; change->subject[0] && i < finding->device_count; i++)
        if (strcmp(change->subject, digest->labels[finding->devices[i]].text) == 0)
            return true;
    return !change->subject[0];
}

/* A finding may be read alone, as a drain reason. */
static void mention_changes(const Report *report, Finding *finding, const Digest *digest)
{
    int mentioned = 0;
    for (int i = report->change_count - 1; i >= 0 && mentioned < CHANGES_IN_MESSAGE; i--) {
        const Change *change = &report->changes[i];
        if (concerns(change, finding, digest))
            TEXT_APPEND(finding->message, "%s %s, from %.60s to %.60s",
                        mentioned++ ? ";" : " Also changed:", change->what, change->before, change->after);
    }
    TEXT_APPEND(finding->message, "%s", mentioned ? "." : "");
}

static Drops find_drops(const Pair *pair, Report *after, bool must_remeasure, Source *source)
{
    Drops drops = {};
    for (const Reading *now = pair->now.readings; now < pair->now.readings + pair->now.reading_count; now++) {
        const Reading *old = digest_find(&pair->old, now->key);
        Result *result = &after->results[now->result];
        bool is_figure = old && now->measure != MEASURE_WORKS;
        if (is_figure) {
            source->compared++;
            source->lowest_share = fmin(source->lowest_share, (double)now->value / old->value);
            result->baseline_gb_s = pair->before->results[old->result].peak_gb_s;
        }
        if (!has_fallen(old, now)) {
            result->verdict = is_figure ? MAX(result->verdict, VERDICT_PASS) : result->verdict;
            continue;
        }
        Severity severity = MIN(drop_severity(now), drop_severity(old));
        if (is_figure && must_remeasure && !result->remeasured)
            severity = MIN(severity, SEVERITY_WARN);
        if (severity > SEVERITY_INFO)
            result->verdict = MAX(result->verdict, severity_verdict(severity));
        *APPEND(drops.items, drops.count) = (Drop){now, old->value, severity};
    }
    return drops;
}

static bool has_figures(const Report *report)
{
    for (int i = 0; i < report->result_count; i++)
        if (report->results[i].peak_gb_s > 0 || report->results[i].latency_ns > 0)
            return true;
    return false;
}

void regression_judge(const Report *before, const char *before_file, Report *after, const char *after_file,
                      bool must_remeasure)
{
    static const Wording wording = {FINDING_REGRESSION, "before", "", "",
                                    "Undo what else changed, one thing at a time, and measure again. If "
                                    "nothing did, look in dmesg for link "
                                    "errors. If the loss is accepted, save a new baseline."};
    Pair pair = pair_make(before, after);
    Source old = source_of(before, before_file);
    Source now = source_of(after, after_file);
    add_changes(&pair, after);
    int first_finding = after->finding_count;
    add_lost_gpus(&pair, after, old.gpus, now.gpus);
    int first_drop = after->finding_count;
    Drops drops = find_drops(&pair, after, must_remeasure, &now);
    now.verdict = drops_report(&drops, &pair.now, &wording, after);
    now.verdict = first_drop > first_finding ? VERDICT_FAIL : now.verdict;
    for (int i = first_drop; i < after->finding_count; i++)
        mention_changes(after, &after->findings[i], &pair.now);
    if (now.compared == 0 && (has_figures(before) || has_figures(after)) && !after->obstacle[0]) {
        now.verdict = now.verdict == VERDICT_PASS ? VERDICT_NONE : now.verdict;
        /* A file is often named for its host, and this goes into bug reports. */
        TEXT_SET(after->obstacle, "No figure has its like in the earlier result. " COMPARED_ONLY);
    }
    old.figures = pair.old.figure_count;
    old.compared = now.compared;
    now.figures = pair.now.figure_count;
    *APPEND(after->sources, after->source_count) = old;
    *APPEND(after->sources, after->source_count) = now;
    pair_free(&pair);
}
