/* all: a row for each kind of test and engine, over all the GPUs or pairs that it ran on. */
#include "display/views/workloads.h"

#include "base/median.h"

#include <math.h>
#include <stdlib.h>

static bool is_a_time(const Result *result)
{
    return result->transfer.op == OP_CHASE ||
           names_find(latency_test_names, result->transfer.test) != UNKNOWN;
}

static void place_result(const Machine *machine, const Result *result, Place *place)
{
    const Transfer *transfer = &result->transfer;
    TEXT_SET(place->table,
             is_a_time(result) ? "Latency (ns)" : "Bandwidth (GB/s; copies that run at once are added up)");
    TEXT_FORMAT(place->row.name.text, "%s %d %d %s", transfer->test, transfer->engine, transfer->by,
                transfer->fixed_size ? workloads_size(transfer->bytes).text : "");
    place->column.rank = (uint64_t)transfer->src * (uint64_t)machine->device_count + (uint64_t)transfer->dst;
}

static double figure_of(const Result *result)
{
    return is_a_time(result) ? result->latency_ns : workloads_together_gb_s(result);
}

static void add_test(Block *table, const Machine *machine, const Transfer *transfer)
{
    bool peers = transfer->op == OP_COPY && transfer->src != transfer->dst &&
                 machine_is_gpu(machine, transfer->src) == machine_is_gpu(machine, transfer->dst);
    block_add(table, STYLE_PLAIN, "%s", transfer->test);
    block_add(table, STYLE_PLAIN, "%s", workloads_engine(transfer->engine));
    block_add(table, STYLE_PLAIN, "%s", peers || transfer->by == BY_DST ? by_names[transfer->by] : "");
    block_add(table, STYLE_PLAIN, "%s", text_bytes(transfer->bytes).text);
}

static void add_row(Block *table, const Machine *machine, const Pivot *pivot, int row)
{
    double *figures = allocate((size_t)pivot->column_count, sizeof(double));
    const Result *shown = nullptr; /* a failure if there is one, and else one with figures if there is one */
    int planned = 0;
    int count = 0;
    for (int column = 0; column < pivot->column_count; column++) {
        const Result *result = pivot_cell(pivot, row, column);
        if (!result)
            continue;
        planned++;
        if (result->status == STATUS_OK)
            figures[count++] = figure_of(result);
        if (!shown || result_failed(result) || (result->status == STATUS_OK && !result_failed(shown)))
            shown = result;
    }
    if (shown) {
        int decimals = is_a_time(shown) ? 0 : 2;
        /* A batch's total would be short of the copy that failed. */
        bool has_figures = count > 0 && !(result_failed(shown) &&
                                          names_find(batch_test_names, shown->transfer.test) != UNKNOWN);
        double median = median_by_sorting(figures, count);
        add_test(table, machine, &shown->transfer);
        block_add_number(table, has_figures ? median : NAN, decimals);
        part_figure(table, shown, figures[0], decimals);
        block_add_number(table, has_figures ? figures[count - 1] : NAN, decimals);
        block_add(table, count == planned ? STYLE_PLAIN : STYLE_WARN, "%d of %d", count, planned);
    }
    free(figures);
}

static void show_figures(Page *page, const Pivot *pivot)
{
    Block *table = document_table(
        &page->document, pivot->title,
        (Names){"Test", "Engine", "By", "Size", "Median", "Lowest", "Highest", "Measured", nullptr});
    for (int row = 0; row < pivot->row_count; row++)
        add_row(table, &page->report->machine, pivot, row);
}

static void fill_all(Page *page)
{
    pivot_each(page, place_result, show_figures);
    workloads_end(page);
}

const View all_view = {.command = "all", .fill = fill_all};
