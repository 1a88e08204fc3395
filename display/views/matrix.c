/* -a, -A and -v: a cell for each pair of devices. */
#include "display/views/classic.h"

#include <math.h>
#include <stdlib.h>

typedef enum Figure { FIGURE_PEAK, FIGURE_MEAN, FIGURE_VERDICT } Figure;

/* The result behind each cell, row by row; nullptr where nothing was planned. */
typedef struct Grid {
    const Result **cells;
    int side;
} Grid;

static Grid grid_make(const Report *report)
{
    int side = report->machine.device_count;
    return (Grid){allocate((size_t)side * (size_t)side, sizeof(const Result *)), side};
}

static int gravity(const Result *result)
{
    return !result ? 0 : result_failed(result) ? 3 : result->status != STATUS_OK ? 2 : 1;
}

/* Where results share a cell, the worst stands for them all. */
static void grid_put(Grid *grid, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    const Result **cell = &grid->cells[transfer->src * grid->side + transfer->dst];
    if (gravity(result) > gravity(*cell))
        *cell = result;
    if (transfer->two_way)
        grid->cells[transfer->dst * grid->side + transfer->src] = *cell;
}

static void add_cell(Block *matrix, const Result *result, Figure figure)
{
    if (!result || result->status != STATUS_OK) {
        part_figure(matrix, result, NAN, 0);
    } else if (figure == FIGURE_VERDICT) {
        block_add(matrix, STYLE_GOOD, "PASS");
    } else {
        double gb_s = figure == FIGURE_PEAK ? result->peak_gb_s : result->mean_gb_s;
        part_figure(matrix, result, classic_rate(result, gb_s), 3)->style =
            result->transfer.caveats ? STYLE_WARN : STYLE_PLAIN;
    }
}

static void add_matrix(Page *page, const char *title, const Grid *grid, Figure figure)
{
    Block *matrix = part_matrix(page, title);
    matrix->classic_width = CLASSIC_RATE_WIDTH;
    for (int src = 0; src < grid->side; src++) {
        part_matrix_label(matrix, src);
        for (int dst = 0; dst < grid->side; dst++)
            add_cell(matrix, grid->cells[src * grid->side + dst], figure);
    }
}

static void add_rates(Page *page, const Grid *grid, bool two_way, const char *suffix)
{
    for (Figure figure = FIGURE_PEAK; figure <= (page->options->mean ? FIGURE_MEAN : FIGURE_PEAK); figure++) {
        char title[2 * sizeof(Phrase)];
        TEXT_FORMAT(title, "%sdirectional copy %s bandwidth GB/s%s", two_way ? "Bi" : "Uni",
                    figure == FIGURE_PEAK ? "peak" : "average", suffix);
        add_matrix(page, title, grid, figure);
    }
}

/* A matrix's results stand together, and the next matrix has the other direction or meets a pair again. */
static int fill_grid(Grid *grid, const Report *report, int first)
{
    int at = first;
    for (; at < report->result_count; at++) {
        const Transfer *transfer = &report->results[at].transfer;
        if (transfer->two_way != report->results[first].transfer.two_way ||
            grid->cells[transfer->src * grid->side + transfer->dst])
            break;
        grid_put(grid, &report->results[at]);
    }
    return at;
}

static bool has_several_sizes(const Report *report)
{
    for (int i = 1; i < report->result_count; i++) {
        const Transfer *transfer = &report->results[i].transfer;
        if (transfer->fixed_size && transfer->bytes != report->results[0].transfer.bytes)
            return true;
    }
    return false;
}

static void add_all_rates(Page *page)
{
    const Report *report = page->report;
    bool several_sizes = has_several_sizes(report);
    for (int first = 0; first < report->result_count;) {
        const Transfer *leader = &report->results[first].transfer;
        Grid grid = grid_make(report);
        first = fill_grid(&grid, report, first);
        Phrase suffix = {""};
        if (several_sizes)
            TEXT_FORMAT(suffix.text, " at %s", classic_size(leader->bytes).text);
        add_rates(page, &grid, leader->two_way, suffix.text);
        free(grid.cells);
    }
}

/* Pairs that were never planned have no result to give a reason. */
static void explain_gaps(Page *page)
{
    const Report *report = page->report;
    if (report->result_count == 0 || !classic_may_explain(page))
        return;
    Grid grid = grid_make(report);
    bool two_way = view_for(report) == &matrices_view;
    for (int i = 0; i < report->result_count; i++) {
        const Transfer *transfer = &report->results[i].transfer;
        grid_put(&grid, &report->results[i]);
        two_way |= transfer->two_way && transfer->src != transfer->dst;
    }
    bool between_cpus = false;
    bool others = false;
    for (int src = 0; src < grid.side; src++)
        for (int dst = 0; dst < grid.side; dst++) {
            if (grid.cells[src * grid.side + dst] || (src == dst && report->results[0].transfer.two_way))
                continue;
            bool gpu = machine_is_gpu(&report->machine, src) || machine_is_gpu(&report->machine, dst);
            *(gpu ? &others : &between_cpus) = true;
        }
    free(grid.cells);
    if (!between_cpus && !others && !two_way)
        return;
    Block *list = document_add(&page->document, BLOCK_LIST, "Why N/A");
    if (between_cpus)
        block_add(list, STYLE_PLAIN, "CPU to CPU is measured only when named, as in -s 0 -d 0.");
    if (two_way)
        block_add(list, STYLE_PLAIN, "A device has no two-way copy with itself.");
    if (others)
        block_add(list, STYLE_PLAIN, "Pairs that the command line leaves out are not measured.");
}

static void add_reference(Page *page)
{
    classic_devices(page);
    classic_access(page);
    classic_distances(page);
}

static void fill_matrix(Page *page)
{
    const Report *report = page->report;
    bool rates_first = page->options->format == FORMAT_HTML; /* where they stand below the diagram */
    classic_head(page);
    if (!rates_first)
        add_reference(page);
    add_all_rates(page);
    /* Scripts expect both matrices of a run without a mode, even where one device leaves no pair. */
    if (view_for(report) == &matrices_view && report->machine.device_count == 1) {
        Grid grid = grid_make(report);
        add_rates(page, &grid, true, "");
        free(grid.cells);
    }
    classic_explain_local(page);
    explain_gaps(page);
    if (rates_first)
        add_reference(page);
}

static void fill_validation(Page *page)
{
    const Report *report = page->report;
    classic_head(page);
    classic_devices(page);
    classic_access(page);
    Grid grid = grid_make(report);
    for (int i = 0; i < report->result_count; i++)
        grid_put(&grid, &report->results[i]);
    add_matrix(page, "Data Path Validation", &grid, FIGURE_VERDICT);
    free(grid.cells);
    explain_gaps(page);
}

const View matrix_view = {.command = "matrix", .fill = fill_matrix, .rates_host_links = true};
const View matrices_view = {.command = "matrices", .fill = fill_matrix, .rates_host_links = true};
const View bare_matrix_view = {.command = "bare-matrix", .fill = add_all_rates};
const View validate_view = {.command = "validate", .fill = fill_validation};
