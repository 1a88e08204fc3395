/* history: each link's newest rate beside its past. */
#include "display/parts.h"
#include "display/view.h"

#include <math.h>
#include <string.h>

#define SPARK_WIDTH 20
#define SPARK_LEVELS 8

/* A spark line's lowest mark is this share of the link's best, so noise looks flat and a loss does not. */
#define SPARK_FLOOR 0.6

/* Points from `first` up to `end`, as one. */
static TrendPoint join(const Result *result, int first, int end)
{
    TrendPoint all = {.min_gb_s = NAN, .max_gb_s = NAN};
    double weight = 0;
    for (int i = first; i < end; i++) {
        const TrendPoint *point = &result->trend[i];
        all.probes += point->probes;
        all.faults += point->faults;
        all.min_gb_s = fmin(all.min_gb_s, point->min_gb_s);
        all.max_gb_s = fmax(all.max_gb_s, point->max_gb_s);
        if (!isnan(point->mean_gb_s)) {
            all.mean_gb_s += point->mean_gb_s * (double)point->probes;
            weight += (double)point->probes;
        }
    }
    all.mean_gb_s = weight > 0 ? all.mean_gb_s / weight : NAN;
    return all;
}

static void add_spark(Block *table, const Page *page, const Result *result, double best_gb_s)
{
    static Names blocks = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static Names plain = {"_", ".", ",", ":", "o", "O", "8", "#"};
    bool unicode = page->options->unicode || page->options->format == FORMAT_MARKDOWN ||
                   page->options->format == FORMAT_HTML;
    int width = MIN(result->trend_count, SPARK_WIDTH);
    char line[SPARK_WIDTH * sizeof "█"] = "";
    for (int i = 0; i < width; i++) {
        double gb_s =
            join(result, i * result->trend_count / width, (i + 1) * result->trend_count / width).mean_gb_s;
        double height = (gb_s / best_gb_s - SPARK_FLOOR) / (1 - SPARK_FLOOR) * SPARK_LEVELS;
        int level = (int)fmin(fmax(height, 0), SPARK_LEVELS - 1);
        TEXT_APPEND(line, "%s", isnan(gb_s) ? "x" : (unicode ? blocks : plain)[level]);
    }
    block_add(table, STYLE_PLAIN, "%s", line);
}

static Style style_of(const Result *result)
{
    bool at_fault = result->trend_count > 0 && result->trend[result->trend_count - 1].faults > 0;
    return result->verdict == VERDICT_FAIL ? STYLE_BAD : at_fault ? STYLE_WARN : STYLE_PLAIN;
}

static void add_row(Block *table, const Page *page, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    const Device *devices = page->report->machine.devices;
    TrendPoint all = join(result, 0, result->trend_count);
    block_add(table, STYLE_PLAIN, "%s", device_key(&devices[transfer->src]).text);
    block_add(table, STYLE_PLAIN, "%s", device_key(&devices[transfer->dst]).text);
    block_add(table, STYLE_PLAIN, "%s %s%s%s", engine_names[transfer->engine],
              text_bytes(transfer->bytes).text, transfer->two_way ? ", two-way" : "",
              transfer->by == BY_DST ? ", by dst" : "");
    part_figure(table, result, result->peak_gb_s, 1);
    block_add_number(table, result->baseline_gb_s, 1);
    double change = round(1000 * (result->peak_gb_s / result->baseline_gb_s - 1)) / 10;
    block_add_number(table, change == 0 ? 0 : change, 1)->style = style_of(result);
    block_add_number(table, all.min_gb_s, 1);
    block_add_number(table, all.max_gb_s, 1);
    block_add_number(table, (double)all.probes, 0);
    block_add_number(table, (double)all.faults, 0)->style = all.faults ? STYLE_WARN : STYLE_PLAIN;
    if (page->options->format == FORMAT_CSV)
        block_add(table, STYLE_PLAIN, "%s", result->time);
    else
        add_spark(table, page, result, all.max_gb_s);
}

static void add_span(Page *page)
{
    const Report *report = page->report;
    const char *first = "";
    const char *last = "";
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (result->trend_count > 0 && (!first[0] || strcmp(result->trend->time, first) < 0))
            first = result->trend->time;
        if (strcmp(result->time, last) > 0)
            last = result->time;
    }
    if (report->result_count == 0)
        document_paragraph(&page->document, STYLE_PLAIN, "No probe has been stored yet.");
    else
        document_paragraph(&page->document, STYLE_PLAIN, "From %s to %s. Rates are peaks, in GB/s.", first,
                           last);
}

static void fill(Page *page)
{
    const Report *report = page->report;
    add_span(page);
    if (report->result_count > 0 || page->options->format == FORMAT_CSV) {
        Block *table = document_table(
            &page->document, "Trends",
            (Names){"From", "To", "Copy", "Latest", "Baseline", "Change %", "Least", "Most", "Probes",
                    "Faults", page->options->format == FORMAT_CSV ? "Time" : "Trend", nullptr});
        for (int i = 0; i < report->result_count; i++)
            add_row(table, page, &report->results[i]);
    }
    part_findings(page);
}

const View history_view = {.command = "history", .fill = fill, .lists_findings = true, .csv_tables = true};
