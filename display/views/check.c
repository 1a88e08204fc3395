/* check: the GPUs, the classes of path, the findings, and one line that says whether the machine is right. */
#include "display/parts.h"
#include "display/view.h"
#include "display/views/compare.h"
#include "display/views/health.h"

#include <math.h>
#include <string.h>

typedef struct Outcome {
    const Finding *gravest; /* nullptr if there is nothing worse than information */
    const Finding *busy;
    const Result *unanswered;
    int problems;
    int verified;
    int judged;
    int undone;
} Outcome;

static Outcome outcome_of(const Report *report)
{
    Outcome outcome = {.gravest = report_gravest_finding(report)};
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++) {
        outcome.problems += finding->severity > SEVERITY_INFO;
        if (finding->kind == FINDING_BUSY && finding->device_count > 0 &&
            report->machine.devices[finding->devices[0]].left_alone)
            outcome.busy = finding;
    }
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (!outcome.unanswered && strncmp(result->note, NOTE_UNANSWERED, strlen(NOTE_UNANSWERED)) == 0)
            outcome.unanswered = result;
        outcome.verified += result->status == STATUS_OK;
        outcome.judged += result->verdict != VERDICT_NONE;
        outcome.undone += result->status != STATUS_OK && result->status != STATUS_NO_PATH;
    }
    return outcome;
}

static int count_tested_packages(const Report *report)
{
    const Machine *machine = &report->machine;
    bool counted[DEVICES_MAX] = {};
    int count = 0;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (!machine_is_gpu(machine, result->transfer.src))
            continue;
        bool *seen = &counted[machine_package_leader(machine, result->transfer.src)];
        count += !*seen;
        *seen = true;
    }
    return count;
}

static void say_sound(Page *page, const Outcome *outcome)
{
    int gpus = count_tested_packages(page->report);
    Phrase what = {"host memory"};
    if (gpus > 0)
        TEXT_FORMAT(what.text, "%d GPU%s", gpus, gpus == 1 ? "" : "s");
    const char *plural = outcome->verified == 1 ? "" : "s";
    if (outcome->judged)
        document_paragraph(&page->document, STYLE_GOOD,
                           "ok: %s %s healthy; %d transfer%s verified, no link is slow", what.text,
                           gpus > 1 ? "are" : "is", outcome->verified, plural);
    else
        document_paragraph(&page->document, STYLE_GOOD,
                           "ok: no fault in %s; %d transfer%s verified, no rate judged", what.text,
                           outcome->verified, plural);
}

static void say_incomplete(Page *page, const Outcome *outcome, const char *finding)
{
    const Report *report = page->report;
    char why[sizeof(Finding)] = "";
    if (outcome->unanswered)
        TEXT_FORMAT(why, "%s was %s; ", transfer_label(&report->machine, &outcome->unanswered->transfer).text,
                    outcome->unanswered->note);
    else if (report->cut_short)
        TEXT_SET(why, "the run was cut short; ");
    document_paragraph(&page->document, STYLE_WARN, "incomplete: %s%d of %d transfers verified%s%s", why,
                       outcome->verified, outcome->verified + outcome->undone, finding[0] ? "; " : "",
                       finding);
}

/* In the order of the exit codes. Its first word says which applies. */
static void summarise(Page *page)
{
    const Report *report = page->report;
    Outcome outcome = outcome_of(report);
    bool incomplete = report->cut_short || outcome.undone > 0 || (outcome.verified == 0 && !outcome.busy);
    bool failed = outcome.gravest && outcome.gravest->severity == SEVERITY_FAIL;
    char line[sizeof(Finding)] = "";
    if (outcome.gravest)
        part_finding_line(outcome.gravest, line, sizeof line);
    if (outcome.problems > 1)
        TEXT_APPEND(line, " (%d more finding%s)", outcome.problems - 1, outcome.problems == 2 ? "" : "s");

    if (!failed && report->obstacle[0])
        part_summary(page);
    else if (!failed && incomplete)
        say_incomplete(page, &outcome, line);
    else if (!failed && outcome.busy)
        document_paragraph(&page->document, STYLE_WARN, "busy: %s%s%s", outcome.busy->message,
                           line[0] ? " " : "", line);
    else if (outcome.gravest)
        document_paragraph(&page->document, part_severity_style(outcome.gravest->severity), "%s", line);
    else
        say_sound(page, &outcome);
}

/* "GPU 2 to 9: AMD Instinct MI210", for each run of one model. */
static void name_devices(Page *page)
{
    const Machine *machine = &page->report->machine;
    Block *lines = machine->device_count ? document_add(&page->document, BLOCK_LINES, nullptr) : nullptr;
    for (int first = 0, end = 0; first < machine->device_count; first = end) {
        const Device *leader = &machine->devices[first];
        while (end < machine->device_count && machine->devices[end].kind == leader->kind &&
               strcmp(machine->devices[end].name, leader->name) == 0)
            end++;
        Phrase range;
        TEXT_FORMAT(range.text, "%s %d", device_kind_label(leader), first);
        if (end - first > 1)
            TEXT_APPEND(range.text, " to %d", end - 1);
        block_add(lines, STYLE_PLAIN, "%s: %s", range.text, leader->name[0] ? leader->name : "unnamed");
    }
}

static double one_way_peak(const Result *result)
{
    return result->pattern == TRAFFIC_ONE_WAY ? result->peak_gb_s : NAN;
}

/* On a screen the verdict comes last, where the eye is; on a page it comes first. */
static void fill_check(Page *page)
{
    const Report *report = page->report;
    bool text = page->options->format == FORMAT_TEXT;
    if (text) {
        name_devices(page);
    } else if (page->options->format == FORMAT_HTML) { /* which begins with the verdict in any case */
        part_worst_matrix(page, "The lowest one-way peak of each pair (GB/s)", one_way_peak, 1);
    } else {
        document_heading(&page->document, "rocm-bw check");
        if (!report->obstacle[0])
            summarise(page);
    }
    health_gpus(page);
    health_links(page);
    compare_figures(page);
    compare_changes(page);
    part_findings(page);
    Outcome outcome = outcome_of(report);
    if (!text) {
        document_heading(&page->document, "This machine");
        health_environment(page);
    } else if (outcome.gravest && outcome.gravest->severity == SEVERITY_FAIL) {
        document_paragraph(&page->document, STYLE_BAD,
                           "fail: this machine has a fault; see the findings above");
    } else {
        summarise(page);
    }
}

const View check_view = {.command = "check",
                         .fill = fill_check,
                         .summarise = summarise,
                         .lists_findings = true,
                         .anonymous = true};
