#include "display/live/trace.h"

#include <stdlib.h>
#include <string.h>

static Trace *trace_of_pair(const Traces *traces, int kind, const Transfer *transfer)
{
    for (int i = 0; i < traces->count; i++) {
        Trace *trace = &traces->items[i];
        if (trace->kind == kind && trace->transfer.src == transfer->src &&
            trace->transfer.dst == transfer->dst)
            return trace;
    }
    return nullptr;
}

static bool is_of(const Trace *trace, const Transfer *transfer)
{
    return transfer_same_way(&trace->transfer, transfer) && trace->transfer.bytes == transfer->bytes;
}

void traces_add(Traces *traces, int kind, const Transfer *transfer, double figure)
{
    Trace *trace = trace_of_pair(traces, kind, transfer);
    if (!trace || !is_of(trace, transfer)) {
        trace = trace ? trace : APPEND(traces->items, traces->count);
        *trace = (Trace){.kind = kind, .transfer = *transfer};
    }
    if (trace->count == TRACE_LENGTH)
        memmove(trace->figures, trace->figures + 1, (size_t)--trace->count * sizeof figure);
    trace->figures[trace->count++] = figure;
}

const Trace *traces_find(const Traces *traces, int kind, const Transfer *transfer)
{
    const Trace *trace = trace_of_pair(traces, kind, transfer);
    return trace && is_of(trace, transfer) ? trace : nullptr;
}

void traces_free(Traces *traces)
{
    free(traces->items);
    *traces = (Traces){};
}
