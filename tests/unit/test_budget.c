#include "machines.h"
#include "measure/budget.h"
#include "measure/flow.h"
#include "measure/sizes.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>

static void assert_within_limits(const Machine *machine, const Footprint *footprint)
{
    uint64_t pinned = 0;
    uint64_t on_package[8] = {};
    for (int i = 0; i < machine->device_count; i++) {
        uint64_t bytes = footprint_on_device(footprint, i);
        assert_true(bytes <= (uint64_t)machine->devices[i].free_bytes / 2);
        *(machine_is_gpu(machine, i) ? &on_package[machine->devices[i].package] : &pinned) += bytes;
    }
    assert_true(pinned <= 2 * GIB);
    for (size_t i = 0; i < COUNT_OF(on_package); i++)
        assert_true(on_package[i] <= 5 * GIB / 2);
}

static void add_random_round(const Budget *budget, Plan *plan, uint64_t *random)
{
    const Machine *machine = budget->machine;
    Round *round = plan_add_round(plan, (Timing){});
    for (uint64_t left = 1 + random_below(random, 2) * random_below(random, 12); left > 0; left--) {
        int src = (int)random_below(random, (uint64_t)machine->device_count);
        int dst = (int)random_below(random, (uint64_t)machine->device_count);
        Transfer transfer =
            transfer_make(machine, OP_COPY, src, dst, ENGINE_COPY, sizes_default(machine, src, dst));
        round_add(round, &transfer);
    }
    Error why;
    assert_true(budget_fit(budget, round, &why));
    for (const Transfer *fitted = round->transfers; fitted < round->transfers + round->transfer_count;
         fitted++)
        assert_int_equal(fitted->bytes < sizes_default(machine, fitted->src, fitted->dst),
                         !!(fitted->caveats & CAVEAT_REDUCED));
}

static void what_is_held_at_once_stays_within_the_limits(void **)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        uint64_t random = seed;
        Machine machine = machine_from(
            (Blueprint){2, 1 + (int)random_below(&random, 8), 1 << random_below(&random, 3), 4, 1});
        for (int i = 0; i < machine.device_count; i++)
            machine.devices[i].free_bytes = (int64_t)(64 * MIB << random_below(&random, 11));
        Budget budget = {.machine = &machine, .host_free_bytes = UNKNOWN, .pins = true};
        Plan plan = {};
        for (int i = 0; i < 12; i++)
            add_random_round(&budget, &plan, &random);
        for (int next = 0; next < plan.round_count;) {
            Footprint held = footprint_make(&machine);
            for (int end = next + budget_stage_length(&budget, &plan, next); next < end; next++) {
                Flows flows = flows_make(&machine, &plan.rounds[next]);
                footprint_cover(&held, &flows.footprint);
                flows_free(&flows);
            }
            assert_within_limits(&machine, &held);
            footprint_free(&held);
        }
        plan_free(&plan);
        record_free(&machine_record, &machine);
    }
}

static bool named_size_fits(const Machine *machine, uint64_t bytes, Error *why)
{
    Transfer transfer = transfer_make(machine, OP_COPY, 1, 1, ENGINE_COPY, bytes);
    transfer.fixed_size = true;
    Budget budget = {.machine = machine, .host_free_bytes = UNKNOWN};
    Round round = {.transfers = &transfer, .transfer_count = 1};
    bool fits = budget_fit(&budget, &round, why);
    if (!fits)
        budget_advise(&budget, &(Plan){&round, 1}, why);
    assert_true(transfer.bytes == bytes);
    return fits;
}

static void a_named_size_is_kept_or_refused_with_the_size_that_fits(void **)
{
    Machine machine = machine_from((Blueprint){1, 1, 1, 1, 1});
    Error why;
    assert_true(named_size_fits(&machine, 5 * GIB, &why));
    assert_false(named_size_fits(&machine, INT64_MAX, &why));
    uint64_t offered = strtoull(strrchr(why.message, ' '), nullptr, 10) * MIB;
    assert_true(named_size_fits(&machine, offered, &why));
    assert_false(named_size_fits(&machine, offered + offered / 50, &why));
    record_free(&machine_record, &machine);
}

static void a_copy_within_memory_outgrows_the_cache_and_the_start_up(void **)
{
    Device gpu = {.kind = DEVICE_GPU, .cache_bytes = 50 * MIB, .memory_gb_s = 3350};
    assert_true(sizes_within_memory(&gpu) == GIB);
    gpu = (Device){.kind = DEVICE_GPU, .cache_bytes = 128 * MIB, .memory_gb_s = 512};
    assert_true(sizes_within_memory(&gpu) == 512 * MIB);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_held_at_once_stays_within_the_limits),
        cmocka_unit_test(a_named_size_is_kept_or_refused_with_the_size_that_fits),
        cmocka_unit_test(a_copy_within_memory_outgrows_the_cache_and_the_start_up),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
