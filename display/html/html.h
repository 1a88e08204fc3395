/*
 * The parts of an HTML report. It is one file that runs nothing and fetches nothing, so pictures are inline
 * SVG, and all colours are in the style sheet, which has a light and a dark set.
 */
#pragma once

#include "display/page.h"

extern const char html_style[];

/* Writes formatted text, escaped for an element's content or a quoted attribute. */
PRINTF(2) void html_text(FILE *out, const char *format, ...);

/* The style sheet's class for each; "" for one that has no look of its own. */
const char *html_style_class(Style style);
const char *html_verdict_class(ResultVerdict verdict);

/* What stands before a figure, so that colour is not the only signal; "" for a pass. */
const char *html_verdict_mark(ResultVerdict verdict);

/* A result's verdict, but a failure wherever a table shows FAIL. `result` may be nullptr. */
ResultVerdict html_verdict_of(const Result *result);

/* "12.5 of 48.0 GB/s", "48.1 GB/s", "corrupt". */
Phrase html_outcome(const Result *result);

/* A table; a heat map where its figures share a scale. */
void html_grid(FILE *out, const Page *page, const Block *block);

/* A table's bar column, and those like it, as curves. False, with nothing written, if it has none to draw. */
bool html_chart(FILE *out, const Page *page, const Block *block);

/* The machine's wiring, with each link's verdict. */
void html_diagram(FILE *out, const Report *report);
