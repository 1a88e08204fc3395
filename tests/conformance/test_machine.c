/* What a back end says of the machine, and the memory that it hands out. */
#include "tests/conformance/rig.h"

#include <string.h>

#define PAGE_BYTES 4096

static void devices_are_distinct_and_cpus_come_first(void **)
{
    const Machine *machine = &rig.report.machine;
    int cpus = machine_count(machine, DEVICE_CPU);
    assert_true(cpus > 0);
    assert_int_equal(machine->device_count > cpus, rig_on_gpu());
    for (int i = 0; i < machine->device_count; i++) {
        const Device *device = rig_device(i);
        print_message("%s: %s %s\n", device_label(device).text, device->name, device->gfx);
        assert_int_equal(device->kind, i < cpus ? DEVICE_CPU : DEVICE_GPU);
        assert_int_equal(machine_find(machine, device), i);
        assert_in_range(device->nearest_cpu, 0, cpus - 1);
        assert_true(rig_device(device->nearest_cpu)->memory_bytes != 0);
        assert_true(machine_link(machine, i, device->nearest_cpu)->access);
        if (i >= cpus) {
            assert_int_equal(device->runtime_index, i - cpus);
            assert_true(device->gfx[0] && device->bdf[0] && device->compute_units > 0 &&
                        device->package >= 0);
        }
    }
}

static void every_link_with_access_has_a_type(void **)
{
    const Machine *machine = &rig.report.machine;
    assert_int_equal(machine->link_count, machine->device_count * machine->device_count);
    for (int i = 0; i < machine->link_count; i++)
        assert_true(!machine->links[i].access || machine->links[i].type != LINK_NONE);
}

static void hold_data(int device, Pool pool, int user)
{
    Area areas[] = {area_create(device, pool, 1, user), area_create(device, pool, 2 * PAGE_BYTES + 1, user)};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        assert_int_equal(areas[i].buffer.address % PAGE_BYTES, 0);
        assert_int_equal(areas[i].buffer.host == nullptr, machine_is_gpu(&rig.report.machine, device));
        area_verify(&areas[i]);
    }
    for (size_t i = 0; i < COUNT_OF(areas); i++)
        area_destroy(&areas[i]);
}

static void every_pool_of_every_device_holds_data(void **)
{
    for (int i = 0; i < rig.report.machine.device_count; i++) {
        const Device *device = rig_device(i);
        if (device->memory_bytes == 0)
            continue;
        if (device->kind == DEVICE_CPU) {
            hold_data(i, POOL_HOST, rig.executor);
            hold_data(i, POOL_HOST_COARSE, rig.executor);
        } else {
            hold_data(i, POOL_DEVICE, i);
        }
        if (device->has_fine_memory)
            hold_data(i, POOL_DEVICE_FINE, i);
    }
}

static void a_cpu_that_uses_gpu_memory_gets_a_pointer(void **)
{
    if (!rig_on_gpu() || !machine_link(&rig.report.machine, rig.cpu, rig.executor)->access)
        skip();
    Area area = area_create(rig.executor, POOL_DEVICE, PAGE_BYTES, rig.cpu);
    assert_non_null(area.buffer.host);
    assert_memory_equal(area.buffer.host, area.model, PAGE_BYTES);
    area_destroy(&area);
}

static void more_than_there_is_reads_as_exhaustion(void **)
{
    static const bool nobody[DEVICES_MAX];
    Buffer buffer = {
        .device = rig.executor,
        .pool = rig_on_gpu() ? POOL_DEVICE : POOL_HOST,
        .bytes = UINT64_C(1) << 46,
        .users = nobody,
    };
    bool exhausted = false;
    Error error = {""};
    assert_false(rig.backend->ops->allocate(rig.backend, &buffer, &exhausted, &error));
    assert_true(exhausted);
    assert_true(strlen(error.message) > 0);
    hold_data(buffer.device, buffer.pool, rig.executor);
}

int test_machine()
{
    const struct CMUnitTest machine[] = {
        cmocka_unit_test(devices_are_distinct_and_cpus_come_first),
        cmocka_unit_test(every_link_with_access_has_a_type),
        cmocka_unit_test(every_pool_of_every_device_holds_data),
        cmocka_unit_test(a_cpu_that_uses_gpu_memory_gets_a_pointer),
        cmocka_unit_test(more_than_there_is_reads_as_exhaustion),
    };
    return cmocka_run_group_tests(machine, nullptr, nullptr);
}
