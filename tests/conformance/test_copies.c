/* The runtime's own copies and fills, and work between GPUs. What a back end supports must be right. */
#include "tests/conformance/region.h"

#define PEER_BYTES (4 * KIB)

/* False if the back end declines it. */
static bool copy_and_verify(const Region *region, Work work, const Area *dst, const Area *src)
{
    if (rig_support(&work) == SUPPORT_NONE)
        return false;
    rig_run(&work);
    reference_copy(region, dst, src);
    area_verify(dst);
    return true;
}

/* To the GPU, from it and within it, in turn. Returns how many the back end took. */
static int copy_each(Pool host_pool, Region (*shape)(int turn))
{
    if (!rig_on_gpu())
        skip();
    int taken = 0;
    for (int turn = 0; turn < REGION_TURNS; turn++) {
        Region region = shape(turn);
        Area own = area_on_executor(REGION_BUFFER_BYTES);
        Area other = turn % 3 == 2 ? area_on_executor(REGION_BUFFER_BYTES)
                                   : area_create(rig.cpu, host_pool, REGION_BUFFER_BYTES, rig.executor);
        const Area *dst = turn % 3 ? &other : &own;
        const Area *src = turn % 3 ? &own : &other;
        taken += copy_and_verify(&region, region_work(&region, WORK_COPY, KERNEL_COPY, dst, src), dst, src);
        area_destroy(&own);
        area_destroy(&other);
    }
    return taken;
}

static void linear_copies_take_any_address_and_length(void **)
{
    assert_int_equal(copy_each(POOL_HOST, region_linear), REGION_TURNS);
}

static void pageable_memory_is_copied_both_ways(void **)
{
    assert_int_equal(copy_each(POOL_PAGEABLE, region_linear), REGION_TURNS);
}

static void pitched_copies_leave_the_gaps_alone(void **)
{
    if (!copy_each(POOL_HOST, region_pitched))
        skip();
}

static void an_exchange_goes_both_ways(void **)
{
    if (!rig.backend->ops->exchanges)
        skip();
    rig_need_kernels();
    for (int turn = 0; turn < 2 * REGION_TURNS; turn++) {
        Region region = region_linear(turn / 2);
        if (turn % 2)
            region.src_offset = region.dst_offset;
        Area own[] = {area_on_executor(REGION_BUFFER_BYTES), area_on_executor(REGION_BUFFER_BYTES)};
        Area far[] = {area_on_host(REGION_BUFFER_BYTES), area_on_host(REGION_BUFFER_BYTES)};
        Work work = region_work(&region, WORK_KERNEL, KERNEL_COPY, &own[0], &far[0]);
        KernelArgs back = region_work(&region, WORK_KERNEL, KERNEL_COPY, &far[1], &own[1]).args;
        work.back_dst = back.dst;
        work.back_src = back.src;
        assert_true(copy_and_verify(&region, work, &own[0], &far[0]));
        reference_copy(&region, &far[1], &own[1]);
        area_verify(&far[1]);
        for (int i = 0; i < 2; i++) {
            area_destroy(&own[i]);
            area_destroy(&far[i]);
        }
    }
}

static void fills_repeat_the_low_bytes_of_the_value(void **)
{
    if (!rig_on_gpu())
        skip();
    Area own = area_on_executor(REGION_BUFFER_BYTES);
    int taken = 0;
    for (int turn = 0; turn < 2 * REGION_TURNS; turn++) {
        Region region = (turn % 2 ? region_pitched : region_linear)(turn / 2);
        unsigned value_bytes = 1U << turn % 3;
        region.dst_offset = roundup(region.dst_offset, 4);
        if (turn % 2 && (region.width | region.dst_pitch) % value_bytes)
            continue;
        region.width = roundup(region.width, turn % 4 ? value_bytes : 4);
        Work work = region_work(&region, WORK_FILL, KERNEL_PATTERN, &own, nullptr);
        work.value_bytes = value_bytes;
        work.args.pattern.even = UINT64_C(0x1122334455667788) + (uint64_t)turn;
        if (rig_support(&work) == SUPPORT_NONE)
            continue;
        rig_run(&work);

        uint64_t word = 0;
        for (unsigned i = 0; i < 8; i++)
            word |= (work.args.pattern.even >> 8 * (i % value_bytes) & 0xFF) << 8 * i;
        reference_pattern(&region, &own, (Pattern){word, word, 0});
        area_verify(&own);
        taken++;
    }
    area_destroy(&own);
    assert_true(taken > 0);
}

static void copy_between(int from, int to, int executor, WorkKind kind)
{
    Region region = {.width = PEER_BYTES, .rows = 1};
    Area src = area_create(from, POOL_DEVICE, PEER_BYTES, executor);
    Area dst = area_create(to, POOL_DEVICE, 2 * PEER_BYTES, executor);
    Work work = region_work(&region, kind, KERNEL_COPY, &dst, &src);
    work.executor = executor;
    bool possible = kind == WORK_COPY || rig_device(executor)->has_kernels;
    assert_int_equal(copy_and_verify(&region, work, &dst, &src), possible);
    area_destroy(&src);
    area_destroy(&dst);
}

/* Only the executor is granted the other's buffer, so a copy by the wrong GPU faults. */
static void the_executor_pushes_to_and_pulls_from_each_peer(void **)
{
    const Machine *machine = &rig.report.machine;
    if (machine_count(machine, DEVICE_GPU) < 2)
        skip();
    for (int peer = rig.executor + 1; peer < machine->device_count; peer++) {
        if (!machine_link(machine, rig.executor, peer)->access) {
            Work work = rig_work(WORK_KERNEL, KERNEL_COPY, nullptr, nullptr, PEER_BYTES);
            work.dst_device = peer;
            assert_int_equal(rig_support(&work), SUPPORT_NONE);
            continue;
        }
        copy_between(rig.executor, peer, rig.executor, WORK_COPY);
        copy_between(peer, rig.executor, rig.executor, WORK_COPY);
        copy_between(rig.executor, peer, rig.executor, WORK_KERNEL);
        copy_between(peer, rig.executor, rig.executor, WORK_KERNEL);
    }
}

int test_copies()
{
    const struct CMUnitTest copies[] = {
        cmocka_unit_test(linear_copies_take_any_address_and_length),
        cmocka_unit_test(pageable_memory_is_copied_both_ways),
        cmocka_unit_test(pitched_copies_leave_the_gaps_alone),
        cmocka_unit_test(an_exchange_goes_both_ways),
        cmocka_unit_test(fills_repeat_the_low_bytes_of_the_value),
        cmocka_unit_test(the_executor_pushes_to_and_pulls_from_each_peer),
    };
    return cmocka_run_group_tests(copies, nullptr, nullptr);
}
