/* latency: the matrix of pointer chases, and a row for each round trip. */
#include "display/views/workloads.h"

#include "base/clock.h"

#include <math.h>

static void place_chase(const Machine *machine, const Result *result, Place *place)
{
    const Transfer *transfer = &result->transfer;
    if (transfer->op != OP_CHASE)
        return;
    TEXT_SET(place->table, "Pointer chase by each row in the memory of each column");
    if (transfer->fixed_size)
        TEXT_APPEND(place->table, ", over %s", workloads_size(transfer->bytes).text);
    TEXT_APPEND(place->table, " (ns)");
    place->row = workloads_device(machine, transfer->dst);
    place->column = workloads_device(machine, transfer->src);
}

static void show_chases(Page *page, const Pivot *pivot)
{
    Block *matrix = pivot_table(page, pivot, "", nullptr);
    matrix->one_scale = true;
    for (int row = 0; row < pivot->row_count; row++) {
        block_add(matrix, STYLE_STRONG, "%s", pivot->rows[row].name.text);
        for (int column = 0; column < pivot->column_count; column++) {
            const Result *result = pivot_cell(pivot, row, column);
            part_figure(matrix, result, result ? result->latency_ns : NAN, 1);
        }
    }
}

static void add_round_trip(Block *table, const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    block_add(table, STYLE_PLAIN, "%s", workloads_device(machine, transfer->src).name.text);
    block_add(table, STYLE_PLAIN, "%s", workloads_device(machine, transfer->dst).name.text);
    block_add(table, STYLE_PLAIN, "%s", workloads_engine(transfer->engine));
    block_add(table, STYLE_PLAIN, "%s", workloads_size(transfer->bytes).text);
    part_figure(table, result, result->latency_ns / NS_PER_US, 2);
    part_figure(table, result, result->p99_ns / NS_PER_US, 2);
    part_figure(table, result, result->samples, 0);
}

static void fill_latency(Page *page)
{
    const Report *report = page->report;
    pivot_each(page, place_chase, show_chases);
    Block *table = nullptr;
    for (int i = 0; i < report->result_count; i++) {
        if (report->results[i].transfer.op == OP_CHASE)
            continue;
        if (!table)
            table = document_table(&page->document,
                                   "Round trip of a small copy, from submitting it to seeing it done",
                                   (Names){"From", "To", "Engine", "Size", "Median us", "99th percentile us",
                                           "Samples", nullptr});
        add_round_trip(table, &report->machine, &report->results[i]);
    }
    workloads_end(page);
}

const View latency_view = {.command = "latency", .fill = fill_latency};
