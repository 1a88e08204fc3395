/*
 * A view decides what a command's report looks like, by filling the page's document from its report.
 *
 * To add one: a file in views/ that defines a View, its declaration here and its row in view.c. Until then a
 * command's results are shown as one table. parts.h has the pieces that views share.
 */
#pragma once

#include "display/page.h"

typedef struct View {
    const char *command; /* Report.command */
    void (*fill)(Page *page);

    /* Optional: adds the one paragraph that --quiet prints. Otherwise that is part_summary. */
    void (*summarise)(Page *page);

    /* It calls part_findings itself. Otherwise they follow it, except in piped text, which programs parse. */
    bool lists_findings;
    bool csv_tables; /* its tables are its data, so CSV gives them in place of the results */
    bool anonymous; /* its markdown is for posting, so GPUs' serial numbers are blanked wherever they stand */
    bool rates_host_links; /* on a terminal, a line for each GPU follows it */
} View;

/* Never nullptr. */
const View *view_for(const Report *report);

/* The report's view, then reasons, findings and notes where the format has room for them. */
void view_fill(Page *page);

/* rocm_bandwidth_test's reports */
extern const View version_view;
extern const View devices_view;
extern const View links_view;
extern const View matrix_view;
extern const View matrices_view;
extern const View bare_matrix_view;
extern const View validate_view;
extern const View pairs_view;

/* Workloads */
extern const View batch_view;
extern const View sweep_view;
extern const View fill_view;
extern const View strided_view;
extern const View latency_view;
extern const View all_view;

/* The machine and its health */
extern const View topo_view;
extern const View check_view;

/* Saved results */
extern const View compare_view;
extern const View history_view;
