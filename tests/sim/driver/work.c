#include "driver/work.h"

#include "base/clock.h"
#include "driver/contents.h"
#include "driver/engine.h"
#include "driver/events.h"
#include "driver/process.h"
#include "driver/rules.h"
#include "world/tree.h"

#include <elf.h>
#include <inttypes.h>
#include <string.h>

/* The product tries a path, and then warms it up, with at most these sizes. */
#define TRIAL_BYTES (4 * KIB)
#define WARM_UP_BYTES MIB

#define SLOW_SAMPLE_CHANCE 0.02
#define REPLAYS_PER_TRANSFER 40

/* The devices between which data moves. Work that lacks an end has its own GPU there. */
typedef struct Pair {
    int src;
    int dst;
} Pair;

static void raise_memory_fault(Queue *queue, uint64_t address)
{
    queue->stopped = true;
    event_raise_memory_fault(queue->gpu, address);
}

void work_refuse(Queue *queue, Span span)
{
    bool exists = memory_find(span);
    violation(exists ? "grant" : "bounds", "GPU %d touched %" PRIu64 " bytes at 0x%" PRIx64 ", which %s",
              queue->gpu, span.bytes, span.address,
              exists ? "it was not granted" : "are not in one allocated or locked buffer");
    raise_memory_fault(queue, span.address);
}

static bool may_touch(Queue *queue, Span span)
{
    bool allowed = !span.bytes || memory_find_for(queue->gpu, span);
    if (!allowed)
        work_refuse(queue, span);
    return allowed;
}

void *work_reach(Queue *queue, Span span)
{
    return may_touch(queue, span) ? contents_bytes(span) : nullptr;
}

static bool conflict(Footprint a, Footprint b)
{
    return spans_overlap(a.written, b.written) || spans_overlap(a.written, b.read) ||
           spans_overlap(a.read, b.written);
}

static void check_order(Queue *queue, const Work *work)
{
    Footprint footprint = {work->src.bytes == work->bytes ? work->src : (Span){0, 0},
                           work->dst.bytes == work->bytes ? work->dst : (Span){0, 0}};
    int count;
    Queue *const *queues = engine_queues(&count);
    for (int i = 0; i < count; i++) {
        const Queue *other = queues[i];
        if (other && (other == queue ? queue->overlaps : other->flow.running) &&
            conflict(footprint, other->footprint))
            violation("order",
                      "work on GPU %d and GPU %d shares bytes that one writes, and nothing orders them",
                      queue->gpu, other->gpu);
    }
    queue->footprint = footprint;
}

static bool fires(Fault *fault)
{
    if (fault)
        fault->fired++;
    return fault;
}

/* Where no copy is larger than a warm-up, those after the warm-up are the full-size ones. */
static bool fires_once(Fault *fault, uint64_t bytes)
{
    if (!fault || bytes <= TRIAL_BYTES)
        return false;
    bool full_size = fault->copies++ > 0 || bytes > WARM_UP_BYTES;
    return full_size && ++fault->full_size_copies == (unsigned)fault->values[0] && fires(fault);
}

static bool strikes(FaultKind always, FaultKind once, Pair pair, const Work *work)
{
    World *world = shared_world();
    return work->purpose != PURPOSE_SUPPORT &&
           (fires(world_fault(world, always, pair.src, pair.dst)) ||
            fires_once(world_fault(world, once, pair.src, pair.dst), work->bytes));
}

static void reset_hive(int gpu)
{
    int count;
    Queue *const *queues = engine_queues(&count);
    for (int i = 0; i < count; i++)
        if (queues[i] && machine_same_hive(shared_machine(), gpu, queues[i]->gpu))
            queues[i]->stopped = true;
    event_raise_reset(gpu);
}

static void inject_stops(Queue *queue, const Work *work, Pair pair)
{
    World *world = shared_world();
    if (fires(world_fault(world, FAULT_HANG, pair.src, pair.dst)))
        queue->stopped = true;
    else if (fires(world_fault(world, FAULT_VMFAULT, pair.src, pair.dst)))
        raise_memory_fault(queue, work->dst.bytes ? work->dst.address : work->src.address);
    else if (fires(world_fault(world, FAULT_RESET, queue->gpu, NONE)))
        reset_hive(queue->gpu);
}

static void count_replays(const Path *path)
{
    World *world = shared_world();
    for (int card = 0; card < world->machine.card_count; card++) {
        Fault *fault = world_card_fault(world, FAULT_REPLAYS, card);
        Duplex slot = world->network.slot[card];
        if (!fault || !(path_uses(path, slot) || path_uses(path, slot + 1)))
            continue;
        unsigned replays = ++fault->fired * REPLAYS_PER_TRANSFER;
        Folder gpu;
        Folder port; /* the slot's, above the card's two bridges */
        TEXT_FORMAT(gpu.path, "sys/bus/pci/devices/%s", card_address(&world->machine.cards[card]).text);
        TEXT_FORMAT(port.path, "%s/../../..", gpu.path);
        tree_open(process_root());
        folder_write(&gpu, "pcie_replay_count", "%u\n", replays);
        folder_write_corrected_errors(&port, replays);
        process_close_tree();
    }
}

static double noise_factor()
{
    static uint64_t draws;
    const World *world = shared_world();
    if (world->noise == 0)
        return 1;
    uint64_t state = world->seed << 32 | draws++;
    double factor = 1 + world->noise * (2 * random_fraction(&state) - 1);
    return random_fraction(&state) < SLOW_SAMPLE_CHANCE ? factor * (1.2 + random_fraction(&state)) : factor;
}

static double straggling_ns(const Queue *queue, Pair pair)
{
    Fault *fault = world_fault(shared_world(), FAULT_STRAGGLE, pair.src, pair.dst);
    int first_for_xgmi = machine_card(shared_machine(), queue->gpu)->model.host_engines;
    return queue->engine > first_for_xgmi && fires(fault) ? (double)fault->values[0] * NS_PER_US : 0;
}

static int node_of(Span span)
{
    return span.bytes ? memory_find(span)->node : NONE;
}

void work_start(Queue *queue, const Work *work)
{
    World *world = shared_world();
    if (!may_touch(queue, work->src) || !may_touch(queue, work->dst))
        return;
    Route route = {queue->gpu, queue->engine, node_of(work->src), node_of(work->dst)};
    Pair pair = {route.src == NONE ? queue->gpu : route.src, route.dst == NONE ? queue->gpu : route.dst};
    check_order(queue, work);
    rules_note_write(queue->gpu, work->dst);
    if (work->purpose != PURPOSE_SUPPORT)
        inject_stops(queue, work, pair);
    if (queue->stopped)
        return;

    Flow *flow = &queue->flow;
    *flow = (Flow){.path = network_path(&world->network, &world->machine, route),
                   .wait_ns = queue->engine == BY_KERNEL ? KERNEL_START_NS : COPY_START_NS};
    flow->wait_ns += straggling_ns(queue, pair);
    if (!strikes(FAULT_DROP, FAULT_DROP_ONCE, pair, work)) {
        work->perform(queue, work);
        /* A different bit each way, so that a round trip does not mend it. */
        if (strikes(FAULT_CORRUPT, FAULT_CORRUPT_ONCE, pair, work))
            *(uint8_t *)contents_bytes((Span){work->result.address + work->result.bytes / 2, 1}) ^=
                pair.src < pair.dst ? 1 : 2;
        double noise = noise_factor();
        flow->bytes = (double)work->bytes * world_slowdown(world, pair.src, pair.dst) * noise;
        flow->wait_ns += (double)work->dependent_loads * flow->path.latency_ns * noise;
        if (work->purpose == PURPOSE_COPY) {
            world->ledger.bytes_copied += work->bytes;
            world->ledger.copies++;
        }
    }
    count_replays(&flow->path);
    world->last_traffic_ns = clock_deadline_ns();
    timeline_add(flow);
}

static void perform_copy(Queue *, const Work *work)
{
    contents_copy(work->dst.address, work->src);
}

/* ROCr moves a code object to VRAM with an ordinary copy from host memory. */
static bool is_code(int gpu, Span src)
{
    const Buffer *buffer = memory_find_for(gpu, src);
    return buffer && !buffer->is_vram && src.bytes >= SELFMAG &&
           memcmp(contents_bytes((Span){src.address, SELFMAG}), ELFMAG, SELFMAG) == 0;
}

void work_start_copy(Queue *queue, uint64_t dst, Span src)
{
    work_start(queue, &(Work){.purpose = is_code(queue->gpu, src) ? PURPOSE_SUPPORT : PURPOSE_COPY,
                              .src = src,
                              .dst = {dst, src.bytes},
                              .bytes = src.bytes,
                              .result = {dst, src.bytes},
                              .perform = perform_copy});
}

static void perform_fill(Queue *, const Work *work)
{
    uint32_t word = *(const uint32_t *)work->details;
    uint32_t *words = contents_bytes(work->dst);
    for (uint64_t i = 0; i < work->bytes / sizeof word; i++)
        words[i] = word;
}

void work_start_fill(Queue *queue, Span dst, uint32_t word)
{
    work_start(queue, &(Work){.purpose = PURPOSE_SUPPORT,
                              .dst = dst,
                              .bytes = dst.bytes,
                              .perform = perform_fill,
                              .details = &word});
}
