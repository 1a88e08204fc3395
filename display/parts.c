#include "display/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LABELS_PER_REASON 3

Cell *part_figure(Block *block, const Result *result, double figure, int decimals)
{
    Cell *cell =
        result && result_failed(result)
            ? block_add(block, STYLE_BAD, "FAIL")
            : block_add_number(block, result && result->status == STATUS_OK ? figure : NAN, decimals);
    cell->result = result;
    return cell;
}

void part_judged_figure(Block *block, const Result *result, double figure, int decimals)
{
    Cell *cell = part_figure(block, result, figure, decimals);
    if (result && result->verdict > VERDICT_PASS)
        cell->style = part_verdict_style(result->verdict);
}

Block *part_matrix(Page *page, const char *title)
{
    int count = page->report->machine.device_count;
    Block *matrix = document_matrix(&page->document, title, "D/D", count);
    for (int i = 0; i < count; i++)
        part_matrix_label(matrix, i);
    return matrix;
}

void part_matrix_label(Block *matrix, int device)
{
    block_add(matrix, STYLE_STRONG, "%d", device);
}

static bool is_worse(const Result *result, const Result *other, double (*figure)(const Result *))
{
    if (!other || result_failed(result) != result_failed(other))
        return !other || result_failed(result);
    return result->verdict != other->verdict ? result->verdict > other->verdict
                                             : figure(result) < figure(other);
}

static void add_worst_row(Block *matrix, const Result *const *row, const int *shown,
                          double (*figure)(const Result *), int decimals)
{
    for (int i = 0; i < matrix->column_count - 1; i++) {
        const Result *result = row[shown[i]];
        part_judged_figure(matrix, result, result ? figure(result) : NAN, decimals);
    }
}

void part_worst_matrix(Page *page, const char *title, double (*figure)(const Result *), int decimals)
{
    const Report *report = page->report;
    size_t side = (size_t)report->machine.device_count;
    const Result **worst = (const Result **)allocate(side * side, sizeof(Result *));
    int *shown = allocate(side, sizeof *shown);
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Result **cell = &worst[(size_t)result->transfer.src * side + (size_t)result->transfer.dst];
        if ((result_failed(result) || !isnan(figure(result))) && is_worse(result, *cell, figure)) {
            *cell = result;
            shown[result->transfer.src] = shown[result->transfer.dst] = true;
        }
    }
    int count = 0;
    for (int device = 0; device < (int)side; device++)
        if (shown[device])
            shown[count++] = device;
    Block *matrix = count ? document_matrix(&page->document, title, "From/to", count) : nullptr;
    for (int i = 0; i < count; i++)
        part_matrix_label(matrix, shown[i]);
    for (int i = 0; i < count; i++) {
        part_matrix_label(matrix, shown[i]);
        add_worst_row(matrix, worst + (size_t)shown[i] * side, shown, figure, decimals);
    }
    free((void *)worst);
    free(shown);
}

Style part_severity_style(Severity severity)
{
    return severity == SEVERITY_FAIL ? STYLE_BAD : severity == SEVERITY_WARN ? STYLE_WARN : STYLE_PLAIN;
}

Style part_verdict_style(ResultVerdict verdict)
{
    static const Style styles[] = {
        [VERDICT_PASS] = STYLE_GOOD, [VERDICT_WARN] = STYLE_WARN, [VERDICT_FAIL] = STYLE_BAD};
    return verdict == VERDICT_NONE ? STYLE_PLAIN : styles[verdict];
}

void part_finding_line(const Finding *finding, char *text, size_t size)
{
    text_format(text, size, "%s: %s: %s", severity_names[finding->severity],
                finding_kind_names[finding->kind], finding->message);
}

void part_devices(Page *page)
{
    const Machine *machine = &page->report->machine;
    if (machine->device_count == 0)
        return;
    Block *table = document_table(&page->document, "Devices",
                                  (Names){"Device", "Type", "Name", "PCI address", "Memory", nullptr});
    for (int i = 0; i < machine->device_count; i++) {
        const Device *device = &machine->devices[i];
        block_add(table, STYLE_PLAIN, "%d", i);
        block_add(table, STYLE_PLAIN, "%s", device_kind_label(device));
        block_add(table, STYLE_PLAIN, "%s", device->name);
        block_add(table, STYLE_PLAIN, "%s", device->bdf);
        block_add_bytes(table, device->memory_bytes);
    }
}

void part_results(Page *page)
{
    const Report *report = page->report;
    if (report->result_count == 0)
        return;
    Block *table = document_table(&page->document, "Results",
                                  (Names){"Test", "Work", "From", "To", "Engine", "Size", "Mean GB/s",
                                          "Peak GB/s", "Time ns", nullptr});
    for (int i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        const Transfer *transfer = &result->transfer;
        block_add(table, STYLE_PLAIN, "%s", transfer->test);
        block_add(table, STYLE_PLAIN, "%s %s", traffic_names[result->pattern], op_names[transfer->op]);
        block_add_number(table, transfer->src, 0);
        block_add_number(table, transfer->dst, 0);
        block_add(table, STYLE_PLAIN, "%s", engine_names[transfer->engine]);
        block_add(table, STYLE_PLAIN, "%s", text_bytes(transfer->bytes).text)->number =
            (double)transfer->bytes;
        part_figure(table, result, result->mean_gb_s, 3);
        part_figure(table, result, result->peak_gb_s, 3);
        part_figure(table, result, result->latency_ns, 0);
    }
}

/* Failures that are the machine's fault have a finding of their own. */
static bool needs_reason(const Result *result)
{
    return result->status == STATUS_NO_PATH || result->status == STATUS_SKIPPED ||
           result->status == STATUS_ERROR;
}

static int by_reason(const Result *a, const Result *b)
{
    return a->status != b->status ? (int)a->status - (int)b->status : strcmp(a->note, b->note);
}

static int by_reason_and_pair(const void *left, const void *right)
{
    const Result *a = *(const Result *const *)left;
    const Result *b = *(const Result *const *)right;
    int order = by_reason(a, b);
    if (order == 0)
        order = a->transfer.src - b->transfer.src;
    return order ? order : a->transfer.dst - b->transfer.dst;
}

/* Tells of the leading results that share a reason, and returns how many those are. */
static int add_reason(Block *list, const Machine *machine, const Result *const *sorted, int count)
{
    char labels[LABELS_PER_REASON * sizeof(Phrase) + 64] = "";
    int pairs = 0;
    int at = 0;
    for (; at < count && by_reason(sorted[0], sorted[at]) == 0; at++) {
        bool is_new =
            at == 0 || by_reason_and_pair((const void *)&sorted[at - 1], (const void *)&sorted[at]) != 0;
        if (is_new && pairs++ < LABELS_PER_REASON)
            TEXT_APPEND(labels, "%s%s", at ? ", " : "", transfer_label(machine, &sorted[at]->transfer).text);
    }
    if (pairs > LABELS_PER_REASON)
        TEXT_APPEND(labels, " and %d more", pairs - LABELS_PER_REASON);
    block_add(list, result_failed(sorted[0]) ? STYLE_BAD : STYLE_PLAIN, "%s: %s", labels, sorted[0]->note);
    return at;
}

void part_reasons(Page *page)
{
    const Report *report = page->report;
    const Result **sorted = (const Result **)allocate((size_t)report->result_count, sizeof *sorted);
    int count = 0;
    for (int i = 0; i < report->result_count; i++)
        if (needs_reason(&report->results[i]))
            sorted[count++] = &report->results[i];
    qsort((void *)sorted, (size_t)count, sizeof *sorted, by_reason_and_pair);
    Block *list = count ? document_add(&page->document, BLOCK_LIST, "Not measured") : nullptr;
    for (int at = 0; at < count;)
        at += add_reason(list, &report->machine, sorted + at, count - at);
    free((void *)sorted);
}

void part_findings(Page *page)
{
    const Report *report = page->report;
    if (report->finding_count > 0)
        document_heading(&page->document, "Findings");
    for (int severity = SEVERITY_FAIL; severity >= SEVERITY_INFO; severity--)
        for (int i = 0; i < report->finding_count; i++) {
            const Finding *finding = &report->findings[i];
            if ((int)finding->severity != severity)
                continue;
            char line[sizeof *finding];
            part_finding_line(finding, line, sizeof line);
            Block *lines =
                document_paragraph(&page->document, part_severity_style(finding->severity), "%s", line);
            if (finding->remedy[0])
                block_add(lines, STYLE_PLAIN, "Remedy: %s", finding->remedy);
        }
}

void part_notes(Page *page)
{
    const Report *report = page->report;
    if (report->note_count == 0)
        return;
    Block *list = document_add(&page->document, BLOCK_LIST, "Notes");
    for (int i = 0; i < report->note_count; i++)
        block_add(list, STYLE_PLAIN, "%s", report->notes[i].text);
}

void part_summary(Page *page)
{
    const Report *report = page->report;
    const Finding *gravest = report_gravest_finding(report);
    if (report->obstacle[0] && !(gravest && gravest->severity == SEVERITY_FAIL)) {
        document_paragraph(&page->document, STYLE_WARN, "could not test: %s", report->obstacle);
        return;
    }
    if (gravest) {
        char line[sizeof *gravest];
        part_finding_line(gravest, line, sizeof line);
        document_paragraph(&page->document, part_severity_style(gravest->severity), "%s", line);
        return;
    }
    int verified = 0;
    bool complete = !report->cut_short;
    for (int i = 0; i < report->result_count; i++) {
        verified += report->results[i].status == STATUS_OK;
        complete &= !result_failed(&report->results[i]);
    }
    complete &= verified > 0 || report->result_count == 0;
    document_paragraph(&page->document, complete ? STYLE_GOOD : STYLE_WARN, "%s: %d of %d transfers %s",
                       complete ? "ok" : "incomplete", verified, report->result_count,
                       report->environment.log_version[0] ? "have a result in the log"
                                                          : "measured and verified");
}
