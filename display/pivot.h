/* Sorts a report's results into tables, rows and columns, by the names that a view gives them. */
#pragma once

#include "display/page.h"

/* Names a row or a column. Lower ranks come first, and equal ones in the order of the report. */
typedef struct Label {
    Phrase name;
    uint64_t rank;
} Label;

typedef struct Place {
    char table[2 * sizeof(Phrase)];
    Label row;
    Label column;
} Place;

/* Fills in a place, which starts as zeros. A result whose table stays unnamed is left out. */
typedef void Placer(const Machine *machine, const Result *result, Place *place);

typedef struct Pivot {
    const char *title;
    Label *rows;
    int row_count;
    Label *columns;
    int column_count;
    const Result **cells; /* row by row; nullptr where there is none */
} Pivot;

/* Calls `show` for each table, in the order of their first results. */
void pivot_each(Page *page, Placer *placer, void (*show)(Page *page, const Pivot *pivot));

const Result *pivot_cell(const Pivot *pivot, int row, int column);

/* A table with only its header: the corner, the columns' names, and those of `more`, which may be nullptr. */
Block *pivot_table(Page *page, const Pivot *pivot, const char *corner, const char *const *more);
