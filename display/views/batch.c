/* batch: a table for each test and engine, with each copy's rate, their sum, and their rate together. */
#include "display/views/workloads.h"

#include <math.h>

static const char *const titles[BATCH_TEST_COUNT] = {
    "All to host",
    "Host to all",
    "Both ways with the host, summed",
    "All to all, row to column",
    "All to one, column to row",
    "One to all, row to column",
};

static void place_copy(const Machine *machine, const Result *result, Place *place)
{
    const Transfer *transfer = &result->transfer;
    int test = names_find(batch_test_names, transfer->test);
    if (test == UNKNOWN)
        return;
    TEXT_FORMAT(place->table, "%s: %s%s", titles[test], engine_names[transfer->engine],
                transfer->engine == ENGINE_COPY ? " engine" : "");
    if (test >= BATCH_ALL_TO_ALL)
        TEXT_APPEND(place->table, ", %s",
                    transfer->by == BY_SRC ? "the source writes" : "the destination reads");
    if (transfer->fixed_size)
        TEXT_APPEND(place->table, ", %s", workloads_size(transfer->bytes).text);
    TEXT_APPEND(place->table, " (GB/s)");
    if (test < BATCH_ALL_TO_ALL) {
        TEXT_SET(place->row.name.text, "Host");
        place->column = workloads_device(machine, workload_subject(machine, transfer));
    } else {
        place->row = workloads_device(machine, test == BATCH_ALL_TO_ONE ? transfer->dst : transfer->src);
        place->column = workloads_device(machine, test == BATCH_ALL_TO_ONE ? transfer->src : transfer->dst);
    }
}

typedef struct Total {
    const Result *sample;  /* one that has figures */
    const Result *failure; /* with which a total would be short of a copy */
    double sum_gb_s;
} Total;

static void total_add(Total *total, const Result *result)
{
    if (result && result_failed(result))
        total->failure = result;
    if (result && result->status == STATUS_OK) {
        total->sample = result;
        total->sum_gb_s += result->mean_gb_s;
    }
}

/* It is no one result's figure, so it takes no result's verdict. */
static void add_sum(Block *table, const Result *sample, double figure, int decimals)
{
    part_figure(table, sample, figure, decimals)->result = nullptr;
}

static void add_total(Block *table, const Total *total, bool is_whole_round)
{
    const Result *result = total->failure ? total->failure : total->sample;
    add_sum(table, result, total->sum_gb_s, 2);
    if (!is_whole_round) {
        block_add(table, STYLE_PLAIN, "%s", "");
        block_add(table, STYLE_PLAIN, "%s", "");
        return;
    }
    add_sum(table, result, result ? workloads_together_gb_s(result) : NAN, 2);
    add_sum(table, result, result ? 100 * result->overlap : NAN, 0);
}

static bool is_one_round(const Pivot *pivot)
{
    for (int column = 0; column < pivot->column_count; column++)
        if (pivot_cell(pivot, 0, column))
            return names_find(batch_test_names, pivot_cell(pivot, 0, column)->transfer.test) ==
                   BATCH_ALL_TO_ALL;
    return false;
}

static void show_test(Page *page, const Pivot *pivot)
{
    Block *table = pivot_table(page, pivot, "", (Names){"Sum", "Together", "Overlap %", nullptr});
    table->one_scale = true;
    bool rows_ran_together = pivot->row_count > 1 && is_one_round(pivot);
    Total whole = {};
    for (int row = 0; row < pivot->row_count; row++) {
        Total total = {};
        block_add(table, STYLE_STRONG, "%s", pivot->rows[row].name.text);
        for (int column = 0; column < pivot->column_count; column++) {
            const Result *result = pivot_cell(pivot, row, column);
            part_figure(table, result, result ? result->mean_gb_s : NAN, 2);
            total_add(&total, result);
            total_add(&whole, result);
        }
        add_total(table, &total, !rows_ran_together);
    }
    if (!rows_ran_together)
        return;
    block_add(table, STYLE_STRONG, "All");
    for (int column = 0; column < pivot->column_count; column++) {
        Total arriving = {};
        for (int row = 0; row < pivot->row_count; row++)
            total_add(&arriving, pivot_cell(pivot, row, column));
        add_sum(table, arriving.failure ? arriving.failure : arriving.sample, arriving.sum_gb_s, 2);
    }
    add_total(table, &whole, true);
}

static bool any_ran_apart(const Report *report)
{
    for (const Result *result = report->results; result < report->results + report->result_count; result++)
        if (result->status == STATUS_OK && result->pattern == TRAFFIC_CONCURRENT &&
            result->overlap < OVERLAP_ENOUGH)
            return true;
    return false;
}

static void fill_batch(Page *page)
{
    pivot_each(page, place_copy, show_test);
    document_paragraph(&page->document, STYLE_FAINT,
                       "Sum adds the rates, and overstates where copies end apart. Together is all their "
                       "bytes over their common span.");
    if (any_ran_apart(page->report))
        document_paragraph(&page->document, STYLE_WARN,
                           "Where overlap is under %.0f%%, copies took turns. Each figure is then a copy's "
                           "bytes over the common span, not its link's rate.",
                           100 * OVERLAP_ENOUGH);
    workloads_end(page);
}

const View batch_view = {.command = "batch", .fill = fill_batch};
