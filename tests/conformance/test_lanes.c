/* Order within a lane, the gate, stamps and the deadline: for kernels, and for the runtime's copies. */
#include "base/clock.h"
#include "tests/conformance/region.h"

#include <string.h>

#define SLOT_BYTES (4 * KIB)
#define PAUSE_NS (20 * NS_PER_MS)

/* Two engines read one clock a little apart. */
#define SKEW_NS 1000.0

/* Each test's state is one of these. */
static WorkKind by_kernel = WORK_KERNEL;
static WorkKind by_copy = WORK_COPY;

#define FOR_KIND(test, kind) {#test "_" #kind, test, nullptr, nullptr, &(kind)}
#define FOR_BOTH_KINDS(test) FOR_KIND(test, by_kernel), FOR_KIND(test, by_copy)

static WorkKind kind_of(void **state)
{
    WorkKind kind = *(WorkKind *)*state;
    if (kind == WORK_KERNEL)
        rig_need_kernels();
    else if (!rig_on_gpu())
        skip();
    return kind;
}

/* The work that copies one slot, which the model has then already done. */
static Work move_slot(WorkKind kind, const Area *dst, int dst_slot, const Area *src, int src_slot)
{
    Region region = {
        .width = SLOT_BYTES,
        .rows = 1,
        .dst_offset = (uint64_t)dst_slot * SLOT_BYTES,
        .src_offset = (uint64_t)src_slot * SLOT_BYTES,
    };
    reference_copy(&region, dst, src);
    return region_work(&region, kind, KERNEL_COPY, dst, src);
}

/* Each copy reads what the last wrote, and they go by turns to and from the device, on different engines. */
static void a_full_lane_runs_in_order(void **state)
{
    WorkKind kind = kind_of(state);
    Area far = area_on_host((LANE_WORK_MAX / 2 + 1) * SLOT_BYTES);
    Area own = area_on_executor(LANE_WORK_MAX / 2 * SLOT_BYTES);
    for (int slot = 0; slot < LANE_WORK_MAX / 2; slot++) {
        Work in = move_slot(kind, &own, slot, &far, slot);
        Work out = move_slot(kind, &far, slot + 1, &own, slot);
        rig_submit(3, &in);
        rig_submit(3, &out);
    }
    rig_wait(3, nullptr);
    area_verify(&far);
    area_verify(&own);
    area_destroy(&far);
    area_destroy(&own);
}

static void the_gate_holds_every_lane_each_time_it_closes(void **state)
{
    enum { LANES = GATED_WORK_MAX / 2 };
    WorkKind kind = kind_of(state);
    Area far = area_on_host(GATED_WORK_MAX * SLOT_BYTES);
    Area own = area_on_executor(GATED_WORK_MAX * SLOT_BYTES);
    for (int pass = 0; pass < 3; pass++) {
        Work works[GATED_WORK_MAX];
        for (int i = 0; i < GATED_WORK_MAX; i++)
            works[i] = move_slot(kind, &far, i, &own, i);
        memset(far.buffer.host, 0, far.buffer.bytes);

        /* The first pass is the run that work must have had before it is gated. */
        if (pass)
            rig.backend->ops->close_gate(rig.backend);
        for (int i = 0; i < GATED_WORK_MAX; i++)
            rig_submit(i % LANES, &works[i]);
        uint8_t early = 0;
        if (pass) {
            clock_sleep_ns(PAUSE_NS);
            for (uint64_t i = 0; i < far.buffer.bytes; i++)
                early |= ((volatile uint8_t *)far.buffer.host)[i];
            rig.backend->ops->open_gate(rig.backend);
        }
        for (int lane = 0; lane < LANES; lane++)
            rig_wait(lane, nullptr);
        assert_int_equal(early, 0);
        area_verify(&far);
    }
    area_destroy(&far);
    area_destroy(&own);
}

/*
 * Four pieces on each of two lanes, stamped at both ends, not at all, at the start, and at the end. Returns
 * the host's time for it all.
 */
static double run_stamped(Work work, bool gated, double stamps_ns[2][5])
{
    int64_t start_ns = clock_measure_ns();
    if (gated)
        rig.backend->ops->close_gate(rig.backend);
    for (int i = 0; i < 8; i++) {
        Work piece = work;
        piece.args.dst += (uint64_t)(i / 4) * work.args.width;
        piece.stamp_start = i % 2 == 0;
        piece.stamp_end = i % 4 == 0 || i % 4 == 3;
        rig_submit(i / 4, &piece);
    }
    if (gated)
        rig.backend->ops->open_gate(rig.backend);
    for (int lane = 0; lane < 2; lane++) {
        stamps_ns[lane][4] = -1;
        rig_wait(lane, stamps_ns[lane]);
    }
    return (double)(clock_measure_ns() - start_ns);
}

static void check_stamps(WorkKind kind, const Buffer *dst, const Buffer *src)
{
    double stamps_ns[2][5];
    Work work = rig_work(kind, KERNEL_COPY, dst, src, src->bytes);
    run_stamped(work, false, stamps_ns);
    double host_ns = run_stamped(work, true, stamps_ns);
    for (int lane = 0; lane < 2; lane++) {
        const double *stamp = stamps_ns[lane];
        assert_true(stamp[0] < stamp[1] && stamp[1] <= stamp[2] + SKEW_NS && stamp[2] < stamp[3]);
        assert_true(stamp[4] == -1);
        /* No memory carries 20 TB/s, which ticks or microseconds taken for nanoseconds would claim. */
        assert_true((double)(4 * src->bytes) / (stamp[3] - stamp[0]) < 20000);
    }
    double span_ns = MAX(stamps_ns[0][3], stamps_ns[1][3]) - MIN(stamps_ns[0][0], stamps_ns[1][0]);
    assert_true(span_ns <= host_ns * 1.01 + SKEW_NS);
}

static void stamps_come_in_order_on_one_time_base(void **state)
{
    WorkKind kind = kind_of(state);
    const Machine *machine = &rig.report.machine;
    int peer = rig.executor + 1;
    bool has_peer =
        rig_on_gpu() && peer < machine->device_count && machine_link(machine, rig.executor, peer)->access;
    Area own = area_on_executor(MIB);
    for (int to_peer = 0; to_peer <= has_peer; to_peer++) {
        Buffer dst = rig_allocate(to_peer ? peer : rig.cpu, to_peer ? POOL_DEVICE : POOL_HOST, 2 * MIB,
                                  rig.executor, rig.executor);
        check_stamps(kind, &dst, &own.buffer);
        rig_release(&dst);
    }
    area_destroy(&own);
}

/* All to all on eight GPUs puts seven lanes on each. A chase is long, and leaves the GPU all but empty. */
static void kernel_lanes_overlap(void **)
{
    enum { LANES = 7, CELLS = 1024, LINKS = 20000 };
    if (!rig_on_gpu())
        skip();
    rig_need_kernels();
    Area far = area_on_host(CELLS * 64);
    Area tallies = area_on_executor(LANES * sizeof(Tally));
    Region chain = {.width = LINKS, .rows = CELLS, .src_pitch = 64};
    Work work = region_work(&chain, WORK_KERNEL, KERNEL_CHASE, nullptr, &far);
    work.stamp_start = work.stamp_end = true;

    double stamps_ns[LANES][2];
    for (int gated = 0; gated < 2; gated++) {
        if (gated)
            rig.backend->ops->close_gate(rig.backend);
        for (int lane = 0; lane < LANES; lane++) {
            work.args.tally = tallies.buffer.address + (uint64_t)lane * sizeof(Tally);
            rig_submit(lane, &work);
        }
        if (gated)
            rig.backend->ops->open_gate(rig.backend);
        for (int lane = 0; lane < LANES; lane++)
            rig_wait(lane, stamps_ns[lane]);
    }
    for (int i = 0; i < LANES * LANES; i++)
        assert_true(stamps_ns[i / LANES][0] < stamps_ns[i % LANES][1]);
    area_destroy(&far);
    area_destroy(&tallies);
}

static void more_lanes_than_queues_all_finish(void **state)
{
    enum { LANES = 40 };
    WorkKind kind = kind_of(state);
    Area far = area_on_host(LANES * SLOT_BYTES);
    Area own = area_on_executor(LANES * SLOT_BYTES);
    for (int lane = 0; lane < LANES; lane++) {
        Work work = move_slot(kind, &own, lane, &far, lane);
        rig_submit(lane, &work);
    }
    for (int lane = LANES - 1; lane >= 0; lane--)
        rig_wait(lane, nullptr);
    area_verify(&own);
    area_destroy(&far);
    area_destroy(&own);
}

int test_lanes()
{
    const struct CMUnitTest lanes[] = {
        FOR_BOTH_KINDS(a_full_lane_runs_in_order),
        FOR_BOTH_KINDS(the_gate_holds_every_lane_each_time_it_closes),
        FOR_BOTH_KINDS(stamps_come_in_order_on_one_time_base),
        cmocka_unit_test(kernel_lanes_overlap),
        FOR_BOTH_KINDS(more_lanes_than_queues_all_finish),
    };
    return cmocka_run_group_tests(lanes, nullptr, nullptr);
}

/* A gate that stays closed stands in for an engine that hangs. */
static void a_wait_gives_up_at_its_deadline(void **)
{
    static Area far;
    static Area own;
    far = area_on_host(SLOT_BYTES);
    own = area_on_executor(SLOT_BYTES);
    Work work = move_slot(rig_on_gpu() ? WORK_COPY : WORK_KERNEL, &far, 0, &own, 0);
    rig_run(&work);

    rig.backend->ops->close_gate(rig.backend);
    rig_submit(0, &work);
    Error error = {""};
    int64_t deadline_ns = clock_deadline_ns() + PAUSE_NS;
    Outcome outcome = rig.backend->ops->wait(rig.backend, 0, deadline_ns, nullptr, &error);
    int64_t ended_ns = clock_deadline_ns();
    rig.backend->ops->open_gate(rig.backend);
    assert_int_equal(outcome, OUTCOME_TIMEOUT);
    assert_true(ended_ns >= deadline_ns);
    assert_true(strlen(error.message) > 0);
}

int test_deadline()
{
    const struct CMUnitTest deadline[] = {cmocka_unit_test(a_wait_gives_up_at_its_deadline)};
    return cmocka_run_group_tests(deadline, nullptr, nullptr);
}
