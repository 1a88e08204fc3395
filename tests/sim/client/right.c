/* Programs that use HSA properly, and print or check what the simulator does for them. */
#include "client/client.h"

#include "base/clock.h"

#include <hwloc.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PAIRS_MAX 8

typedef struct Pair {
    int src;
    int dst;
    char *from;
    char *to;
    hsa_signal_t done;
} Pair;

static void write_sequence(char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (char)(i % 251 + 1);
}

static void print_outcome(const Pair *pair, size_t bytes, int64_t start_ns)
{
    if (!finishes(pair->done)) {
        printf("{\"finished\": false, \"event\": %d}\n", last_event());
        return;
    }
    int64_t host_ns = clock_measure_ns() - start_ns;
    hsa_amd_profiling_async_copy_time_t time;
    MUST(hsa_amd_profiling_get_async_copy_time(pair->done, &time));
    size_t bad_bits = 0;
    for (size_t i = memcmp(pair->from, pair->to, bytes) ? 0 : bytes; i < bytes; i++)
        bad_bits += (size_t)__builtin_popcount((unsigned char)(pair->from[i] ^ pair->to[i]));
    printf("{\"finished\": true, \"bad_bits\": %zu, \"ns\": %" PRIu64 ", \"host_ns\": %" PRId64 "}\n",
           bad_bits, time.end - time.start, host_ns);
}

/* BYTES ROUNDS SRC DST [SRC DST]...: in each round the pairs start together. Prints a line for each copy. */
static void copy()
{
    size_t bytes = (size_t)argument(0);
    Pair pairs[PAIRS_MAX];
    Pair *end = pairs + MIN(argument_count() / 2 - 1, PAIRS_MAX);
    handle_events();
    MUST(hsa_amd_profiling_async_copy_enable(true));
    for (Pair *pair = pairs; pair < end; pair++) {
        int at = 2 + 2 * (int)(pair - pairs);
        *pair = (Pair){argument(at), argument(at + 1), shared_buffer(argument(at), bytes),
                       shared_buffer(argument(at + 1), bytes), new_signal(1)};
        write_sequence(pair->from, bytes);
    }
    hsa_signal_t gate = new_signal(1);
    for (int round = 0; round < argument(1); round++) {
        hsa_signal_store_screlease(gate, 1);
        for (Pair *pair = pairs; pair < end; pair++) {
            memset(pair->to, 0, bytes);
            hsa_signal_store_screlease(pair->done, 1);
            MUST(hsa_amd_memory_async_copy(pair->to, agents[pair->dst], pair->from, agents[pair->src], bytes,
                                           1, &gate, pair->done));
        }
        int64_t start_ns = clock_measure_ns();
        hsa_signal_store_screlease(gate, 0);
        for (Pair *pair = pairs; pair < end; pair++)
            print_outcome(pair, bytes, start_ns);
    }
}

/* A box that is wider than one packet can carry, between different pitches and offsets. */
static void copy_box()
{
    const hsa_dim3_t range = {70001, 5, 3};
    const hsa_dim3_t from = {3, 1, 0};
    const hsa_dim3_t to = {7, 2, 1};
    size_t bytes = 4 * MIB;
    hsa_pitched_ptr_t src = {shared_buffer(0, bytes), 70400, (size_t)70400 * 6};
    hsa_pitched_ptr_t dst = {shared_buffer(2, bytes), 71000, (size_t)71000 * 8};
    write_sequence(src.base, bytes);
    char *expected = allocate(bytes, 1);
    for (size_t z = 0; z < range.z; z++)
        for (size_t y = 0; y < range.y; y++)
            memcpy(expected + (to.z + z) * dst.slice + (to.y + y) * dst.pitch + to.x,
                   (char *)src.base + (from.z + z) * src.slice + (from.y + y) * src.pitch + from.x, range.x);
    hsa_signal_t done = new_signal(1);
    MUST(hsa_amd_memory_async_copy_rect(&dst, &to, &src, &from, &range, agents[2], hsaHostToDevice, 0,
                                        nullptr, done));
    must("the box arrives", finishes(done) && memcmp(dst.base, expected, bytes) == 0);
    free(expected);
}

/* Fills VRAM, and copies it to an odd place in locked memory. The CPU never touches VRAM. */
static void fill_and_lock()
{
    size_t bytes = 100000;
    char *vram = bare_buffer(2, bytes);
    MUST(hsa_amd_memory_fill(vram, 0x04030201, bytes / 4));
    char *host = allocate(bytes + 1, 1);
    void *locked;
    MUST(hsa_amd_memory_lock(host + 1, bytes, &agents[2], 1, &locked));
    hsa_signal_t done = new_signal(1);
    MUST(hsa_amd_memory_async_copy(locked, agents[0], vram, agents[2], bytes, 0, nullptr, done));
    must("the copy ends", finishes(done));
    MUST(hsa_amd_memory_unlock(host + 1));
    for (size_t i = 0; i < bytes; i++)
        must("the fill arrives", host[i + 1] == (char)(i % 4 + 1));
    free(host);
}

/* Prints a line for each NUMA node on which a thread and a page could both be placed. */
static void bind_to_nodes()
{
    hwloc_topology_t topology;
    MUST(hwloc_topology_init(&topology));
    MUST(hwloc_topology_load(topology));
    hwloc_bitmap_t found = hwloc_bitmap_alloc();
    for (hwloc_obj_t node = nullptr;
         (node = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_NUMANODE, node));) {
        MUST(hwloc_set_cpubind(topology, node->cpuset, HWLOC_CPUBIND_THREAD));
        MUST(hwloc_get_last_cpu_location(topology, found, HWLOC_CPUBIND_THREAD));
        must("the thread moves", hwloc_bitmap_isincluded(found, node->cpuset));
        MUST(hwloc_set_cpubind(topology, hwloc_topology_get_allowed_cpuset(topology), HWLOC_CPUBIND_THREAD));
        void *pages = hwloc_alloc_membind(topology, MIB, node->nodeset, HWLOC_MEMBIND_BIND,
                                          HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_STRICT);
        MUST(hwloc_get_area_memlocation(topology, pages, MIB, found, HWLOC_MEMBIND_BYNODESET));
        must("the pages land", hwloc_bitmap_isequal(found, node->nodeset));
        hwloc_free(topology, pages, MIB);
        printf("%u\n", node->os_index);
    }
    hwloc_bitmap_free(found);
    hwloc_topology_destroy(topology);
}

/* Says that it has a queue and some VRAM, and keeps them until its input ends. */
static void stay()
{
    fill_and_lock();
    puts("ready");
    fflush(stdout);
    getchar();
}

static void restart()
{
    fill_and_lock();
    MUST(hsa_shut_down());
    MUST(hsa_init());
    MUST(hsa_shut_down());
}

const Scenario right_scenarios[] = {
    {"copy", copy},          {"box", copy_box},    {"fill-and-lock", fill_and_lock},
    {"numa", bind_to_nodes}, {"restart", restart}, {"stay", stay},
    {nullptr, nullptr},
};
