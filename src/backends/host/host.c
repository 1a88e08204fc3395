/* The host back end: each CPU device's memory, and the crew of threads that does its work. */
#include "backends/host/crew.h"
#include "backends/host/nodes.h"
#include "backends/host/pages.h"
#include "base/clock.h"
#include "system/quota.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A smaller part costs more to hand over than to do; a larger one leaves threads idle at the end. */
#define PART_BYTES_MIN (64 * KIB)
#define PART_BYTES_MAX MIB

/* Enough to even out the threads. Each part restarts the prefetchers, which costs an EPYC 4% at 1 MiB. */
#define PARTS_PER_THREAD_MAX 8

/* So many threads fill PCIe 5 x16, and more only take longer to wake. */
#define PARTS_BESIDE_CALLER 15

#define CACHE_LINE_BYTES 64

/* Touches new pages. No caller's lane has this number. */
#define TOUCH_LANE (-1)
#define TOUCH_TIMEOUT_NS (600 * NS_PER_S)

#define WAIT_SLICE_NS (500 * NS_PER_MS)

typedef struct Node {
    hwloc_bitmap_t processors;
    int threads;
    bool throttled;
    Crew *crew; /* nullptr until first used */
} Node;

typedef struct Host {
    Backend backend;
    const Machine *machine;
    hwloc_topology_t topology;
    Node *nodes; /* by device */
    int node_count;
    Crew **lane_crews; /* the crew that has each lane's work; nullptr if it has none */
    int lane_count;
    bool gate_closed;
} Host;

static Crew *crew_of(Host *host, int device, Error *error)
{
    Node *node = &host->nodes[device];
    if (!node->crew)
        node->crew = crew_start(host->topology, node->processors, node->threads, error);
    return node->crew;
}

static hwloc_obj_t numa_node_of(const Host *host, const Buffer *buffer)
{
    return nodes_find(host->topology, host->machine->devices[buffer->device].numa_node);
}

/* Faults the pages in on the node's own threads, no two of which share a huge page. */
static bool touch(Crew *crew, const Buffer *buffer)
{
    uint64_t bytes = pages_mapped_bytes(buffer);
    Work work = {
        .kernel = KERNEL_PATTERN,
        .args = {.dst = buffer->address, .width = 8, .rows = bytes / PAGE_BYTES, .dst_pitch = PAGE_BYTES},
    };
    return crew_submit(crew, TOUCH_LANE, &work, (uint32_t)howmany(bytes, HUGE_PAGE_BYTES), false) &&
           crew_wait(crew, TOUCH_LANE, clock_deadline_ns() + TOUCH_TIMEOUT_NS, nullptr);
}

static bool host_allocate(Backend *backend, Buffer *buffer, bool *exhausted, Error *error)
{
    Host *host = (Host *)backend;
    const Device *device = &host->machine->devices[buffer->device];
    *exhausted = false;
    if (device->kind != DEVICE_CPU || buffer->pool >= POOL_DEVICE)
        return error_set(error, "the host back end has only host memory");
    Crew *crew = crew_of(host, buffer->device, error);
    if (!crew)
        return false;
    bool fits = device->memory_bytes == UNKNOWN || buffer->bytes <= (uint64_t)device->memory_bytes;
    if (!fits || !pages_map(host->topology, numa_node_of(host, buffer), buffer)) {
        *exhausted = !fits || errno == ENOMEM;
        return error_set(error, "cannot allocate %s on %s: %s", text_bytes(buffer->bytes).text,
                         device_label(device).text, *exhausted ? "not enough memory" : strerror(errno));
    }
    return touch(crew, buffer) ||
           error_set(error, "the kernel did not supply %s of pages in time", text_bytes(buffer->bytes).text);
}

static void host_release(Backend *, Buffer *buffer)
{
    pages_unmap(buffer);
}

static Support host_supports(Backend *backend, const Work *work, Error *why_not)
{
    const Host *host = (Host *)backend;
    if (work->kind == WORK_KERNEL && !machine_is_gpu(host->machine, work->executor))
        return SUPPORT_FULL;
    error_set(why_not, "a CPU node has no copy engine; its threads do its work");
    return SUPPORT_NONE;
}

static uint32_t count_parts(const Work *work, uint64_t threads)
{
    const KernelArgs *args = &work->args;
    if (work->kernel == KERNEL_CHASE)
        return 1;
    uint64_t bytes = MAX(args->width, CACHE_LINE_BYTES) * args->rows;
    uint64_t parts = MIN(bytes / PART_BYTES_MIN, roundup(howmany(bytes, PART_BYTES_MAX), threads));
    parts = MIN(parts, threads * PARTS_PER_THREAD_MAX);
    if (work->beside_caller)
        parts = MIN(parts, PARTS_BESIDE_CALLER);
    if (args->rows > 1)
        parts = MIN(parts, args->rows);
    return (uint32_t)MAX(parts, 1);
}

static bool host_submit(Backend *backend, int lane, const Work *work, Error *error)
{
    Host *host = (Host *)backend;
    Crew *crew = host_supports(backend, work, error) ? crew_of(host, work->executor, error) : nullptr;
    if (!crew)
        return false;
    while (host->lane_count <= lane)
        *APPEND(host->lane_crews, host->lane_count) = nullptr;
    host->lane_crews[lane] = crew;
    uint32_t parts = count_parts(work, (uint64_t)host->nodes[work->executor].threads);
    return crew_submit(crew, lane, work, parts, host->gate_closed) ||
           error_set(error, "more than %d pieces of work on one lane", LANE_WORK_MAX);
}

static void host_close_gate(Backend *backend)
{
    ((Host *)backend)->gate_closed = true;
}

static void host_open_gate(Backend *backend)
{
    Host *host = (Host *)backend;
    host->gate_closed = false;
    for (int i = 0; i < host->node_count; i++)
        if (host->nodes[i].crew)
            crew_release(host->nodes[i].crew);
}

/* A job that is suspended stops the crew with its caller, so that time does not count against it. */
static bool ends_in_time(Crew *crew, int lane, int64_t deadline_ns, double *stamps_ns)
{
    int64_t left_ns = deadline_ns - clock_deadline_ns();
    do {
        if (crew_wait(crew, lane, clock_deadline_ns() + MIN(left_ns, WAIT_SLICE_NS), stamps_ns))
            return true;
        left_ns -= WAIT_SLICE_NS;
    } while (left_ns > 0);
    return false;
}

static Outcome host_wait(Backend *backend, int lane, int64_t deadline_ns, double *stamps_ns, Error *error)
{
    const Host *host = (Host *)backend;
    Crew *crew = lane < host->lane_count ? host->lane_crews[lane] : nullptr;
    if (!crew || ends_in_time(crew, lane, deadline_ns, stamps_ns))
        return OUTCOME_DONE;
    error_set(error, "the CPU's threads did not finish in time");
    return OUTCOME_TIMEOUT;
}

static void host_close(Backend *backend)
{
    Host *host = (Host *)backend;
    for (int i = 0; i < host->node_count; i++) {
        if (host->nodes[i].crew)
            crew_stop(host->nodes[i].crew);
        hwloc_bitmap_free(host->nodes[i].processors);
    }
    nodes_close();
    free(host->lane_crews);
    free(host->nodes);
    free(host);
}

static const BackendOps host_ops = {
    .close = host_close,
    .allocate = host_allocate,
    .release = host_release,
    .supports = host_supports,
    .submit = host_submit,
    .close_gate = host_close_gate,
    .open_gate = host_open_gate,
    .wait = host_wait,
};

/* Threads beyond a CPU quota would only spend it sooner. */
static Node plan_node(hwloc_topology_t topology, int numa_node, double quota)
{
    bool own;
    Node node = {.processors = nodes_processors(topology, numa_node, &own)};
    node.threads = hwloc_bitmap_weight(node.processors);
    node.throttled = !own || quota < node.threads;
    if (quota < node.threads)
        node.threads = (int)ceil(quota);
    return node;
}

Backend *host_open(const BackendOptions *, Report *report, Error *error)
{
    hwloc_topology_t topology = nodes_open(error);
    if (!topology)
        return nullptr;
    Machine *machine = &report->machine;
    if (machine->device_count == 0) {
        nodes_add_devices(topology, machine);
        machine_init_links(machine);
        nodes_add_links(topology, machine);
        report->environment.backend = BACKEND_HOST;
    }

    Host *host = allocate(1, sizeof *host);
    host->backend.ops = &host_ops;
    host->machine = machine;
    host->topology = topology;
    host->node_count = machine_count(machine, DEVICE_CPU);
    host->nodes = allocate((size_t)host->node_count, sizeof *host->nodes);
    double quota = quota_processors("/");
    for (int i = 0; i < host->node_count; i++) {
        nodes_describe(topology, &machine->devices[i]);
        host->nodes[i] = plan_node(topology, machine->devices[i].numa_node, quota);
    }
    return &host->backend;
}

bool host_confirms_placement(Backend *backend, const Buffer *buffer)
{
    const Host *host = (Host *)backend;
    hwloc_obj_t node = numa_node_of(host, buffer);
    return node && buffer->host && pages_are_on(host->topology, node, buffer);
}

bool host_is_throttled(Backend *backend, int device)
{
    return ((Host *)backend)->nodes[device].throttled;
}
