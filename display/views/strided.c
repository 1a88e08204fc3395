/* strided: a row for each step of each round trip. */
#include "display/views/workloads.h"

#include "base/clock.h"

#include <inttypes.h>
#include <string.h>

static void add_step(Block *table, const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    uint64_t element_bytes = MAX(transfer->width, 1);
    uint64_t count = transfer->bytes / element_bytes;
    const char *step = strchrnul(transfer->test, '/');
    block_add(table, STYLE_PLAIN, "%s",
              workloads_device(machine, workload_subject(machine, transfer)).name.text);
    block_add(table, STYLE_PLAIN, "%.*s", (int)(step - transfer->test), transfer->test);
    block_add_number(table, (double)count, 0);
    block_add(table, STYLE_PLAIN, "%s", *step ? step + 1 : "");
    block_add(table, STYLE_PLAIN, "%" PRIu64 " to %" PRIu64, transfer->src_pitch / element_bytes,
              transfer->dst_pitch / element_bytes);
    block_add(table, STYLE_PLAIN, "%s", workloads_engine(transfer->engine));
    part_figure(table, result, result->mean_ns / NS_PER_US, 2);
    part_figure(table, result, result->mean_gb_s, 3);
    if (result->status == STATUS_OK)
        block_add(table, STYLE_GOOD, "exact");
    else
        block_add(table, result_failed(result) ? STYLE_BAD : STYLE_FAINT, "%s", status_names[result->status]);
}

static void fill_strided(Page *page)
{
    const Report *report = page->report;
    Block *table = document_table(
        &page->document, "Strided round trip (elements counted once, gaps not counted)",
        (Names){"Device", "Type", "Count", "Step", "Stride", "Engine", "Time us", "GB/s", "Data", nullptr});
    for (int i = 0; i < report->result_count; i++)
        add_step(table, &report->machine, &report->results[i]);
    workloads_end(page);
}

const View strided_view = {.command = "strided", .fill = fill_strided};
