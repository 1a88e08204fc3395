/* The parts of the HSA back end that need no runtime, and the kernel grid. */
#include "backends/grid.h"
#include "hsa/identity.h"
#include "unit.h"

#include <math.h>

static Device *place(Machine *machine, uint32_t domain, uint32_t location)
{
    Device *gpu = machine_add_device(machine, DEVICE_GPU);
    identity_place(machine, gpu, domain, location);
    return gpu;
}

static void function_bits_are_partitions_of_one_package(void **)
{
    Machine machine = {};
    machine_add_device(&machine, DEVICE_CPU)->package = 5;
    static const uint32_t locations[] = {0xC108, 0x0C00, 0x0C07, 0x2203};
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        place(&machine, 0, locations[i]);
    place(&machine, 0x10000, 0x0C00);

    static const char *const addresses[] = {"0000:c1:01.0", "0000:0c:00.0", "0000:0c:00.0", "0000:22:00.0",
                                            "10000:0c:00.0"};
    static const int packages[] = {0, 1, 1, 2, 3};
    static const int partitions[] = {UNKNOWN, 0, 7, 3, UNKNOWN};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        assert_string_equal(machine.devices[i + 1].bdf, addresses[i]);
        assert_int_equal(machine.devices[i + 1].package, packages[i]);
        assert_int_equal(machine.devices[i + 1].partition, partitions[i]);
    }
    record_free(&machine_record, &machine);
}

static void no_two_gpus_look_the_same(void **)
{
    uint64_t seed = 7;
    for (int trial = 0; trial < 200; trial++) {
        Machine machine = {};
        for (int i = 0; i < 24; i++)
            place(&machine, 0, (uint32_t)random_below(&seed, 32));
        for (int i = 0; i < machine.device_count; i++)
            assert_int_equal(machine_find(&machine, &machine.devices[i]), i);
        record_free(&machine_record, &machine);
    }
}

static void memory_rates_match_the_data_sheets(void **)
{
    static const struct {
        Device gpu;
        int width_bits;
        int clock_mhz;
        int gb_s;
    } cards[] = {
        {{.gfx = "gfx90a"}, 4096, 1600, 1638}, /* MI210 */
        {{.gfx = "gfx942"}, 8192, 1300, 5324}, /* MI300X */
        {{.gfx = "gfx1030"}, 256, 1000, 512},  /* RX 6800 */
        {{.gfx = "gfx1100"}, 384, 1250, 960},  /* RX 7900 XTX */
    };
    for (size_t i = 0; i < COUNT_OF(cards); i++)
        assert_int_equal((int)identity_memory_gb_s(&cards[i].gpu, cards[i].width_bits, cards[i].clock_mhz),
                         cards[i].gb_s);
    assert_true(isnan(identity_memory_gb_s(&(Device){.gfx = "gfx1103", .integrated = true}, 128, 2800)));
    assert_true(isnan(identity_memory_gb_s(&(Device){.gfx = "gfx90a"}, 4096, 0)));
}

static void the_grid_is_no_larger_than_the_work(void **)
{
    Work work = {.kernel = KERNEL_COPY, .args = {.width = 1, .rows = 1}};
    assert_int_equal(grid_groups(&work, false, 104), 1);
    work.args.width = 64 * MIB;
    assert_int_equal(grid_groups(&work, true, 104), 104);
    assert_true(grid_groups(&work, false, 104) >= 104);
    assert_int_equal(grid_groups(&work, true, UNKNOWN), 1);
    work.kernel = KERNEL_CHASE;
    assert_int_equal(grid_groups(&work, false, 104), 1);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(function_bits_are_partitions_of_one_package),
        cmocka_unit_test(no_two_gpus_look_the_same),
        cmocka_unit_test(memory_rates_match_the_data_sheets),
        cmocka_unit_test(the_grid_is_no_larger_than_the_work),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
