#include "judge/compare/fleet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/*
 * Among very many figures some fall far by chance, so the margin grows with the fleet's own scatter. That is
 * read from the better half, which faults do not touch: its quartile is 0.67 standard deviations up.
 */
#define QUARTILES_OF_MARGIN 9
#define FEWEST_FOR_SCATTER 8
#define MARGIN_MAX 0.35

/* One reading of one member, in a list of all that is sorted to bring like together. */
typedef struct Entry {
    uint64_t key;
    float value;
    int member;
} Entry;

typedef struct Fleet {
    Member *members;
    int count;
    Member **order; /* those that were read, by group */
    int read_count;
    Report *report;
} Fleet;

static int order_of(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static int by_family_then_breed(const void *left, const void *right)
{
    const Member *a = *(Member *const *)left;
    const Member *b = *(Member *const *)right;
    return a->family != b->family ? order_of(a->family, b->family) : order_of(a->breed, b->breed);
}

/* Logs join the others of their family if those are of one breed, and otherwise keep to themselves. */
static void form_groups(Fleet *fleet)
{
    for (int i = 0; i < fleet->count; i++)
        if (!fleet->members[i].source.error[0])
            fleet->order[fleet->read_count++] = &fleet->members[i];
    Member **order = fleet->order;
    qsort((void *)order, (size_t)fleet->read_count, sizeof(Member *), by_family_then_breed);
    for (int first = 0, end = 0; first < fleet->read_count; first = end) {
        int breeds = 0;
        for (; end < fleet->read_count && order[end]->family == order[first]->family; end++)
            breeds += order[end]->breed && (end == first || order[end]->breed != order[end - 1]->breed);
        for (int i = first; i < end; i++)
            order[i]->group = key_add(order[i]->family, breeds > 1 ? order[i]->breed : 0);
    }
}

static int by_key_then_value(const void *left, const void *right)
{
    const Entry *a = left;
    const Entry *b = right;
    return a->key != b->key ? order_of(a->key, b->key) : (a->value > b->value) - (a->value < b->value);
}

/* Entries with one key, in rising order. Those with a caveat come first, and set no standard. */
static void judge_likes(Fleet *fleet, const Entry *likes, int count)
{
    int doubtful = 0;
    while (doubtful < count && likes[doubtful].value < 0)
        doubtful++;
    int sound = count - doubtful;
    if (count < 2 || sound == 0)
        return;
    double usual = likes[doubtful + sound / 2].value;
    double scatter = sound >= FEWEST_FOR_SCATTER ? likes[doubtful + sound * 3 / 4].value / usual - 1 : 0;
    for (const Entry *entry = likes; entry < likes + count; entry++) {
        Member *member = &fleet->members[entry->member];
        const Reading *reading = digest_find(&member->digest, entry->key);
        if (reading->measure != MEASURE_WORKS) {
            member->source.compared++;
            member->source.lowest_share = fmin(member->source.lowest_share, reading->value / usual);
        }
        if (reading->value <
            usual * (1 - fmax(reading->noise, fmin(QUARTILES_OF_MARGIN * scatter, MARGIN_MAX))))
            *APPEND(member->drops.items, member->drops.count) =
                (Drop){reading, usual, drop_severity(reading)};
    }
}

static void judge_figures(Fleet *fleet, Member *const *group, int count)
{
    size_t total = 0;
    for (int i = 0; i < count; i++)
        total += (size_t)group[i]->digest.reading_count;
    Entry *entries = allocate(total, sizeof *entries);
    Entry *last = entries;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < group[i]->digest.reading_count; k++) {
            const Reading *reading = &group[i]->digest.readings[k];
            *last++ = (Entry){reading->key, reading->has_caveat ? -1 : reading->value,
                              (int)(group[i] - fleet->members)};
        }
    qsort(entries, total, sizeof *entries, by_key_then_value);
    for (const Entry *first = entries, *end = first; first < last; first = end) {
        while (end < last && end->key == first->key)
            end++;
        judge_likes(fleet, first, (int)(end - first));
    }
    free(entries);
}

/* What more than half of those that know it have, or nullptr. Boyer and Moore's vote. */
static const char *usual_fact(Member *const *group, int count, Fact fact)
{
    const char *leader = "";
    int lead = 0;
    for (int i = 0; i < count; i++) {
        leader = lead == 0 ? group[i]->facts[fact] : leader;
        lead += !group[i]->facts[fact][0] ? 0 : strcmp(group[i]->facts[fact], leader) == 0 ? 1 : -1;
    }
    lead = 0;
    for (int i = 0; i < count; i++)
        lead += !group[i]->facts[fact][0] ? 0 : strcmp(group[i]->facts[fact], leader) == 0 ? 1 : -1;
    return lead > 0 ? leader : nullptr;
}

/* "node7 (results/node7.json): " */
static FactText lead_of(const Member *member)
{
    FactText lead;
    TEXT_FORMAT(lead.text, "%.80s (%.160s): ", member->source.host, member->source.file);
    return lead;
}

static Finding *add_outlier(Fleet *fleet, Member *member, Severity severity, const char *message)
{
    Finding *finding =
        report_add_finding(fleet->report, FINDING_OUTLIER, severity, "%s%s", lead_of(member).text, message);
    TEXT_SET(finding->host, member->source.host);
    member->source.verdict = MAX(member->source.verdict, severity_verdict(severity));
    return finding;
}

/* Software that differs is only listed. Hardware that is short of the others' is a finding. */
static void judge_fact(Fleet *fleet, Member *member, Fact fact, const char *usual)
{
    const char *own = member->facts[fact];
    if (!usual || !own[0] || strcmp(own, usual) == 0)
        return;
    Change *change = APPEND(fleet->report->changes, fleet->report->change_count);
    TEXT_SET(change->subject, member->source.host);
    TEXT_SET(change->what, fact_names[fact]);
    TEXT_SET(change->before, usual);
    TEXT_SET(change->after, own);
    if ((fact != FACT_GPUS && fact != FACT_XGMI_PAIRS) ||
        strtol(own, nullptr, 10) > strtol(usual, nullptr, 10) || member->source.verdict == VERDICT_FAIL)
        return;
    FactText message;
    TEXT_FORMAT(message.text, "it has %s %s, where most hosts have %s.", own, fact_names[fact], usual);
    TEXT_SET(add_outlier(fleet, member, SEVERITY_FAIL, message.text)->remedy,
             "Run rocm-bw check on it, and look in lspci and dmesg.");
}

static void judge_facts(Fleet *fleet, Member *const *group, int count)
{
    const char *usual[FACT_ADDRESS];
    for (Fact fact = 0; fact < FACT_ADDRESS; fact++)
        usual[fact] = usual_fact(group, count, fact);
    for (int i = 0; i < count; i++)
        for (Fact fact = 0; fact < FACT_ADDRESS; fact++)
            judge_fact(fleet, group[i], fact, usual[fact]);
}

/* A host that has lost every GPU, or is set up another way, is in no group that could show it. */
static void judge_strangers(Fleet *fleet)
{
    static const Fact facts[] = {FACT_MODEL, FACT_PARTITIONS, FACT_MODE, FACT_GPUS};
    for (size_t k = 0; k < COUNT_OF(facts); k++) {
        const char *usual = usual_fact(fleet->order, fleet->read_count, facts[k]);
        for (int i = 0; i < fleet->read_count; i++)
            if (facts[k] != FACT_GPUS || fleet->order[i]->source.gpus == 0)
                judge_fact(fleet, fleet->order[i], facts[k], usual);
    }
}

static void report_member(Fleet *fleet, Member *member)
{
    Source *source = &member->source;
    FactText lead = lead_of(member);
    Wording wording = {FINDING_OUTLIER, "on hosts like it", source->host, lead.text,
                       "Run rocm-bw check on that host for the cause, and see how else it differs."};
    bool has_drops = member->drops.count > 0;
    ResultVerdict verdict = drops_report(&member->drops, &member->digest, &wording, fleet->report);
    if (has_drops || source->compared > 0)
        source->verdict = MAX(source->verdict, verdict);
    if (member->own && verdict != VERDICT_FAIL) {
        Finding *finding = add_outlier(fleet, member, member->own->severity, member->own->message);
        TEXT_SET(finding->remedy, member->own->remedy);
        SWAP(finding->devices, member->own->devices);
        SWAP(finding->device_count, member->own->device_count);
        fleet->report->cut_short |= member->own->severity != SEVERITY_FAIL;
    }
}

void fleet_judge(Member *members, int count, Report *report)
{
    Fleet fleet = {members, count, (Member **)allocate((size_t)count, sizeof(Member *)), .report = report};
    form_groups(&fleet);
    for (int first = 0, end = 0; first < fleet.read_count; first = end) {
        while (end < fleet.read_count && fleet.order[end]->group == fleet.order[first]->group)
            end++;
        judge_figures(&fleet, fleet.order + first, end - first);
        judge_facts(&fleet, fleet.order + first, end - first);
    }
    judge_strangers(&fleet);
    int figures = 0;
    int compared = 0;
    for (Member *member = members; member < members + count; member++) {
        if (!member->source.error[0]) {
            report_member(&fleet, member);
            figures |= member->source.figures;
            compared |= member->source.compared;
        }
        *APPEND(report->sources, report->source_count) = member->source;
    }
    if (figures && !compared && fleet.read_count > 1)
        TEXT_SET(report->obstacle, "No figure has its like in another file. " COMPARED_ONLY);
    free((void *)fleet.order);
}
