/*
 * The back-end interface. A back end allocates, submits, waits and reports times. It never chooses a size,
 * repeats work, computes a rate or prints. Only the worker process opens one, and calls it from one thread.
 *
 * The host back end is always open: it runs all work whose executor is a CPU node, and owns pageable memory.
 * At most one GPU back end is open beside it, for the rest. Devices are indices into the one Machine.
 */
#pragma once

#include "kernels/kernels.h"
#include "model/report.h"

typedef enum Pool {
    POOL_HOST,        /* pinned for the GPUs that use it, and coherent */
    POOL_HOST_COARSE, /* the same as POOL_HOST where the runtime has no coarse-grained pool */
    POOL_PAGEABLE,    /* ordinary pages, which the runtime knows nothing of */
    POOL_DEVICE,
    POOL_DEVICE_FINE, /* only where Device.has_fine_memory */
    POOL_COUNT,
} Pool;

typedef struct Buffer {
    /* Set by the caller. */
    int device;
    Pool pool;
    uint64_t bytes;
    const bool
        *users; /* per device: whether it will touch the buffer. Each has access; the owner always does */
    /* Set by the back end. */
    uint64_t address; /* as a GPU sees it; aligned to a page */
    void *host;       /* as the CPU sees it; nullptr for GPU memory that no CPU node uses */
} Buffer;

typedef enum WorkKind {
    WORK_KERNEL,
    WORK_COPY, /* the runtime's copy: linear if args.rows is 1, else its 2D copy */
    WORK_FILL, /* the runtime's fill, likewise, with the low value_bytes of args.pattern.even */
} WorkKind;

typedef struct Work {
    WorkKind kind;
    KernelId kernel;
    KernelArgs args; /* the back end sets `items`; all addresses are as the executor sees them */
    /* KERNEL_COPY, where the back end `exchanges`: if not 0, as many bytes go back in the same launch. */
    uint64_t back_dst;
    uint64_t back_src;
    unsigned value_bytes;
    unsigned groups_per_unit; /* at most, for each compute unit; 0 leaves it to the back end */
    int executor;
    int src_device; /* whose memory args.src is in; the executor if there is no source */
    int dst_device;
    bool pageable;      /* WORK_COPY: the host's end is POOL_PAGEABLE */
    bool beside_caller; /* on a CPU: the caller works on meanwhile, so its processor takes no part */
    bool repeats_last;  /* the same as the lane's last work, so it need not wait to see what that wrote */
    bool takes_turns;   /* never timed or gated, so it may wait for other such work on its executor */
    bool stamp_start;   /* take the time at which it starts */
    bool stamp_end;     /* take the time at which all of it has ended */
} Work;

typedef enum Support {
    SUPPORT_NONE,
    SUPPORT_BLOCKING, /* submit may block, so it is never gated, and it has no stamps */
    SUPPORT_FULL,
} Support;

/* After anything but OUTCOME_DONE an engine may still be writing: report it, touch nothing, and _exit. */
typedef enum Outcome {
    OUTCOME_DONE,
    OUTCOME_TIMEOUT,
    OUTCOME_MEMORY_FAULT,
    OUTCOME_DEVICE_LOST,
    OUTCOME_ERROR,
} Outcome;

/* Behind a closed gate, at most this many pieces of work may wait on one GPU. */
#define GATED_WORK_MAX 16

/* Between two waits, a lane takes at most this many pieces of work. */
#define LANE_WORK_MAX 256

/* What a back end must know before it starts its runtime. */
typedef struct BackendOptions {
    int lanes_per_gpu; /* the most lanes that must overlap on one GPU; 0 if that is not known */
} BackendOptions;

typedef struct Backend Backend;

typedef struct BackendOps {
    /* Whether its kernels' grids are a guess, which a search over Work.groups_per_unit may beat. */
    bool wants_tuning;
    /* Whether it takes Work.back_dst. One kernel keeps a link's directions in step, as two cannot. */
    bool exchanges;

    /* Frees everything. Only when no work is in flight. */
    void (*close)(Backend *backend);

    /* False with *exhausted set if there was not enough memory. */
    bool (*allocate)(Backend *backend, Buffer *buffer, bool *exhausted, Error *error);
    void (*release)(Backend *backend, Buffer *buffer);

    /*
     * Optional. With it, the caller has the host back end allocate host pools (on another thread, while GPU
     * memory is allocated), and then pins them here, which sets `address`. It unpins them before release.
     */
    bool (*pin)(Backend *backend, Buffer *buffer, Error *error);
    void (*unpin)(Backend *backend, Buffer *buffer);

    /* Looks at the kind of work, its devices and its shape, but not at its addresses, which are aligned. */
    Support (*supports)(Backend *backend, const Work *work, Error *why_not);

    /*
     * A lane is a queue: its work runs in order, each piece after the last has ended and seeing what that
     * wrote. Different lanes run at the same time. Lanes are numbered from 0, and made on first use. Between
     * two waits a lane keeps one executor and one kind of work. The same work has run once on a lane before
     * it is gated.
     */
    bool (*submit)(Backend *backend, int lane, const Work *work, Error *error);

    /* Work submitted between these two calls waits for the second. Each such lane is then awaited. */
    void (*close_gate)(Backend *backend);
    void (*open_gate)(Backend *backend);

    /*
     * Waits for all the lane's work, until clock_deadline_ns() reaches the deadline. What it wrote is then
     * visible to every device. The stamps that were asked for go to `stamps_ns` in order. Stamps of lanes
     * that stood behind one gate are on one time base; the host back end's are clock_measure_ns().
     */
    Outcome (*wait)(Backend *backend, int lane, int64_t deadline_ns, double *stamps_ns, Error *error);
} BackendOps;

typedef void BackendAlarm(void *context, Outcome outcome, const char *why);

/* The first member of each back end's own state. */
struct Backend {
    const BackendOps *ops;

    /* Optional. Told of the first fault from the runtime's own thread, since a call that blocks may never
     * end. */
    _Atomic(BackendAlarm *) alarm;
    void *alarm_context;
};

/*
 * Each of these fills in the report's machine (devices and links) and the runtime's part of its environment,
 * and returns nullptr on failure. The machine outlives the back end. A runtime that shows no GPU is a
 * failure. Given a machine that already has devices, host_open adds none, and serves its CPU nodes by their
 * numa_node.
 */
Backend *hsa_open(const BackendOptions *options, Report *report, Error *error);
Backend *cuda_open(const BackendOptions *options, Report *report, Error *error);
Backend *host_open(const BackendOptions *options, Report *report, Error *error);

/* Whether the pages of a host buffer, once written, are confirmed to be on its device's NUMA node. */
bool host_confirms_placement(Backend *backend, const Buffer *buffer);

/* Whether a CPU node's threads cannot do their best: none may run there, or a CPU quota holds them back. */
bool host_is_throttled(Backend *backend, int device);
