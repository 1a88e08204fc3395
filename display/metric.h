/* The syntax of Prometheus's text format, version 0.0.4. */
#pragma once

#include <stdio.h>

/* All zeros is none. */
typedef struct Labels {
    char text[2048];
    size_t length;
} Labels;

/* A label that is empty, which to Prometheus means absent, or that does not fit is left out. */
void labels_add(Labels *labels, const char *name, const char *value);
Labels labels_of(const char *name, const char *value);

/* One family, whose samples must follow each other. The name, without "rocm_bw_", gives its type. */
typedef struct Metric {
    FILE *out;
    const char *name;
    const char *help;
    bool begun;
} Metric;

Metric metric_make(FILE *out, const char *name, const char *help);

/* Unknown is not zero: NAN writes nothing. `labels` may be nullptr. */
void metric_put(Metric *metric, const Labels *labels, double value);

/* A family of one sample without labels. */
void metric_single(FILE *out, const char *name, const char *help, double value);
