/* sweep: for each GPU, the rate at each size, and the sizes at which each curve nears its peak. */
#include "display/views/workloads.h"

#include <math.h>

static const char *const directions[SWEEP_TEST_COUNT] = {"Host to device", "Device to host", "Within device"};

static const char *manner(const Machine *machine, const Transfer *transfer)
{
    bool mapped = transfer->engine == ENGINE_CPU && transfer->src != transfer->dst &&
                  machine_is_gpu(machine, workload_subject(machine, transfer));
    return mapped ? "mapped" : workloads_engine(transfer->engine);
}

static void place_copy(const Machine *machine, const Result *result, Place *place)
{
    const Transfer *transfer = &result->transfer;
    int test = names_find(sweep_test_names, transfer->test);
    if (test == UNKNOWN)
        return;
    const Device *subject = &machine->devices[workload_subject(machine, transfer)];
    TEXT_SET(place->table, device_label(subject).text);
    place->row = (Label){workloads_size(transfer->bytes), transfer->bytes};
    TEXT_SET(place->column.name.text, directions[test]);
    if (transfer->engine != ENGINE_COPY || transfer->memory == MEMORY_PAGEABLE)
        TEXT_APPEND(place->column.name.text, " (%s)", manner(machine, transfer));
}

/* Where that is the smallest size measured, a smaller one may reach the rate too. */
static void add_knee(Block *table, const Pivot *pivot, int64_t bytes)
{
    if (bytes == UNKNOWN)
        block_add_number(table, NAN, 0);
    else
        block_add(table, STYLE_PLAIN, "%s%s", workloads_size((uint64_t)bytes).text,
                  (uint64_t)bytes == pivot->rows[0].rank ? " or less" : "")
            ->number = (double)bytes;
}

static Curve curve_in(const Report *report, const Pivot *pivot, int column)
{
    int row = 0;
    while (!pivot_cell(pivot, row, column))
        row++;
    return curve_of(report->results, report->result_count, &pivot_cell(pivot, row, column)->transfer);
}

static void show_device(Page *page, const Pivot *pivot)
{
    /* The kind of memory is the whole run's, and a copy with the host comes first. */
    char title[sizeof(Place)];
    TEXT_FORMAT(title, "%s, %s memory (GB/s, bytes counted once)", pivot->title,
                memory_kind_names[page->report->results[0].transfer.memory]);
    Pivot rates = *pivot;
    rates.title = title;
    workloads_rates(page, &rates, "Size", true);
    if (pivot->row_count < 2)
        return;
    Block *table = document_table(&page->document, nullptr,
                                  (Names){"Link", "Peak GB/s", "Half of peak at", "90% of peak at", nullptr});
    for (int column = 0; column < pivot->column_count; column++) {
        Curve curve = curve_in(page->report, pivot, column);
        block_add(table, STYLE_PLAIN, "%s", pivot->columns[column].name.text);
        block_add_number(table, curve.peak_gb_s, 2);
        add_knee(table, pivot, curve.half_peak_bytes);
        add_knee(table, pivot, curve.ninety_percent_bytes);
    }
}

static void fill_sweep(Page *page)
{
    pivot_each(page, place_copy, show_device);
    workloads_end(page);
}

const View sweep_view = {.command = "sweep", .fill = fill_sweep};
