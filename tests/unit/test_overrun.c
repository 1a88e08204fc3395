/* Timed work that writes a byte too many or too few never gets a figure, whatever its shape. */
#include "unit.h"

#include "cli/workload.h"
#include "measure/scheduler.h"

#include <stdlib.h>
#include <string.h>

#define TRIALS 40

static uint64_t seed = 1;
static const BackendOps *sound_ops;
static int excess_bytes;

/* Only timed work asks for stamps. */
static bool submit_wrongly(Backend *backend, int lane, const Work *work, Error *error)
{
    Work wrong = *work;
    if (work->stamp_start)
        wrong.args.width += (uint64_t)excess_bytes;
    return sound_ops->submit(backend, lane, &wrong, error);
}

static void announce(void *, int64_t)
{
}

/* Like the worker's, these last as long as the process. */
static Report report;
static BackendOps wrong_ops;
static Dispatcher dispatcher = {.machine = &report.machine, .announce = announce};
static Scheduler scheduler;

static int set_up(void **)
{
    Error error;
    report_init(&report);
    dispatcher.host = host_open(&(BackendOptions){}, &report, &error);
    if (!dispatcher.host)
        return -1;
    sound_ops = dispatcher.host->ops;
    wrong_ops = *sound_ops;
    wrong_ops.submit = submit_wrongly;
    dispatcher.host->ops = &wrong_ops;
    scheduler_init(&scheduler, &dispatcher);
    return 0;
}

static Transfer on_host(Op op, uint64_t bytes)
{
    int node = machine_home(&report.machine, 0);
    return transfer_make(&report.machine, op, node, node, ENGINE_CPU, bytes);
}

static void assert_only_exact_work_passes(Transfer transfer)
{
    Round round = {.transfers = &transfer, .transfer_count = 1, .timing.samples = 1};
    for (excess_bytes = -1; excess_bytes <= 1; excess_bytes++) {
        Result result;
        scheduler_run(&scheduler, &round, &result);
        assert_int_equal(result.status, excess_bytes ? STATUS_CORRUPT : STATUS_OK);
        assert_int_equal(strstr(result.note, "overrun") != nullptr, excess_bytes > 0);
        if (excess_bytes)
            assert_int_equal(result.bad_bytes, transfer_rows(&transfer).count);
    }
}

static void fills_stay_out_of_their_padding(void **)
{
    for (int i = 0; i < TRIALS; i++) {
        Transfer fill = on_host(OP_FILL, 0);
        fill_make_pitched(&fill, i % 2 ? FILL_2D : FILL_3D,
                          (2 + random_below(&seed, 40)) << random_below(&seed, 4));
        assert_only_exact_work_passes(fill);
    }
}

static void copies_stay_out_of_their_gaps_and_tails(void **)
{
    for (int i = 0; i < TRIALS; i++) {
        Transfer copy = on_host(OP_COPY, 32 + random_below(&seed, 100000));
        assert_only_exact_work_passes(copy);
        strided_make(&copy, 4U << random_below(&seed, 3), 2 + random_below(&seed, 4),
                     2 + random_below(&seed, 4));
        assert_only_exact_work_passes(copy);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fills_stay_out_of_their_padding),
        cmocka_unit_test(copies_stay_out_of_their_gaps_and_tails),
    };
    return cmocka_run_group_tests(tests, set_up, nullptr);
}
