/* The pieces that views share. A part with nothing to show adds nothing. */
#pragma once

#include "display/page.h"

/* A cell for one of a result's figures: FAIL if it failed, N/A if it was not run or `result` is nullptr. */
Cell *part_figure(Block *block, const Result *result, double figure, int decimals);

/* The same, in the style of the result's verdict if that is worse than a pass. */
void part_judged_figure(Block *block, const Result *result, double figure, int decimals);

/* A matrix with a column for every device. For each row, call part_matrix_label and add its cells. */
Block *part_matrix(Page *page, const char *title);
void part_matrix_label(Block *matrix, int device);

/*
 * A matrix of the devices that have a figure, with for each pair the result whose verdict is gravest, and
 * then whose figure is lowest. `figure` gives NAN for a result to leave out; one that failed is always shown.
 */
void part_worst_matrix(Page *page, const char *title, double (*figure)(const Result *), int decimals);

Style part_severity_style(Severity severity);
Style part_verdict_style(ResultVerdict verdict);

/* "fail: corruption: ...", in `text`. */
void part_finding_line(const Finding *finding, char *text, size_t size);

void part_devices(Page *page);
void part_results(Page *page); /* every result, one a row */
void part_reasons(Page *page); /* why each result that has no figure has none */
void part_findings(Page *page);
void part_notes(Page *page);

/* One line: the gravest finding or the obstacle, or else how much was measured. */
void part_summary(Page *page);
