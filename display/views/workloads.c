#include "display/views/workloads.h"

#include <inttypes.h>
#include <math.h>

Phrase workloads_size(uint64_t bytes)
{
    static const char *const units[] = {"bytes", "KiB", "MiB", "GiB"};
    size_t unit = 0;
    for (; bytes && bytes % KIB == 0 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= KIB;
    Phrase size;
    TEXT_FORMAT(size.text, "%" PRIu64 " %s", bytes, bytes == 1 && unit == 0 ? "byte" : units[unit]);
    return size;
}

Label workloads_device(const Machine *machine, int index)
{
    Label label = {.rank = (uint64_t)index};
    TEXT_FORMAT(label.name.text, "%s %d", device_kind_label(&machine->devices[index]), index);
    return label;
}

const char *workloads_engine(Engine engine)
{
    return engine == ENGINE_COPY ? "runtime" : engine_names[engine];
}

double workloads_together_gb_s(const Result *result)
{
    return result->pattern == TRAFFIC_CONCURRENT ? result->round_gb_s : result->mean_gb_s;
}

void workloads_rates(Page *page, const Pivot *pivot, const char *corner, bool ranked_by_size)
{
    Block *table = pivot_table(page, pivot, corner, nullptr);
    table->bar_column = ranked_by_size && pivot->row_count > 1;
    for (int row = 0; row < pivot->row_count; row++) {
        const Label *label = &pivot->rows[row];
        block_add(table, STYLE_PLAIN, "%s", label->name.text)->number =
            ranked_by_size ? (double)label->rank : NAN;
        for (int column = 0; column < pivot->column_count; column++) {
            const Result *result = pivot_cell(pivot, row, column);
            part_figure(table, result, result ? result->mean_gb_s : NAN, 2);
        }
    }
}

void workloads_end(Page *page)
{
    if (page->options->format == FORMAT_TEXT && !page->options->terminal)
        part_reasons(page);
}
