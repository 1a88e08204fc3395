#include "judge/compare/drops.h"

#include <stdlib.h>

/* Beyond this many links, the cause is the machine's and a list would only bury it. */
#define LINKS_NAMED_MAX 12

Severity drop_severity(const Reading *reading)
{
    return reading->has_caveat ? SEVERITY_INFO : reading->steady ? SEVERITY_FAIL : SEVERITY_WARN;
}

static double share_of(const Drop *drop)
{
    return drop->reading->value / drop->usual;
}

static int worst_first(const void *left, const void *right)
{
    const Drop *a = left;
    const Drop *b = right;
    if (a->severity != b->severity)
        return (int)b->severity - (int)a->severity;
    if (share_of(a) != share_of(b))
        return share_of(a) < share_of(b) ? -1 : 1;
    return a->reading->result - b->reading->result;
}

static bool is_with_host(const Digest *digest, const Reading *reading)
{
    return (reading->src < digest->cpu_count) != (reading->dst < digest->cpu_count);
}

/* For each device, the part of its rate that its own PCIe link has lost. The caller frees them. */
static double *find_losses(const Drops *drops, const Digest *digest)
{
    double *losses = allocate(DEVICES_MAX, sizeof *losses);
    for (const Drop *drop = drops->items; drop < drops->items + drops->count; drop++) {
        double *loss = &losses[MAX(drop->reading->src, drop->reading->dst)];
        if (is_with_host(digest, drop->reading) && drop->reading->over_pcie &&
            drop->severity == SEVERITY_FAIL)
            *loss = MAX(*loss, 1 - share_of(drop));
    }
    return losses;
}

/* The GPU whose link with the host accounts for the drop, or UNKNOWN. CPU nodes come first. */
static int slot_of(const Digest *digest, const Drop *drop, const double *losses)
{
    const Reading *reading = drop->reading;
    if (is_with_host(digest, reading))
        return MAX(reading->src, reading->dst);
    int worse = losses[reading->src] > losses[reading->dst] ? reading->src : reading->dst;
    bool explains = losses[worse] > 0 && losses[worse] + LINK_NOISE > 1 - share_of(drop);
    return reading->over_pcie && explains ? worse : UNKNOWN;
}

/* The same for both directions. */
static int link_of(const Reading *reading, int slot)
{
    return slot != UNKNOWN ? -1 - slot
                           : MAX(reading->src, reading->dst) * DEVICES_MAX + MIN(reading->src, reading->dst);
}

static void describe(const Drop *drop, const Digest *digest, const char *usual, Finding *finding)
{
    const Reading *reading = drop->reading;
    TEXT_APPEND(finding->message, "%s %s %s ", digest->labels[reading->src].text,
                reading->two_way ? "to and from" : "to",
                reading->src == reading->dst ? "itself" : digest->labels[reading->dst].text);
    if (reading->measure == MEASURE_WORKS) {
        TEXT_APPEND(finding->message, "does not work (%s), but worked %s.", status_names[reading->status],
                    usual);
        return;
    }
    if (reading->measure == MEASURE_SPEED)
        TEXT_APPEND(finding->message, "takes %.0f ns, against %.0f %s", 1 / reading->value, 1 / drop->usual,
                    usual);
    else
        TEXT_APPEND(finding->message, "moves %.*f GB/s, %.0f%% less than the %.*f %s",
                    reading->value < 1 ? 3 : 1, reading->value, 100 * (1 - share_of(drop)),
                    drop->usual < 1 ? 3 : 1, drop->usual, usual);
    TEXT_APPEND(finding->message, " (%s of %s, %s engine)%s.", op_names[reading->op],
                text_bytes(reading->bytes).text, engine_names[reading->engine],
                drop->severity == SEVERITY_INFO ? ", but a caveat may explain it" : "");
}

ResultVerdict drops_report(Drops *drops, const Digest *digest, const Wording *wording, Report *report)
{
    if (drops->count == 0)
        return VERDICT_PASS;
    qsort(drops->items, (size_t)drops->count, sizeof(Drop), worst_first);
    int first_finding = report->finding_count;
    int links[LINKS_NAMED_MAX];
    int counts[LINKS_NAMED_MAX + 1] = {}; /* the last is of all the links that are not named */
    int named = 0;
    double *losses = find_losses(drops, digest);
    for (const Drop *drop = drops->items; drop < drops->items + drops->count; drop++) {
        int slot = slot_of(digest, drop, losses);
        if (slot != UNKNOWN && !is_with_host(digest, drop->reading))
            continue; /* the finding on that slot says it all, and the peer is not at fault */
        int at = 0;
        while (at < named && links[at] != link_of(drop->reading, slot))
            at++;
        if (counts[at]++ == 0) {
            Finding *finding = report_add_finding(report, wording->kind, drop->severity, "%s", wording->name);
            TEXT_SET(finding->host, wording->host);
            TEXT_SET(finding->remedy, drop->severity > SEVERITY_INFO ? wording->remedy : "");
            describe(drop, digest, wording->usual, finding);
            if (at < LINKS_NAMED_MAX)
                links[named++] = link_of(drop->reading, slot);
        }
        finding_add_device(&report->findings[first_finding + at], drop->reading->src);
        finding_add_device(&report->findings[first_finding + at], drop->reading->dst);
    }
    for (int at = 0; at <= LINKS_NAMED_MAX; at++)
        if (counts[at] > 1)
            TEXT_APPEND(report->findings[first_finding + at].message, " %d more figure%s of %s %s low.",
                        counts[at] - 1, counts[at] > 2 ? "s" : "",
                        at < LINKS_NAMED_MAX ? "this link" : "other links", counts[at] > 2 ? "are" : "is");
    ResultVerdict verdict = severity_verdict(drops->items[0].severity);
    free(losses);
    free(drops->items);
    *drops = (Drops){};
    return verdict;
}
