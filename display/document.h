/*
 * What a report looks like, in no format yet: a list of blocks. A view fills a document once, and the text,
 * markdown and HTML writers print it.
 *
 * Control characters are spelt out as text is added, so a view may pass anything. Each writer escapes only
 * what its own syntax would act on.
 */
#pragma once

#include "model/result.h"

#define CELL_TEXT_MAX 4096

/* Colour is never the only signal: the text must say the same. */
typedef enum Style { STYLE_PLAIN, STYLE_STRONG, STYLE_FAINT, STYLE_GOOD, STYLE_WARN, STYLE_BAD } Style;

typedef struct Cell {
    char *text;
    double number; /* what the text stands for, for alignment, bars, heat maps and curves; NAN if nothing */
    Style style;
    const Result *result; /* whose figure it is, for its verdict and its link's limit; may be nullptr */
} Cell;

typedef enum BlockKind {
    BLOCK_HEADING,   /* the title alone */
    BLOCK_PARAGRAPH, /* each cell is a line of prose */
    BLOCK_LIST,      /* each cell is an item */
    BLOCK_LINES,     /* each cell is a line whose spaces matter: a tree, a command to paste */
    BLOCK_TABLE,     /* cells row by row; the first row is the header */
    BLOCK_MATRIX,    /* a table whose first column labels the rows, and whose other cells share one scale */
} BlockKind;

typedef struct Block {
    BlockKind kind;
    char *title; /* may be empty */
    Cell *cells;
    int cell_count;
    int column_count;
    bool one_scale; /* the figures of a table's results can be a heat map, as a matrix's always can */
    int bar_column; /* a table's column that is also drawn, against the first; 0 for none */

    /*
     * Not 0 in rocm_bandwidth_test's layout, which programs parse: text then puts no space of its own around
     * the block, and pads cells to this width. Other formats ignore it.
     */
    int classic_width;
} Block;

/* All zeros is empty. */
typedef struct Document {
    Block **blocks;
    int block_count;
} Document;

#define PRINTF(position) [[gnu::format(printf, position, (position) + 1)]]

/* A block lives as long as its document. The title may be nullptr. */
Block *document_add(Document *document, BlockKind kind, const char *title);
PRINTF(2) void document_heading(Document *document, const char *format, ...);
PRINTF(3) Block *document_paragraph(Document *document, Style style, const char *format, ...);

/* A table with its header row. Add the other cells row by row, and complete the last row. */
Block *document_table(Document *document, const char *title, Names headers);

/* A matrix with only its corner. Add the column labels, then each row's label and cells. */
Block *document_matrix(Document *document, const char *title, const char *corner, int column_count);

void document_free(Document *document);

/* The next cell, line or item, cut at 4 KiB. The pointer holds until another is added. */
PRINTF(3) Cell *block_add(Block *block, Style style, const char *format, ...);

/* Each adds a faint "N/A" for what is unknown: NAN, UNKNOWN or "". */
Cell *block_add_number(Block *block, double number, int decimals);
Cell *block_add_count(Block *block, int count);
Cell *block_add_bytes(Block *block, int64_t bytes);
Cell *block_add_words(Block *block, const char *text);

/* With the header. */
int block_row_count(const Block *block);
const Cell *block_cell(const Block *block, int row, int column);

/* The largest number in a column; NAN if it has none, which makes it a column of words. */
double block_column_max(const Block *block, int column);
