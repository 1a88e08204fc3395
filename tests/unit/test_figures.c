#include "machines.h"
#include "measure/figures.h"
#include "measure/pattern.h"
#include "unit.h"

static Sampler sampler_of(const double *times_ns, size_t count)
{
    Sampler sampler = {};
    for (size_t i = 0; i < count; i++)
        sampler_add(&sampler, times_ns[i]);
    return sampler;
}

static void the_mean_leaves_out_only_the_slowest(void **)
{
    Sampler sampler = sampler_of((const double[]){40, 10, 900, 20, 30}, 5);
    Summary summary = sampler_summary(&sampler);
    assert_float_equal(summary.min_ns, 10, 0);
    assert_float_equal(summary.mean_ns, 25, 0);
    assert_float_equal(summary.median_ns, 30, 0);
    assert_float_equal(summary.p99_ns, 900, 0);
    assert_float_equal(summary.spread, 0.5164, 1e-4);
    assert_false(summary.settled);
    sampler_free(&sampler);
}

static int samples_taken(double noise, Timing timing)
{
    Sampler sampler = {};
    uint64_t random = 7;
    while (sampler_wanted(&sampler, &timing, false) > 0)
        sampler_add(&sampler, 1e6 * (1 + noise * (double)random_below(&random, 1000) / 1000));
    int count = sampler.count;
    sampler_free(&sampler);
    return count;
}

static void a_noisy_figure_gets_more_samples_but_not_without_end(void **)
{
    assert_int_equal(samples_taken(0.0001, (Timing){}), 3);
    assert_int_equal(samples_taken(0.002, (Timing){}), 5);
    assert_in_range(samples_taken(0.5, (Timing){.samples = 0}), 10, 100);
    assert_int_equal(samples_taken(0.001, (Timing){.samples = 200}), 200);
    assert_int_equal(samples_taken(0.5, (Timing){.samples = 1}), 1);
    assert_in_range(samples_taken(0.5, (Timing){.brief = true}), 5, 8);
}

static void three_long_samples_are_enough_however_noisy(void **)
{
    Sampler sampler = sampler_of((const double[]){40e6, 50e6}, 2);
    assert_int_equal(sampler_wanted(&sampler, &(Timing){}, true), 1);
    sampler_add(&sampler, 60e6);
    assert_int_equal(sampler_wanted(&sampler, &(Timing){}, true), 0);
    assert_false(sampler_summary(&sampler).settled);
    sampler_free(&sampler);
}

static void a_host_link_that_changes_level_shows_it_in_its_spread(void **)
{
    Sampler sampler = {};
    while (sampler_wanted(&sampler, &(Timing){}, true) > 0)
        sampler_add(&sampler, (sampler.count < 9 ? 1.21e6 : 1.26e6) + 1e3 * (sampler.count % 2));
    assert_true(sampler_summary(&sampler).spread > 0.015);
    sampler_free(&sampler);
}

/* Two copies of 1000 bytes: a concurrent round, or else one two-way transfer. */
static void measure(Span first, Span second, bool concurrent, Result results[2])
{
    Machine machine = machine_from((Blueprint){1, 2, 1, 2, 1});
    Transfer transfers[] = {transfer_make(&machine, OP_COPY, 0, 1, ENGINE_COPY, 1000),
                            transfer_make(&machine, OP_COPY, 1, 2, ENGINE_COPY, 1000)};
    transfers[0].two_way = !concurrent;
    Round round = {.transfers = transfers, .transfer_count = 1 + concurrent};
    Flows flows = flows_make(&machine, &round);
    Series series[2] = {};
    for (int i = 0; i < round.transfer_count; i++)
        results[i] = result_make(&round, i);
    figures_add_sample(&round, &flows, (const Span[]){first, second}, true, results, series);
    for (int i = 0; i < round.transfer_count; i++) {
        figures_fill_in(&series[i], &results[i]);
        series_clear(&series[i]);
    }
    flows_free(&flows);
    record_free(&machine_record, &machine);
}

static void concurrent_copies_are_timed_from_the_first_start(void **)
{
    Result results[2];
    measure((Span){100, 200}, (Span){101, 150}, true, results);
    assert_float_equal(results[0].mean_gb_s, 10, 1e-6);
    assert_float_equal(results[1].mean_gb_s, 20, 1e-6);
    assert_float_equal(results[1].round_gb_s, 20, 1e-6);
    assert_float_equal(results[1].overlap, 1, 1e-6);
}

static void copies_that_ran_in_turn_get_only_their_bytes_over_the_common_span(void **)
{
    Result results[2];
    measure((Span){0, 100}, (Span){150, 250}, true, results);
    assert_float_equal(results[0].overlap, 0, 0);
    assert_float_equal(results[0].mean_gb_s, 4, 1e-6);
    assert_float_equal(results[1].mean_gb_s, 4, 1e-6);
    measure((Span){0, 100}, (Span){150, 250}, false, results);
    assert_float_equal(results[0].mean_gb_s, 8, 1e-6);
    assert_float_equal(results[0].directions[0].mean_gb_s, 4, 1e-6);
}

static void the_closed_sum_and_the_poison_agree_with_the_bytes(void **)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        Transfer transfer = {
            .value_bytes = seed % 3 ? 0 : 1U << seed % 5, .value_low = seed * 0x1234567, .value_high = seed};
        Pattern pattern = pattern_for(&transfer, seed);
        Pattern poison = pattern_poison(pattern);
        uint64_t sum = 0;
        for (uint64_t at = 0; at < seed; at++) {
            uint64_t word = (at / 8 % 2 ? pattern.odd : pattern.even) + at / 8 * pattern.step;
            assert_true((at / 8 % 2 ? poison.odd : poison.even) + at / 8 * poison.step == ~word);
            sum += word & UINT64_C(0xFF) << at % 8 * 8;
        }
        assert_true(pattern_sum(pattern, seed) == sum);
    }
    assert_true(pattern_for(&(Transfer){.value_bytes = 2, .value_low = 0xDEAD}, 0).odd == 0xDEADDEADDEADDEAD);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_mean_leaves_out_only_the_slowest),
        cmocka_unit_test(a_noisy_figure_gets_more_samples_but_not_without_end),
        cmocka_unit_test(three_long_samples_are_enough_however_noisy),
        cmocka_unit_test(a_host_link_that_changes_level_shows_it_in_its_spread),
        cmocka_unit_test(concurrent_copies_are_timed_from_the_first_start),
        cmocka_unit_test(copies_that_ran_in_turn_get_only_their_bytes_over_the_common_span),
        cmocka_unit_test(the_closed_sum_and_the_poison_agree_with_the_bytes),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
