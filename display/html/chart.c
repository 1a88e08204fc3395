/* A table's figures as curves against its first column, with the limit of the link that they crossed. */
#include "display/html/html.h"
#include "model/route.h"

#include <math.h>
#include <string.h>

#define WIDTH 520
#define HEIGHT 270
#define LEFT 48
#define RIGHT (WIDTH - 28)
#define TOP 16
#define BOTTOM (HEIGHT - 26)
#define SERIES_MAX 4
#define X_TICKS 5
#define X_TICKS_CHARACTERS 60
#define Y_TICKS 5

typedef struct Chart {
    FILE *out;
    const Machine *machine;
    const Block *block;
    int columns[SERIES_MAX];
    int column_count;
    int last_row;
    bool by_size; /* then the scale is logarithmic */
    double x_low;
    double x_high;
    double y_high;
    double limit; /* NAN where there is none */
} Chart;

static const Result *column_result(const Block *block, int column)
{
    for (int row = 1; row < block_row_count(block); row++)
        if (block_cell(block, row, column)->result)
            return block_cell(block, row, column)->result;
    return nullptr;
}

/* Other results over the same link share a chart. Other figures of the same result have other units. */
static bool shares_chart(const Block *block, int column)
{
    const Result *lead = column_result(block, block->bar_column);
    const Result *other = column_result(block, column);
    if (column == block->bar_column || !lead || !other || lead == other)
        return column == block->bar_column;
    const Transfer *a = &lead->transfer;
    const Transfer *b = &other->transfer;
    return (a->src == b->src && a->dst == b->dst) || (a->src == b->dst && a->dst == b->src);
}

/* Rows whose first cells are not numbers are evenly spaced. */
static double x_value(const Chart *chart, int row)
{
    double number = block_cell(chart->block, row, 0)->number;
    return chart->by_size ? log2(fmax(number, 1)) : isnan(number) ? row : number;
}

static double x_of(const Chart *chart, int row)
{
    return LEFT + (RIGHT - LEFT) * (x_value(chart, row) - chart->x_low) / (chart->x_high - chart->x_low);
}

static double y_of(const Chart *chart, double value)
{
    return BOTTOM - (BOTTOM - TOP) * value / chart->y_high;
}

static bool measure(Chart *chart)
{
    const Block *block = chart->block;
    const Result *lead = column_result(block, block->bar_column);
    chart->x_low = chart->x_high = chart->y_high = chart->limit = NAN;
    for (int row = 1; row <= chart->last_row; row++) {
        const Result *result = block_cell(block, row, block->bar_column)->result;
        chart->by_size |= result && block_cell(block, row, 0)->number == (double)result->transfer.bytes;
    }
    for (int row = 1; row <= chart->last_row; row++) {
        chart->x_low = fmin(chart->x_low, x_value(chart, row));
        chart->x_high = fmax(chart->x_high, x_value(chart, row));
    }
    for (int column = 1; column < block->column_count && chart->column_count < SERIES_MAX; column++)
        if (shares_chart(block, column)) {
            chart->columns[chart->column_count++] = column;
            chart->y_high = fmax(chart->y_high, block_column_max(block, column));
        }
    if (!(chart->y_high > 0 && chart->x_high > chart->x_low))
        return false;
    if (lead)
        chart->limit = route_ceiling_gb_s(chart->machine, &lead->transfer) * (lead->transfer.two_way ? 2 : 1);
    chart->y_high = 1.1 * fmax(chart->y_high, chart->limit);
    return isfinite(chart->y_high);
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least)
{
    double power = pow(10, floor(log10(least)));
    double lead = least / power;
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static void put_axes(const Chart *chart)
{
    FILE *out = chart->out;
    double step = round_step(chart->y_high / Y_TICKS);
    for (int i = 0; i <= Y_TICKS && i * step <= chart->y_high; i++) {
        double y = y_of(chart, i * step);
        fprintf(out, "<path class=rule d=\"M%d %.0fH%d\"/><text class=end x=%d y=%.0f>%g</text>\n", LEFT, y,
                RIGHT, LEFT - 6, y + 4, i * step);
    }
    if (chart->by_size)
        fprintf(out, "<text class=end x=%d y=%d>GB/s</text>\n", LEFT - 6, TOP - 4);
    double free_from = -WIDTH;
    for (int row = 1; row <= chart->last_row; row++) {
        const char *label = block_cell(chart->block, row, 0)->text;
        double room = (RIGHT - LEFT) * fmax(1.0 / (X_TICKS + 1), (double)strlen(label) / X_TICKS_CHARACTERS);
        double x = x_of(chart, row);
        if (x < free_from)
            continue;
        fprintf(out, "<path class=rule d=\"M%.0f %dv5\"/><text x=%.0f y=%d>", x, BOTTOM, x, BOTTOM + 18);
        html_text(out, "%s", label);
        fputs("</text>\n", out);
        free_from = x + room;
    }
}

/* A row without a figure breaks the line. */
static void put_curve(const Chart *chart, int series)
{
    FILE *out = chart->out;
    int column = chart->columns[series];
    fprintf(out, "<path class=\"curve s%d\" d=\"", series);
    bool drawing = false;
    for (int row = 1; row <= chart->last_row; row++) {
        double value = block_cell(chart->block, row, column)->number;
        if (!isnan(value))
            fprintf(out, "%c%.0f %.0f%s", drawing ? 'L' : 'M', x_of(chart, row), y_of(chart, value),
                    drawing ? "" : "h0");
        drawing = !isnan(value);
    }
    fputs("\"/>\n", out);
    for (int row = 1; row <= chart->last_row; row++) {
        const Cell *cell = block_cell(chart->block, row, column);
        ResultVerdict verdict = cell->style == STYLE_BAD ? VERDICT_FAIL : html_verdict_of(cell->result);
        if (verdict > VERDICT_PASS)
            fprintf(out, "<text class=\"mark %s\" x=%.0f y=%.0f>%s</text>", html_verdict_class(verdict),
                    x_of(chart, row), y_of(chart, isnan(cell->number) ? 0 : cell->number) - 6,
                    html_verdict_mark(verdict));
    }
}

bool html_chart(FILE *out, const Page *page, const Block *block)
{
    Chart chart = {out, &page->report->machine, block, .last_row = block_row_count(block) - 1};
    if (block->bar_column == 0 || !measure(&chart))
        return false;
    fprintf(out, "<figure class=chart><svg viewBox=\"0 0 %d %d\" role=img aria-label=\"", WIDTH, HEIGHT);
    html_text(out, "Curves of the table beside: %s", block->title);
    fputs("\">\n", out);
    put_axes(&chart);
    if (!isnan(chart.limit))
        fprintf(out,
                "<path class=limit d=\"M%d %.0fH%d\"/><text class=start x=%d y=%.0f>the link's limit, "
                "%.1f GB/s</text>\n",
                LEFT, y_of(&chart, chart.limit), RIGHT, LEFT + 4, y_of(&chart, chart.limit) - 5, chart.limit);
    for (int i = 0; i < chart.column_count; i++)
        put_curve(&chart, i);
    fputs("</svg><figcaption>", out);
    for (int i = 0; i < chart.column_count; i++) {
        fprintf(out,
                "<span><svg class=key viewBox=\"0 0 28 8\"><path class=\"curve s%d\" d=\"M2 4h24\"/></svg>",
                i);
        html_text(out, "%s", block_cell(block, 0, chart.columns[i])->text);
        fputs("</span>", out);
    }
    fputs("</figcaption></figure>\n", out);
    return true;
}
