/* The detail pane is a column of text and charts, written from the top down. */
#pragma once

#include "display/live/scene.h"

typedef struct Column {
    const Scene *scene;
    Pen pen;
    int width;
    int y; /* the next free row */
} Column;

void detail_heading(Column *column, const char *text);
[[gnu::format(printf, 3, 4)]]
void detail_text(Column *column, Ink ink, const char *format, ...);

/* The device or the link hop by hop, with error counters. */
void detail_add_facts(Column *column);

/* The curve of rate against size, and the trace over time, of the work that `result` (or nullptr) is of. */
void detail_add_charts(Column *column, const Result *result, int rows);
