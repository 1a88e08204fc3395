/* The last figures of each pair, in a fixed amount of memory. */
#pragma once

#include "model/result.h"

#define TRACE_LENGTH 120

typedef struct Trace {
    int kind;
    Transfer transfer;
    double figures[TRACE_LENGTH]; /* oldest first; NAN where it failed */
    int count;
} Trace;

typedef struct Traces {
    Trace *items; /* one for each pair and kind of measurement */
    int count;
} Traces;

/* A figure by another engine or at another size starts the trace afresh. */
void traces_add(Traces *traces, int kind, const Transfer *transfer, double figure);

/* nullptr unless that very work has a trace. */
const Trace *traces_find(const Traces *traces, int kind, const Transfer *transfer);
void traces_free(Traces *traces);
