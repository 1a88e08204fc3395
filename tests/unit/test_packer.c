#include "machines.h"
#include "measure/controls.h"
#include "measure/packer.h"
#include "measure/sizes.h"
#include "unit.h"

#include <stdlib.h>

static Plan every_pair(const Machine *machine, bool two_way)
{
    Plan plan = {};
    for (int src = 0; src < machine->device_count; src++)
        for (int dst = two_way ? src + 1 : 0; dst < machine->device_count; dst++) {
            Transfer transfer = transfer_make(machine, OP_COPY, src, dst, ENGINE_COPY, LINK_BYTES);
            transfer.two_way = two_way;
            transfer.ticket = plan.round_count;
            plan_add(&plan, &transfer, (Timing){});
        }
    return plan;
}

static bool over_pcie(const Machine *machine, const Transfer *transfer)
{
    return machine_link(machine, transfer->src, transfer->dst)->type == LINK_PCIE;
}

static bool between_sockets(const Machine *machine, const Transfer *transfer)
{
    return over_pcie(machine, transfer) &&
           machine->devices[transfer->src].nearest_cpu != machine->devices[transfer->dst].nearest_cpu;
}

static int package_of(const Machine *machine, int index)
{
    return machine_is_gpu(machine, index) ? machine->devices[index].package : -1 - index;
}

/* The rule once more, pair by pair, without the resource ids. */
static void assert_share_nothing(const Machine *machine, const Transfer *a, const Transfer *b)
{
    if (over_pcie(machine, a) == over_pcie(machine, b))
        assert_int_not_equal(package_of(machine, transfer_executor(machine, a)),
                             package_of(machine, transfer_executor(machine, b)));
    assert_false(between_sockets(machine, a) && between_sockets(machine, b));
    assert_false(package_of(machine, a->src) == package_of(machine, b->dst) &&
                 package_of(machine, a->dst) == package_of(machine, b->src));
    const int ends_of_a[] = {a->src, a->dst};
    const int ends_of_b[] = {b->src, b->dst};
    for (int i = 0; i < 4; i++) {
        const Device *x = &machine->devices[ends_of_a[i / 2]];
        const Device *y = &machine->devices[ends_of_b[i % 2]];
        if (x->kind == DEVICE_CPU || y->kind == DEVICE_CPU)
            assert_ptr_not_equal(x, y);
        else if (over_pcie(machine, a) && over_pcie(machine, b))
            assert_string_not_equal(x->pci.hops[0].bdf, y->pci.hops[0].bdf);
    }
}

static void packed_transfers_share_nothing_and_none_is_lost(void **)
{
    for (uint64_t seed = 1; seed <= 60; seed++) {
        uint64_t random = seed;
        Machine machine =
            machine_from((Blueprint){1 + (int)random_below(&random, 3), 1 + (int)random_below(&random, 8),
                                     1 + (int)random_below(&random, 2), 1 << random_below(&random, 4),
                                     1 + (int)random_below(&random, 2)});
        Plan plan = every_pair(&machine, seed % 2);
        int count = plan.round_count;
        int *seen = allocate((size_t)count, sizeof(int));
        packer_pack(&(Budget){.machine = &machine, .host_free_bytes = UNKNOWN}, &plan);
        for (const Round *round = plan.rounds; round < plan.rounds + plan.round_count; round++) {
            assert_int_equal(round->independent, round->transfer_count > 1);
            for (int i = 0; i < round->transfer_count; i++) {
                seen[round->transfers[i].ticket]++;
                for (int k = 0; k < i; k++)
                    assert_share_nothing(&machine, &round->transfers[i], &round->transfers[k]);
            }
        }
        for (int i = 0; i < count; i++)
            assert_int_equal(seen[i], 1);
        free(seen);
        plan_free(&plan);
        record_free(&machine_record, &machine);
    }
}

static void two_hives_take_as_many_rounds_as_the_link_between_sockets_needs(void **)
{
    Machine machine = machine_from((Blueprint){2, 8, 1, 4, 4});
    Plan plan = every_pair(&machine, false);
    int crossing = 0;
    for (int i = 0; i < plan.round_count; i++)
        crossing += between_sockets(&machine, plan.rounds[i].transfers);
    packer_pack(&(Budget){.machine = &machine, .host_free_bytes = UNKNOWN}, &plan);
    assert_int_equal(crossing, 48);
    assert_in_range(plan.round_count, 48, 48 + 12); /* CPU pairs run alone */
    plan_free(&plan);
    record_free(&machine_record, &machine);
}

static Result result_of(const Machine *machine, int src, int dst, double gb_s)
{
    return (Result){.transfer = transfer_make(machine, OP_COPY, src, dst, ENGINE_COPY, LINK_BYTES),
                    .mean_gb_s = gb_s};
}

static void only_the_best_figure_of_its_kind_vouches_for_another(void **)
{
    Machine machine = machine_from((Blueprint){1, 4, 1, 4, 1});
    Controls controls = {.machine = &machine};
    Result halved = result_of(&machine, 1, 2, 24);
    Result whole = result_of(&machine, 2, 3, 48);
    Result nearly = result_of(&machine, 3, 4, 47.9);
    Result to_host = result_of(&machine, 1, 0, 48);
    assert_false(controls_vouch_for(&controls, &halved));
    controls_add(&controls, &halved);
    assert_true(controls_vouch_for(&controls, &halved));
    controls_add(&controls, &whole);
    assert_false(controls_vouch_for(&controls, &halved));
    assert_true(controls_vouch_for(&controls, &nearly));
    assert_false(controls_vouch_for(&controls, &to_host));
    controls_free(&controls);
    record_free(&machine_record, &machine);
}

static void a_glance_is_a_control_only_for_a_steady_figure_that_it_agrees_with(void **)
{
    Machine machine = machine_from((Blueprint){1, 4, 1, 4, 1});
    Controls controls = {.machine = &machine};
    Result packed = result_of(&machine, 1, 2, 48);
    Result faster = result_of(&machine, 1, 2, 49);
    packed.spread = 0.01;
    assert_false(controls_want_glance(&controls, &packed));
    packed.spread = 0.001;
    assert_true(controls_want_glance(&controls, &packed));
    controls_add_glance(&controls, &faster, &packed);
    assert_int_equal(controls.count, 0);
    controls_add_glance(&controls, &packed, &packed);
    assert_true(controls_vouch_for(&controls, &packed));
    assert_false(controls_want_glance(&controls, &packed));
    controls_free(&controls);
    record_free(&machine_record, &machine);
}

static void a_routed_pair_vouches_for_no_other(void **)
{
    Machine machine = machine_from((Blueprint){1, 4, 1, 4, 1});
    for (Link *link = machine.links; link < machine.links + machine.link_count; link++)
        link->weight *= 2;
    Controls controls = {.machine = &machine};
    Result one = result_of(&machine, 1, 2, 40);
    Result other = result_of(&machine, 3, 4, 40);
    controls_add(&controls, &one);
    assert_true(controls_vouch_for(&controls, &one));
    assert_false(controls_vouch_for(&controls, &other));
    controls_free(&controls);
    record_free(&machine_record, &machine);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packed_transfers_share_nothing_and_none_is_lost),
        cmocka_unit_test(two_hives_take_as_many_rounds_as_the_link_between_sockets_needs),
        cmocka_unit_test(only_the_best_figure_of_its_kind_vouches_for_another),
        cmocka_unit_test(a_glance_is_a_control_only_for_a_steady_figure_that_it_agrees_with),
        cmocka_unit_test(a_routed_pair_vouches_for_no_other),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
