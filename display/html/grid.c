/* Tables and heat maps. Blue says how large a figure is; red and amber are kept for verdicts. */
#include "display/html/html.h"

#include <math.h>
#include <stdlib.h>

#define HEAT_STEPS 5
#define DENSE_COLUMNS 20

/* Each failing cell explains itself when pointed at, until there are too many for that to help. */
#define HINTS_MAX 256

typedef struct Grid {
    FILE *out;
    const Machine *machine;
    const Block *block;
    bool *numeric; /* for each column */
    bool dense;    /* so wide that decimals give way */
    double hottest;
    int hints;
} Grid;

/* A copy within one memory is many times faster than any link, and would leave every link the same colour. */
static bool sets_scale(const Cell *cell)
{
    return cell->result && cell->result->transfer.src != cell->result->transfer.dst;
}

static double find_hottest(const Block *block)
{
    double hottest = NAN;
    for (int i = 0; (block->kind == BLOCK_MATRIX || block->one_scale) && i < block->cell_count; i++)
        if (sets_scale(&block->cells[i]))
            hottest = fmax(hottest, block->cells[i].number);
    return hottest;
}

static void put_hint(Grid *grid, const Result *result)
{
    if (grid->hints++ >= HINTS_MAX)
        return;
    fputs(" title=\"", grid->out);
    html_text(grid->out, "%s: %s", transfer_label(grid->machine, &result->transfer).text,
              result->note[0] ? result->note : html_outcome(result).text);
    fputc('"', grid->out);
}

static void put_cell(Grid *grid, const Cell *cell, int column)
{
    FILE *out = grid->out;
    ResultVerdict verdict = html_verdict_of(cell->result);
    bool word = column == 0 || grid->block->kind != BLOCK_MATRIX ? !grid->numeric[column] : false;
    double heat = cell->number / grid->hottest;
    if (verdict > VERDICT_PASS) {
        fprintf(out, "<td class=\"lit %s\"", html_verdict_class(verdict));
        put_hint(grid, cell->result);
    } else if (sets_scale(cell) && heat >= 0 && cell->style == STYLE_PLAIN) {
        fprintf(out, "<td class=h%d", (int)fmin(heat * HEAT_STEPS, HEAT_STEPS - 1));
    } else if (word || cell->style != STYLE_PLAIN) {
        fprintf(out, "<td class=\"%s%s\"", word ? "word " : "", html_style_class(cell->style));
    } else {
        fputs("<td", out);
    }
    fprintf(out, ">%s", grid->dense && isnan(cell->number) ? "" : html_verdict_mark(verdict));
    if (grid->dense && cell->result && cell->number >= 10)
        fprintf(out, "%.0f", cell->number);
    else
        html_text(out, "%s", cell->text);
}

/* A label takes the gravest verdict of its line, which leads the eye to the cell. */
static void put_label(const Grid *grid, int row, int column)
{
    const Block *block = grid->block;
    ResultVerdict gravest = VERDICT_NONE;
    int length = block->kind != BLOCK_MATRIX ? 0 : row ? block->column_count : block_row_count(block);
    for (int i = 1; i < length; i++)
        gravest = MAX(gravest, html_verdict_of(block_cell(block, row ? row : i, row ? i : column)->result));
    const char *class = gravest > VERDICT_PASS                                  ? html_verdict_class(gravest)
                        : block->kind != BLOCK_MATRIX && !grid->numeric[column] ? "word"
                                                                                : nullptr;
    fprintf(grid->out, class ? "<th class=%s>" : "<th>%s", class ? class : "");
    html_text(grid->out, "%s", block_cell(block, row, column)->text);
}

void html_grid(FILE *out, const Page *page, const Block *block)
{
    bool matrix = block->kind == BLOCK_MATRIX;
    Grid grid = {out,
                 &page->report->machine,
                 block,
                 .numeric = allocate((size_t)block->column_count, sizeof(bool)),
                 .dense = block->column_count > DENSE_COLUMNS,
                 .hottest = find_hottest(block)};
    for (int column = 0; column < block->column_count; column++)
        grid.numeric[column] = !isnan(block_column_max(block, column));
    fprintf(out, "<div class=scroll><table class=\"%s%s\"><thead>", matrix ? "matrix" : "list",
            grid.dense ? " dense" : "");
    /* HTML lets rows and cells go unclosed, which saves a third of a large matrix. */
    for (int row = 0; row < block_row_count(block); row++) {
        fputs(row == 1 ? "<tbody><tr>" : "<tr>", out);
        for (int column = 0; column < block->column_count; column++)
            if (row == 0 || (matrix && column == 0))
                put_label(&grid, row, column);
            else
                put_cell(&grid, block_cell(block, row, column), column);
        fputc('\n', out);
    }
    fputs("</table></div>\n", out);
    free(grid.numeric);
}
