/* What is particular to the host back end: nodes, the sharing of threads, and idleness. */
#include "backends/backend.h"
#include "base/clock.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef struct Fixture {
    Report report;
    Backend *host;
} Fixture;

static void open_host(Fixture *fixture)
{
    Error error;
    fixture->host = host_open(&(BackendOptions){}, &fixture->report, &error);
    assert_non_null(fixture->host);
}

static int set_up(void **state)
{
    Fixture *fixture = *state = allocate(1, sizeof *fixture);
    report_init(&fixture->report);
    return 0;
}

static int tear_down(void **state)
{
    Fixture *fixture = *state;
    fixture->host->ops->close(fixture->host);
    report_free(&fixture->report);
    free(fixture);
    return unsetenv("HWLOC_SYNTHETIC");
}

static Buffer make_buffer(const Fixture *fixture, uint64_t bytes)
{
    int device = MAX(fixture->report.machine.devices[0].nearest_cpu, 0);
    Buffer buffer = {.device = device, .pool = POOL_HOST, .bytes = bytes};
    bool exhausted;
    Error error;
    assert_true(fixture->host->ops->allocate(fixture->host, &buffer, &exhausted, &error));
    return buffer;
}

static void submit_copy(Backend *host, int lane, uint64_t dst, uint64_t src, uint64_t bytes)
{
    Work work = {
        .kernel = KERNEL_COPY,
        .args = {.dst = dst, .src = src, .width = bytes, .rows = 1},
        .stamp_start = true,
        .stamp_end = true,
    };
    Error error;
    assert_true(host->ops->submit(host, lane, &work, &error));
}

static void await(Backend *host, int lane, double *stamps_ns)
{
    Error error;
    assert_int_equal(host->ops->wait(host, lane, clock_deadline_ns() + 60 * NS_PER_S, stamps_ns, &error),
                     OUTCOME_DONE);
}

static void every_node_is_a_device(void **state)
{
    Fixture *fixture = *state;
    setenv("HWLOC_SYNTHETIC", "pack:2 numa:2(memory=1GiB) l3:2(size=32MiB) core:3 pu:2", 1);
    open_host(fixture);
    const Machine *machine = &fixture->report.machine;
    assert_int_equal(machine->device_count, 4);
    for (int i = 0; i < 4; i++) {
        const Device *device = &machine->devices[i];
        assert_int_equal(device->numa_node, i);
        assert_int_equal(device->package, i / 2);
        assert_int_equal(device->compute_units, 6);
        assert_int_equal(device->cache_bytes, 64 * MIB);
        assert_int_equal(device->memory_bytes, GIB);
        assert_int_equal(machine_link(machine, 0, i)->type, i ? LINK_CPU : LINK_MEMORY);
    }
}

static void an_unknown_node_works_unconfirmed(void **state)
{
    Fixture *fixture = *state;
    Device *device = machine_add_device(&fixture->report.machine, DEVICE_CPU);
    device->numa_node = 999;
    device->compute_units = 77;
    machine_init_links(&fixture->report.machine);
    open_host(fixture);
    assert_int_equal(fixture->report.machine.device_count, 1);
    assert_int_equal(device->compute_units, 77);

    Buffer buffer = make_buffer(fixture, 2 * MIB);
    memset(buffer.host, 7, MIB);
    double stamps_ns[2];
    submit_copy(fixture->host, 0, buffer.address + MIB, buffer.address, MIB);
    await(fixture->host, 0, stamps_ns);
    assert_memory_equal(buffer.host, (char *)buffer.host + MIB, MIB);
    assert_false(host_confirms_placement(fixture->host, &buffer));
    assert_true(host_is_throttled(fixture->host, 0));
    fixture->host->ops->release(fixture->host, &buffer);
}

/* Each lane hands a value down a chain of copies, of sizes that take from one thread to all. */
static void busy_lanes_keep_their_order(void **state)
{
    enum { LANES = 5, STEPS = 4, SLOT = 300 * KIB };
    Fixture *fixture = *state;
    open_host(fixture);
    Buffer buffer = make_buffer(fixture, (uint64_t)LANES * (STEPS + 1) * SLOT);
    char (*slots)[STEPS + 1][SLOT] = buffer.host;
    uint64_t seed = 1;
    for (int round = 1; round < 100; round++) {
        uint64_t bytes = 1 + random_below(&seed, SLOT);
        for (int lane = 0; lane < LANES; lane++) {
            memset(slots[lane][0], round + lane, bytes);
            for (int step = 0; step < STEPS; step++)
                submit_copy(fixture->host, lane, (uintptr_t)slots[lane][step + 1],
                            (uintptr_t)slots[lane][step], bytes);
        }
        for (int lane = 0; lane < LANES; lane++) {
            double stamps_ns[2 * STEPS];
            await(fixture->host, lane, stamps_ns);
            assert_int_equal(memcmp(slots[lane][0], slots[lane][STEPS], bytes), 0);
            for (int i = 1; i < 2 * STEPS; i++)
                assert_true(stamps_ns[i - 1] <= stamps_ns[i]);
        }
    }
    fixture->host->ops->release(fixture->host, &buffer);
}

static void idle_threads_use_no_processor(void **state)
{
    Fixture *fixture = *state;
    open_host(fixture);
    Buffer buffer = make_buffer(fixture, 8 * MIB);
    clock_t before = clock();
    clock_sleep_ns(200 * NS_PER_MS);
    assert_true(clock() - before < CLOCKS_PER_SEC / 10);
    fixture->host->ops->release(fixture->host, &buffer);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(every_node_is_a_device, set_up, tear_down),
        cmocka_unit_test_setup_teardown(an_unknown_node_works_unconfirmed, set_up, tear_down),
        cmocka_unit_test_setup_teardown(busy_lanes_keep_their_order, set_up, tear_down),
        cmocka_unit_test_setup_teardown(idle_threads_use_no_processor, set_up, tear_down),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
