/* -s with -d, -b, -k, -K, -r and -w: a table of sizes for each pair. */
#include "base/clock.h"
#include "display/views/classic.h"

#include <stdlib.h>

#define RULE "================"
#define PEAK_COLUMN 4

static const char *work_name(const Transfer *transfer)
{
    if (transfer->op != OP_COPY)
        return transfer->op == OP_FILL ? "Write" : "Read";
    return transfer->two_way ? "Bidirectional" : "Unidirectional";
}

static void add_end(Block *lines, const Machine *machine, const char *end, int device)
{
    block_add(lines, STYLE_PLAIN, RULE " %s Device Id: %d %s Device Type: %s " RULE, end, device, end,
              machine_is_gpu(machine, device) ? "Gpu" : "Cpu");
}

static Block *add_table(Page *page, const Transfer *transfer)
{
    const Machine *machine = &page->report->machine;
    Block *lines = classic_lines(page);
    if (lines) {
        block_add(lines, STYLE_STRONG, RULE "    %s Benchmark Result    " RULE, work_name(transfer));
        add_end(lines, machine, "Src", transfer->src);
        add_end(lines, machine, "Dst", transfer->dst);
        classic_blank(lines);
    }
    char title[2 * sizeof(Phrase)];
    TEXT_FORMAT(title, "%s: %s", work_name(transfer), transfer_label(machine, transfer).text);
    Block *table = document_table(
        &page->document, title,
        (Names){"Data Size", "Avg Time(us)", "Avg BW(GB/s)", "Min Time(us)", "Peak BW(GB/s)", nullptr});
    table->classic_width = CLASSIC_TABLE_WIDTH;
    table->bar_column = PEAK_COLUMN;
    return table;
}

static void add_row(Block *table, const Result *result)
{
    uint64_t bytes = result->transfer.bytes;
    block_add(table, STYLE_PLAIN, "%s", classic_size(bytes).text)->number = (double)bytes;
    part_figure(table, result, result->mean_ns / NS_PER_US, 3);
    part_figure(table, result, classic_rate(result, result->mean_gb_s), 3);
    part_figure(table, result, result->min_ns / NS_PER_US, 3);
    part_figure(table, result, classic_rate(result, result->peak_gb_s), 3);
}

/* Tables stand in the order of their first results, which in a concurrent run are interleaved. */
static void fill_pairs(Page *page)
{
    const Report *report = page->report;
    size_t side = (size_t)report->machine.device_count;
    Block **tables = allocate(2 * side * side, sizeof(Block *)); /* a pair may have a read and a write */
    classic_head(page);
    for (int i = 0; i < report->result_count; i++) {
        const Transfer *transfer = &report->results[i].transfer;
        size_t pair = (size_t)transfer->src * side + (size_t)transfer->dst;
        Block **table = &tables[2 * pair + (transfer->op == OP_FILL)];
        if (!*table)
            *table = add_table(page, transfer);
        add_row(*table, &report->results[i]);
    }
    classic_lines(page);
    classic_explain_local(page);
    free(tables);
}

const View pairs_view = {.command = "pairs", .fill = fill_pairs, .rates_host_links = true};
