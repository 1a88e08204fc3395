/* compare: what was read, which figures moved, and what else differs. */
#include "display/views/compare.h"
#include "display/parts.h"
#include "display/view.h"

#include <math.h>
#include <stdlib.h>

/* A person reads this many rows of a table; CSV and JSON have them all. */
#define ROWS_MAX 40
#define TEXT_MATRIX_DEVICES_MAX 18

static bool is_fleet(const Report *report)
{
    return report->machine.device_count == 0;
}

static bool shows_all(const Page *page)
{
    return page->options->format == FORMAT_CSV;
}

static void tell_of_rest(Page *page, int count, const char *what)
{
    if (count > 0)
        document_paragraph(&page->document, STYLE_FAINT, "%d more %s; --format csv lists them all.", count,
                           what);
}

static void add_source(Block *table, const Source *source, bool judged)
{

    block_add_words(table, source->host);
    block_add_words(table, source->file);
    block_add_words(table, source->time);
    block_add_count(table, source->gpus);
    block_add_count(table, source->compared);
    block_add_number(table, round(100 * source->lowest_share), 0);
    if (source->error[0])
        block_add(table, STYLE_BAD, "unreadable: %s", source->error);
    else if (source->verdict != VERDICT_NONE)
        block_add(table, part_verdict_style(source->verdict), "%s", verdict_names[source->verdict]);
    else
        block_add(table, STYLE_FAINT, "%s", judged ? "has no like" : "baseline");
}

static int rank_of(const Source *source)
{
    return source->error[0]                  ? 0
           : source->verdict == VERDICT_FAIL ? 1
           : source->verdict == VERDICT_WARN ? 2
           : source->verdict == VERDICT_NONE ? 3
                                             : 4;
}

/* In a fleet the gravest come first. */
static void add_sources(Page *page)
{
    const Report *report = page->report;
    bool fleet = is_fleet(report);
    Block *table =
        document_table(&page->document, fleet ? "Hosts" : "Files",
                       (Names){"Host", "File", "Time", "GPUs", "Compared", "Lowest %", "Verdict", nullptr});
    int shown = 0;
    for (int rank = 0; rank <= rank_of(&(Source){.verdict = VERDICT_PASS}); rank++)
        for (int i = 0; i < report->source_count; i++)
            if ((fleet ? rank_of(&report->sources[i]) : 0) == rank && (shows_all(page) || shown < ROWS_MAX)) {
                add_source(table, &report->sources[i], fleet || i > 0);
                shown++;
            }
    tell_of_rest(page, report->source_count - shown, "hosts");
}

void compare_changes(Page *page)
{
    const Report *report = page->report;
    bool fleet = is_fleet(report);
    if (report->change_count == 0)
        return;
    Block *table = fleet ? document_table(&page->document, "What else differs",
                                          (Names){"Host", "What", "Most hosts", "This host", nullptr})
                         : document_table(&page->document, "What else changed",
                                          (Names){"Where", "What", "Before", "After", nullptr});
    int shown = shows_all(page) ? report->change_count : MIN(report->change_count, ROWS_MAX);
    for (const Change *change = report->changes; change < report->changes + shown; change++) {
        block_add_words(table, change->subject[0] ? change->subject : "machine");
        block_add_words(table, change->what);
        block_add_words(table, change->before);
        block_add_words(table, change->after);
    }
    tell_of_rest(page, report->change_count - shown, "differences");
}

static double share_of_before(const Result *result)
{
    return result->peak_gb_s / result->baseline_gb_s;
}

static int most_moved_first(const void *left, const void *right)
{
    const Result *a = *(const Result *const *)left;
    const Result *b = *(const Result *const *)right;
    if (a->verdict != b->verdict)
        return b->verdict - a->verdict;
    double order = fabs(share_of_before(b) - 1) - fabs(share_of_before(a) - 1);
    return order > 0 ? 1 : order < 0 ? -1 : (a > b) - (a < b);
}

static void add_figure(Block *table, const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    double percent = round(1000 * (share_of_before(result) - 1)) / 10;
    block_add_words(table, transfer_label(machine, transfer).text);
    block_add(table, STYLE_PLAIN, "%s%s, %s engine", result->pattern == TRAFFIC_CONCURRENT ? "joint " : "",
              op_names[transfer->op], engine_names[transfer->engine]);
    block_add(table, STYLE_PLAIN, "%s", text_bytes(transfer->bytes).text)->number = (double)transfer->bytes;
    block_add_number(table, result->baseline_gb_s, 2);
    block_add_number(table, result->peak_gb_s, 2);
    Cell *change = block_add(table, part_verdict_style(result->verdict), "%+.1f", percent);
    change->number = percent;
    change->result = result;
}

void compare_figures(Page *page)
{
    const Report *report = page->report;
    const Result **moved = (const Result **)allocate((size_t)report->result_count, sizeof(Result *));
    int count = 0;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        double change = fabs(share_of_before(result) - 1);
        if (shows_all(page) ? change >= 0 : change > LINK_NOISE)
            moved[count++] = result;
    }
    qsort((void *)moved, (size_t)count, sizeof(Result *), most_moved_first);
    int shown = shows_all(page) ? count : MIN(count, ROWS_MAX);
    Block *table = count == 0 ? nullptr
                              : document_table(&page->document, "Peaks that moved",
                                               (Names){"Path", "Work", "Size", "Before GB/s", "After GB/s",
                                                       "Change %", nullptr});
    for (int i = 0; i < shown; i++)
        add_figure(table, &report->machine, moved[i]);
    tell_of_rest(page, count - shown, "moved");
    free((void *)moved);
}

static double percent_of_before(const Result *result)
{
    return 100 * share_of_before(result);
}

static void add_matrix(Page *page)
{
    bool fits =
        page->report->machine.device_count <= TEXT_MATRIX_DEVICES_MAX || page->options->format == FORMAT_HTML;
    if (fits && !shows_all(page))
        part_worst_matrix(page, "After as % of before: the lowest peak of each pair", percent_of_before, 0);
}

static bool has_problems(const Report *report)
{
    return report_gravest_finding(report) || report->obstacle[0];
}

static void summarise(Page *page)
{
    const Report *report = page->report;
    int unreadable = 0;
    int alike = 0;
    for (int i = 0; i < report->source_count; i++) {
        unreadable += report->sources[i].error[0] != '\0';
        alike += report->sources[i].compared > 0;
    }
    if (has_problems(report))
        part_summary(page);
    else if (unreadable > 0 || report->cut_short)
        document_paragraph(&page->document, STYLE_WARN, "incomplete: %d of %d files could be read%s",
                           report->source_count - unreadable, report->source_count,
                           report->cut_short ? ", but a run was cut short" : "");
    else if (is_fleet(report) || report->source_count < 2)
        document_paragraph(&page->document, STYLE_GOOD,
                           "ok: no host is odd; %d of %d had others like them to compare with", alike,
                           report->source_count);
    else
        document_paragraph(&page->document, STYLE_GOOD,
                           "ok: nothing fell beyond noise; %d of %d figures were compared",
                           report->sources[1].compared, report->sources[1].figures);
}

static void fill_compare(Page *page)
{
    add_sources(page);
    add_matrix(page);
    compare_figures(page);
    compare_changes(page);
    part_findings(page);
    if (page->options->format != FORMAT_HTML && !has_problems(page->report))
        summarise(page);
}

const View compare_view = {.command = "compare",
                           .fill = fill_compare,
                           .summarise = summarise,
                           .lists_findings = true,
                           .csv_tables = true};
