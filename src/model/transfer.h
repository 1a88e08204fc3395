/* One piece of work to be measured. Data always flows from `src` to `dst`. */
#pragma once

#include "model/machine.h"

/* A fill is done by src, into dst's memory. A read or a chase is done by dst, from src's memory. */
typedef enum Op : int { OP_COPY, OP_FILL, OP_READ, OP_CHASE } Op;
extern Names op_names;

typedef enum Engine : int {
    ENGINE_COPY,   /* the GPU runtime's own copy or fill */
    ENGINE_KERNEL, /* our kernel, on a GPU */
    ENGINE_CPU,    /* our kernel, on a CPU node's threads; with a GPU at one end, through its BAR */
    ENGINE_STAGED, /* threads feed pinned buffers, which the runtime copies */
} Engine;
extern Names engine_names;

/* Which end of a copy does the work, where either could. */
typedef enum By : int { BY_SRC, BY_DST } By;
extern Names by_names;

typedef enum MemoryKind : int {
    MEMORY_PINNED,
    MEMORY_PAGEABLE, /* at the host's end */
    MEMORY_FINE,     /* pinned, and fine-grained at a GPU's end */
} MemoryKind;
extern Names memory_kind_names;

typedef enum Shape : int { SHAPE_LINEAR, SHAPE_PITCHED, SHAPE_STRIDED } Shape;
extern Names shape_names;

/* Why a figure may not be the link's own. A figure with any of these never fails a link. */
typedef enum Caveat {
    CAVEAT_REDUCED = 1 << 0,   /* smaller than planned, for want of memory */
    CAVEAT_CACHED = 1 << 1,    /* within one memory, and small enough that caches or start-up weigh on it */
    CAVEAT_MISPLACED = 1 << 2, /* host pages are not known to be on the node named */
    CAVEAT_THROTTLED = 1 << 3, /* the threads were short of CPU time, or ran on another node */
    CAVEAT_BUSY = 1 << 4,      /* another process was using a GPU */
} Caveat;
extern Names caveat_names;

typedef struct Transfer {
    Op op;
    int src;
    int dst;
    bool two_way; /* and the same from dst to src, at the same time */
    Engine engine;
    By by;
    int via; /* a GPU that does a copy within host memory; none unless above 0, which is always a CPU node */
    MemoryKind memory;
    bool coarse_host; /* the host's coarse-grained pool, where there is one */
    Shape shape;
    uint64_t bytes; /* payload, one way; for a chase, the memory that the chain is spread over */

    uint64_t offset; /* of a linear copy, at both ends: bytes past the start of a page */

    /* Unless linear, bytes / width rows, a pitch apart. A chase has cells that are src_pitch apart. */
    uint64_t width;
    uint64_t src_pitch;
    uint64_t dst_pitch;
    uint64_t depth; /* slices that the rows of a 3D shape are divided into; 0 otherwise */
    uint64_t hops;  /* links that a chase follows in one sample */

    /* A value of 1, 2, 4, 8 or 16 bytes that repeats. 0 bytes, except in a fill: a fresh pattern instead. */
    uint64_t value_bytes;
    uint64_t value_low;
    uint64_t value_high;

    char test[40];    /* the command's own name for this piece of work, which groups results in a report */
    bool fixed_size;  /* the user named the size, so it is never reduced */
    unsigned caveats; /* Caveat bits */
    int ticket; /* the supervisor's: which of the report's results is this transfer's. Not in the JSON form */
} Transfer;

extern const Record transfer_record;

/* A linear, one-way transfer on pinned memory. The CPU stands in for `engine` where no GPU can do it. */
Transfer transfer_make(const Machine *machine, Op op, int src, int dst, Engine engine, uint64_t bytes);

/* The other direction of a two-way copy. */
Transfer transfer_reversed(const Transfer *transfer);

/* The device that does the work. */
int transfer_executor(const Machine *machine, const Transfer *transfer);

/* Whether the executor can reach the memory, in both directions if two-way. If not, `why` says so. */
[[nodiscard]] bool transfer_has_path(const Machine *machine, const Transfer *transfer, Error *why);

/* The same work between the same ends by the same means, whatever the size. */
bool transfer_same_way(const Transfer *a, const Transfer *b);

/* How many times rocm_bandwidth_test counts the bytes: twice, as read and as written, within one memory. */
int transfer_classic_factor(const Transfer *transfer);

bool transfer_uses(const Transfer *transfer, int device);

/* "CPU 0 to GPU 2 (0000:0c:00.0)". */
Phrase transfer_label(const Machine *machine, const Transfer *transfer);
