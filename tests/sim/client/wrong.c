/* Programs that each break one rule. Device 0 is a CPU node, and devices 2 and 3 are GPUs. */
#include "client/client.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define BYTES 4096

static hsa_signal_t gate;

static hsa_signal_t submit(char *dst, const char *src, size_t bytes, hsa_signal_t done)
{
    hsa_amd_memory_async_copy(dst, agents[2], src, agents[0], bytes, gate.handle != 0,
                              gate.handle ? &gate : nullptr, done);
    return done;
}

static hsa_signal_t submit_fresh(hsa_signal_t done)
{
    return submit(shared_buffer(2, BYTES), shared_buffer(0, BYTES), BYTES, done);
}

/* Leaves a copy waiting behind the gate. */
static hsa_signal_t hold_a_copy()
{
    gate = new_signal(1);
    return submit_fresh(new_signal(1));
}

static void call_after_shut_down()
{
    MUST(hsa_shut_down());
    hsa_amd_profiling_async_copy_enable(true);
}

static void call_in_child()
{
    pid_t child = fork();
    if (child == 0)
        _exit((int)hsa_amd_memory_pool_free(nullptr));
    waitpid(child, nullptr, 0);
}

/* Through dlsym, as the product calls ROCr. */
static void allocate_nothing()
{
    void *library = dlopen("libhsa-runtime64.so.1", RTLD_LAZY);
    typeof(&hsa_amd_memory_pool_allocate) pool_allocate = dlsym(library, "hsa_amd_memory_pool_allocate");
    void *buffer;
    pool_allocate((hsa_amd_memory_pool_t){}, 0, 0, &buffer);
}

static void copy_without_grant()
{
    handle_events();
    finishes(submit(shared_buffer(2, BYTES), bare_buffer(0, BYTES), BYTES, new_signal(1)));
}

static void replace_grant()
{
    char *peer = shared_buffer(3, BYTES);
    MUST(hsa_amd_agents_allow_access(1, &agents[3], nullptr, peer));
    hsa_amd_memory_async_copy(peer, agents[3], shared_buffer(2, BYTES), agents[2], BYTES, 1,
                              &(hsa_signal_t){new_signal(1).handle}, new_signal(1));
}

static void grant_from_middle()
{
    hsa_amd_agents_allow_access(1, &agents[2], nullptr, bare_buffer(0, BYTES) + 64);
}

/* For a machine on which device 2 has a small BAR. */
static void grant_unreachable()
{
    hsa_amd_agents_allow_access(1, &agents[0], nullptr, bare_buffer(2, BYTES));
}

static void copy_unlocked()
{
    static char ordinary[BYTES];
    handle_events();
    finishes(submit(shared_buffer(2, BYTES), ordinary, BYTES, new_signal(1)));
}

static void overrun()
{
    submit(shared_buffer(2, BYTES), shared_buffer(0, MIB), BYTES + 4, new_signal(1));
}

static void copy_nothing()
{
    submit(shared_buffer(2, BYTES), shared_buffer(0, BYTES), 0, new_signal(1));
}

static void overlap()
{
    char *buffer = shared_buffer(2, BYTES);
    submit(buffer + 8, buffer, BYTES / 2, new_signal(1));
}

static void pass_empty_list()
{
    hsa_amd_memory_async_copy(shared_buffer(2, BYTES), agents[2], shared_buffer(0, BYTES), agents[0], BYTES,
                              0, &gate, new_signal(1));
}

static void share_signal()
{
    submit_fresh(hold_a_copy());
}

static void count_with_signal()
{
    submit_fresh(new_signal(2));
}

static void race()
{
    gate = new_signal(1);
    char *middle = shared_buffer(2, BYTES);
    submit(middle, shared_buffer(0, BYTES), BYTES, new_signal(1));
    hsa_signal_t done = new_signal(1);
    MUST(hsa_amd_memory_async_copy(shared_buffer(0, BYTES), agents[0], middle, agents[2], BYTES, 1, &gate,
                                   done));
    hsa_signal_store_screlease(gate, 0);
    finishes(done);
}

static void close_gate_early()
{
    hsa_signal_t gates[] = {new_signal(1), new_signal(1)};
    MUST(hsa_amd_memory_async_copy(shared_buffer(2, BYTES), agents[2], shared_buffer(0, BYTES), agents[0],
                                   BYTES, 2, gates, new_signal(1)));
    hsa_signal_store_screlease(gates[0], 0);
    hsa_signal_store_screlease(gates[0], 1);
}

/* COUNT: wrong from 17 on. */
static void crowd_gate()
{
    hsa_signal_t last = hold_a_copy();
    for (int i = 1; i < argument(0); i++)
        last = submit_fresh(new_signal(1));
    hsa_signal_store_screlease(gate, 0);
    finishes(last);
}

static void block_behind_gate()
{
    hold_a_copy();
    MUST(hsa_amd_memory_fill(shared_buffer(3, BYTES), 0, 1));
    hsa_signal_store_screlease(gate, 0);
}

static void read_times(hsa_signal_t signal)
{
    hsa_amd_profiling_async_copy_time_t time;
    hsa_amd_profiling_get_async_copy_time(signal, &time);
}

static void read_times_early()
{
    MUST(hsa_amd_profiling_async_copy_enable(true));
    read_times(hold_a_copy());
}

static void read_times_unprofiled()
{
    hsa_signal_t done = submit_fresh(new_signal(1));
    finishes(done);
    read_times(done);
}

static void free_in_flight()
{
    gate = new_signal(1);
    char *buffer = shared_buffer(2, BYTES);
    submit(buffer, shared_buffer(0, BYTES), BYTES, new_signal(1));
    MUST(hsa_amd_memory_pool_free(buffer));
}

static void destroy_in_flight()
{
    MUST(hsa_signal_destroy(hold_a_copy()));
}

static void set_in_flight()
{
    hsa_signal_store_screlease(hold_a_copy(), 1);
}

static void shut_down_in_flight()
{
    MUST(hsa_init()); /* a second reference, so that the call below returns */
    hold_a_copy();
    MUST(hsa_shut_down());
}

static void fill_misaligned()
{
    hsa_amd_memory_fill(shared_buffer(2, BYTES) + 2, 0, 1);
}

static void fill_unmapped()
{
    hsa_amd_memory_fill(bare_buffer(0, BYTES), 0x01020304, 1);
}

const Scenario wrong_scenarios[] = {
    {"call-after-shut-down", call_after_shut_down},
    {"call-in-child", call_in_child},
    {"allocate-nothing", allocate_nothing},
    {"copy-without-grant", copy_without_grant},
    {"replace-grant", replace_grant},
    {"grant-from-middle", grant_from_middle},
    {"grant-unreachable", grant_unreachable},
    {"copy-unlocked", copy_unlocked},
    {"overrun", overrun},
    {"copy-nothing", copy_nothing},
    {"overlap", overlap},
    {"pass-empty-list", pass_empty_list},
    {"share-signal", share_signal},
    {"count-with-signal", count_with_signal},
    {"race", race},
    {"close-gate-early", close_gate_early},
    {"crowd-gate", crowd_gate},
    {"block-behind-gate", block_behind_gate},
    {"read-times-early", read_times_early},
    {"read-times-unprofiled", read_times_unprofiled},
    {"free-in-flight", free_in_flight},
    {"destroy-in-flight", destroy_in_flight},
    {"set-in-flight", set_in_flight},
    {"shut-down-in-flight", shut_down_in_flight},
    {"fill-misaligned", fill_misaligned},
    {"fill-unmapped", fill_unmapped},
    {nullptr, nullptr},
};
