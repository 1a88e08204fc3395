#include "machines.h"
#include "measure/tuner.h"
#include "unit.h"

#include <stdlib.h>

typedef struct Card {
    double time_ns[9]; /* by groups per unit; 0 is the default */
    double cold_ns;    /* added to the first trial */
    int trials;
} Card;

static double trial(void *context, unsigned groups_per_unit)
{
    Card *card = context;
    return card->time_ns[groups_per_unit] + (card->trials++ ? 0 : card->cold_ns);
}

static unsigned chosen_for(Card card)
{
    Machine machine = machine_from((Blueprint){1, 3, 1, 4, 1});
    Tuner tuner = {};
    Transfer first = transfer_make(&machine, OP_COPY, 1, 2, ENGINE_KERNEL, 64 * MIB);
    Transfer sibling = transfer_make(&machine, OP_COPY, 2, 3, ENGINE_KERNEL, 128 * MIB);
    Transfer to_host = transfer_make(&machine, OP_COPY, 1, 0, ENGINE_KERNEL, 64 * MIB);
    unsigned chosen = tuner_choose(&tuner, &machine, &first, trial, &card);
    int trials = card.trials;
    assert_int_equal(tuner_choose(&tuner, &machine, &sibling, trial, &card), chosen);
    assert_int_equal(card.trials, trials);
    assert_int_equal(tuner_choose(&tuner, &machine, &to_host, nullptr, nullptr), 0);
    free(tuner.known);
    record_free(&machine_record, &machine);
    return chosen;
}

static void the_fastest_grid_is_found_once_for_each_kind_of_path(void **)
{
    assert_int_equal(chosen_for((Card){.time_ns = {100, 100, 80, [4] = 90, [8] = 95}}), 2);
}

static void noise_and_a_cold_start_leave_the_default(void **)
{
    assert_int_equal(chosen_for((Card){.time_ns = {100, 100, 99, [4] = 101, [8] = 100}}), 0);
    assert_int_equal(chosen_for((Card){.time_ns = {100, 120, 110, [4] = 105, [8] = 105}, .cold_ns = 50}), 0);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_fastest_grid_is_found_once_for_each_kind_of_path),
        cmocka_unit_test(noise_and_a_cold_start_leave_the_default),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
