#include "base/clock.h"
#include "daemon/history.h"
#include "daemon/schedule.h"
#include "daemon/series.h"
#include "daemon/trends.h"
#include "machines.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static constexpr int64_t NOW = 1800000000;

static int open_scratch(void **state)
{
    char path[] = "/tmp/rocm-bw-test-XXXXXX";
    Error error;
    close(mkstemp(path));
    *state = allocate(1, sizeof(Database));
    assert_true(database_open(*state, path, PURPOSE_RECORD, &error));
    DATABASE_RUN(*state, "PRAGMA synchronous = OFF", "");
    return 0;
}

static int close_scratch(void **state)
{
    database_close(*state);
    unlink(((Database *)*state)->path);
    free(*state);
    return 0;
}

/* A CPU and two GPUs, with one copy to a GPU. */
static Report probe_of(int gpu, double gb_s)
{
    Report report;
    report_init(&report);
    report.machine = machine_from((Blueprint){1, 2, 1, 1, 1});
    TEXT_SET(report.machine.devices[1].bdf, "0000:01:00.0");
    TEXT_SET(report.machine.devices[2].bdf, "0000:02:00.0");
    TEXT_SET(report.environment.kernel, "6.1");
    Transfer transfer = transfer_make(&report.machine, OP_COPY, 0, gpu, ENGINE_COPY, 64 * MIB);
    Result *result = APPEND(report.results, report.result_count);
    *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    result->peak_gb_s = result->mean_gb_s = gb_s;
    return report;
}

/* Frees the report. Gives its last finding, or one with no message. */
static Finding record(Database *database, Report report, int64_t now)
{
    Error error;
    int64_t number;
    if (!history_record(database, &report, now, &number, &error))
        fail_msg("%s", error.message);
    Finding last = report.finding_count ? report.findings[report.finding_count - 1] : (Finding){};
    report_free(&report);
    return last;
}

static bool regresses(Database *database, double gb_s)
{
    return record(database, probe_of(1, gb_s), NOW).kind == FINDING_REGRESSION;
}

static void a_loss_is_shown_beside_what_changed(void **state)
{
    assert_false(regresses(*state, 26));
    for (Severity severity = SEVERITY_INFO; severity <= SEVERITY_WARN; severity++) {
        Report report = probe_of(1, 26 * 0.87);
        TEXT_SET(report.environment.kernel, "6.8");
        Finding finding = record(*state, report, NOW);
        assert_int_equal(finding.severity, severity);
        assert_non_null(strstr(finding.message,
                               "13% below its own past of 26.0. Changed since: kernel from 6.1 to 6.8."));
    }
    assert_false(regresses(*state, 26));
}

static void a_slow_drift_does_not_take_the_baseline_with_it(void **state)
{
    int first = 0;
    for (int i = 0; i < 150; i++) {
        bool low = regresses(*state, 100 - 0.1 * i);
        assert_true(low || !first);
        first = low && !first ? i : first;
    }
    assert_in_range(first, 80, 85);
}

static void noise_and_a_lucky_sample_are_no_regression(void **state)
{
    uint64_t seed = 7;
    for (int i = 0; i < 300; i++)
        assert_false(regresses(*state, i % 50 == 1 ? 130 : 97 + (double)random_below(&seed, 600) / 100));
}

static void a_fault_never_becomes_the_baseline(void **state)
{
    for (int kind = 0; kind < 3; kind++) {
        Report report = probe_of(1, 200);
        report.results->verdict = kind == 0 ? VERDICT_WARN : VERDICT_PASS;
        report.results->transfer.caveats = kind == 1 ? CAVEAT_BUSY : 0;
        if (kind == 2)
            finding_add_device(report_add_finding(&report, FINDING_NOISY_LINK, SEVERITY_WARN, "noisy"), 1);
        record(*state, report, NOW);
    }
    assert_false(regresses(*state, 26));
    for (int i = 0; i < 20; i++)
        assert_true(regresses(*state, 13));
    assert_int_equal(series_forget_baselines(*state, "0000:01:00.0"), 1);
    assert_false(regresses(*state, 13));
}

static void a_jump_of_the_clock_prunes_nothing(void **state)
{
    const int64_t times[] = {NOW, NOW + 1, NOW * 3, 0, NOW + 2};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        record(*state, probe_of(1, 26), times[i]);
    assert_int_equal(DATABASE_RUN(*state, "SELECT count(*) FROM samples", ""), COUNT_OF(times));
    assert_int_equal(DATABASE_RUN(*state, "SELECT sum(samples) FROM days", ""), COUNT_OF(times));
}

static void size_is_bounded_and_old_days_stay_as_summaries(void **state)
{
    Report report = probe_of(1, 26);
    Error error;
    database_begin(*state, true);
    DATABASE_RUN(*state,
                 "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
                 " INSERT INTO days SELECT 1, i, -i, 1, 0, 1, 20, 20, 20 FROM n",
                 "i", (int64_t)SERIES_DAYS_KEPT);
    for (int i = 0; i < SERIES_SAMPLES_KEPT + 10; i++)
        series_add(*state, i, NOW + (int64_t)i * 60, &report, report.results);
    assert_true(database_end(*state, &error));
    record(*state, report, NOW + (int64_t)2 * SECONDS_PER_DAY);
    assert_int_equal(DATABASE_RUN(*state, "SELECT count(*) FROM samples", ""), SERIES_SAMPLES_KEPT);
    assert_int_equal(DATABASE_RUN(*state, "SELECT count(*) FROM days", ""), SERIES_DAYS_KEPT);

    report_init(&report);
    assert_true(trends_read(*state, &report, &error));
    const Result *result = report.results;
    uint64_t probes = 0;
    for (int i = 0; i < result->trend_count; i++)
        probes += result->trend[i].probes;
    assert_int_equal(result->trend_count, TREND_POINTS);
    assert_int_equal(probes, SERIES_DAYS_KEPT - 3 + SERIES_SAMPLES_KEPT + 11);
    assert_true(result->trend[0].mean_gb_s == 20 && result->trend[TREND_POINTS - 1].max_gb_s == 26);
    report_free(&report);
}

static int count_standing(Database *database, int results)
{
    History history;
    Error error;
    assert_true(history_read(database, &history, &error));
    assert_int_equal(history.latest.result_count, results);
    int count = history.latest.finding_count;
    history_free(&history);
    return count;
}

static void a_fault_stands_until_its_gpu_is_probed_again(void **state)
{
    Report report = probe_of(1, 3);
    finding_add_device(report_add_finding(&report, FINDING_NARROW_LINK, SEVERITY_FAIL, "narrow"), 1);
    record(*state, report, NOW);
    record(*state, probe_of(2, 26), NOW);
    assert_int_equal(count_standing(*state, 2), 1);

    report = probe_of(2, 26); /* the same GPU as before, by another index */
    SWAP(report.machine.devices[1].bdf[6], report.machine.devices[2].bdf[6]);
    record(*state, report, NOW);
    assert_int_equal(count_standing(*state, 2), 0);
}

static void probes_wait_an_interval_after_boot_and_resume(void **)
{
    const int64_t s = NS_PER_S;
    Schedule schedule = {};
    schedule_advance(&schedule, 100 * s, 50 * s);
    assert_int_equal(schedule_due_ns(&schedule, 600 * s), 600 * s);
    schedule.held_ns = 600 * s;
    assert_int_equal(schedule_due_ns(&schedule, 600 * s), 630 * s);
    schedule.probed_ns = 640 * s;
    schedule_advance(&schedule, 700 * s, 650 * s);
    assert_int_equal(schedule_due_ns(&schedule, 600 * s), 1240 * s);
    schedule_advance(&schedule, 9000 * s, 655 * s);
    assert_int_equal(schedule_due_ns(&schedule, 600 * s), 9600 * s);
}

#define WITH_DATABASE(test) cmocka_unit_test_setup_teardown(test, open_scratch, close_scratch)

int main()
{
    const struct CMUnitTest tests[] = {
        WITH_DATABASE(a_loss_is_shown_beside_what_changed),
        WITH_DATABASE(a_slow_drift_does_not_take_the_baseline_with_it),
        WITH_DATABASE(noise_and_a_lucky_sample_are_no_regression),
        WITH_DATABASE(a_fault_never_becomes_the_baseline),
        WITH_DATABASE(a_jump_of_the_clock_prunes_nothing),
        WITH_DATABASE(size_is_bounded_and_old_days_stay_as_summaries),
        WITH_DATABASE(a_fault_stands_until_its_gpu_is_probed_again),
        cmocka_unit_test(probes_wait_an_interval_after_boot_and_resume),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
