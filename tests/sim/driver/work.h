/* What each packet with data goes through: access checks, injected faults, its cost, and the ledger. */
#pragma once

#include "driver/queue.h"

typedef enum Purpose {
    PURPOSE_COPY,    /* meets every fault of its pair */
    PURPOSE_TIMED,   /* a fill or a read across a link: the same, but is not counted as a copy */
    PURPOSE_SUPPORT, /* preparing, checking, loading code: a fault here would fail other pairs */
} Purpose;

typedef struct Work Work;
struct Work {
    Purpose purpose;
    Span src; /* from the first byte to the last, gaps included; empty if there is none */
    Span dst;
    uint64_t bytes;
    uint64_t dependent_loads;
    Span result; /* an unbroken part of what it leaves, where a corruption can go */

    /* Really moves the data. It may stop the queue. */
    void (*perform)(Queue *queue, const Work *work);
    const void *details;
};

/* Performs the work and starts the queue's flow, or stops the queue. */
void work_start(Queue *queue, const Work *work);

void work_start_copy(Queue *queue, uint64_t dst, Span src);
void work_start_fill(Queue *queue, Span dst, uint32_t word);

/* Stops a queue that has touched what it may not, with a memory fault and a violation. */
void work_refuse(Queue *queue, Span span);

/* The bytes of a span; or nullptr, and the queue is refused. */
void *work_reach(Queue *queue, Span span);
