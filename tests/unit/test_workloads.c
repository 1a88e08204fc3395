/* The plans of the workload commands, on seeded random machines, and the series of sizes. */
#include "unit.h"

#include "cli/command.h"
#include "cli/series.h"
#include "cli/workload.h"
#include "machines.h"
#include "measure/flow.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define TRIALS 200
#define WORDS_MAX 16
#define DEVICES_MOST 32

typedef struct Trial {
    Blueprint blueprint;
    char line[256];
    Options options;
    Run run;
    bool chosen[DEVICES_MOST];
    Plan plan;
} Trial;

static uint64_t seed = 1;

static uint64_t pick(uint64_t least, uint64_t most)
{
    return least + random_below(&seed, most - least + 1);
}

/* Plans the command line that the trial holds, on a random machine. */
static void begin(Trial *trial, const WorkloadJob *job)
{
    char *argv[WORDS_MAX] = {"rocm-bw", (char *)job->command};
    int argc = 2;
    for (char *rest = trial->line, *word; (word = strsep(&rest, " "));)
        argv[argc++] = word;
    Error error;
    assert_true(
        options_parse(&trial->options, command_find(job->command)->scope, job->command, argc, argv, &error));
    trial->blueprint = (Blueprint){(int)pick(1, 2), (int)pick(1, 6), (int)pick(1, 3), (int)pick(1, 4), 1};
    memset(trial->chosen, true, sizeof trial->chosen);
    trial->run = (Run){.options = &trial->options, .context = job, .chosen = trial->chosen};
    trial->run.report.machine = machine_from(trial->blueprint);
    assert_true(workload_plan(&trial->run, &trial->plan, &error));
}

static void end(Trial *trial)
{
    plan_free(&trial->plan);
    record_free(&machine_record, &trial->run.report.machine);
    options_free(&trial->options);
}

static void the_shmoo_is_81_rising_sizes(void **)
{
    NumberList sizes = {};
    Error error;
    assert_true(series_read("Shmoo", &sizes, &error));
    assert_int_equal(sizes.count, 81);
    assert_int_equal(sizes.items[0], KIB);
    assert_int_equal(sizes.items[80], 65612 * KIB);
    for (int i = 1; i < sizes.count; i++)
        assert_true(sizes.items[i] > sizes.items[i - 1]);
    free(sizes.items);
}

static void a_range_steps_from_its_start_and_never_passes_its_end(void **)
{
    for (int i = 0; i < TRIALS; i++) {
        uint64_t start = pick(1, 8 * GIB);
        uint64_t step = pick(1, GIB);
        uint64_t last = start + pick(0, 100 * step);
        Phrase text;
        TEXT_FORMAT(text.text, "%" PRIu64 ":%" PRIu64 ":%" PRIu64, start, last, step);
        NumberList sizes = {};
        Error error;
        assert_true(series_read(text.text, &sizes, &error));
        for (int k = 0; k < sizes.count; k++)
            assert_int_equal(sizes.items[k], start + (uint64_t)k * step);
        assert_true(last - sizes.items[sizes.count - 1] < step);
        free(sizes.items);
    }
}

static void batch_rounds_have_each_pair_once(void **)
{
    for (int i = 0; i < TRIALS; i++) {
        bool partitions = pick(0, 1);
        Trial trial = {};
        TEXT_FORMAT(trial.line, "--engine kernel%s", partitions ? " --partitions" : "");
        begin(&trial, &batch_job);
        int gpus = trial.blueprint.packages * (partitions ? trial.blueprint.partitions : 1);
        const int copies_per_round[] = {gpus, gpus, gpus, gpus * (gpus - 1), gpus - 1, gpus - 1};
        int seen[BATCH_TEST_COUNT][DEVICES_MOST][DEVICES_MOST] = {};
        for (const Round *round = trial.plan.rounds; round < trial.plan.rounds + trial.plan.round_count;
             round++) {
            int test = names_find(batch_test_names, round->transfers->test);
            assert_int_equal(round->transfer_count, copies_per_round[test]);
            for (const Transfer *copy = round->transfers; copy < round->transfers + round->transfer_count;
                 copy++) {
                assert_int_equal(seen[test][copy->src][copy->dst]++, 0);
                assert_int_not_equal(copy->src, copy->dst);
                assert_true(test != BATCH_ALL_TO_ONE || copy->dst == round->transfers->dst);
                assert_true(test != BATCH_ONE_TO_ALL || copy->src == round->transfers->src);
            }
        }
        assert_int_equal(plan_transfer_count(&trial.plan), 3 * gpus + 3 * gpus * (gpus - 1));
        end(&trial);
    }
}

static void fills_are_whole_values_or_padded_rows_within_their_size(void **)
{
    for (int i = 0; i < TRIALS; i++) {
        uint64_t bytes = pick(10, UINT64_C(16) << pick(0, 30));
        Trial trial = {};
        TEXT_FORMAT(trial.line, "--sizes %" PRIu64, bytes);
        begin(&trial, &fill_job);
        assert_int_equal(trial.plan.round_count, trial.blueprint.packages * (3 + 2) * 4);
        for (int k = 0; k < trial.plan.round_count; k++) {
            const Transfer *fill = trial.plan.rounds[k].transfers;
            Rows rows = transfer_rows(fill);
            uint64_t slices = MAX(fill->depth, 1);
            assert_true(fill->bytes <= bytes && fill->bytes % fill->value_bytes == 0);
            assert_int_equal(rows.width * rows.count, fill->bytes);
            if (fill->shape == SHAPE_LINEAR)
                continue;
            assert_true(rows.dst_pitch > rows.width && rows.count == rows.width * slices);
            assert_true((rows.width + 1) * (rows.width + 1) * slices > bytes);
        }
        end(&trial);
    }
}

static void each_strided_step_reads_the_stride_that_its_source_was_written_with(void **)
{
    static const uint64_t element_sizes[] = {4, 8, 8, 16};
    for (int i = 0; i < TRIALS; i++) {
        uint64_t type = pick(0, TYPE_COUNT - 1);
        uint64_t count = pick(1, 8 * GIB);
        uint64_t strides[] = {pick(1, 9), pick(1, 9)};
        Trial trial = {};
        TEXT_FORMAT(trial.line,
                    "--engine copy --type %s --count %" PRIu64 " --src-stride %" PRIu64
                    " --dst-stride %" PRIu64,
                    element_type_names[type], count, strides[0], strides[1]);
        begin(&trial, &strided_job);
        assert_int_equal(trial.plan.round_count, trial.blueprint.packages * STEP_COUNT);
        for (int k = 0; k < trial.plan.round_count; k++) {
            const Transfer *copy = trial.plan.rounds[k].transfers;
            const Machine *machine = &trial.run.report.machine;
            int step = k % STEP_COUNT;
            bool returns = step == STEP_D2D || step == STEP_REF;
            assert_int_equal(copy->bytes, count * element_sizes[type]);
            assert_int_equal(copy->src_pitch, strides[returns] * element_sizes[type]);
            assert_int_equal(copy->dst_pitch, strides[!returns] * element_sizes[type]);
            assert_int_equal(machine_is_gpu(machine, transfer_executor(machine, copy)), step != STEP_REF);
        }
        end(&trial);
    }
}

static void no_two_samples_of_a_chase_share_a_link(void **)
{
    enum { CELLS = 1024, HOPS = 64 };
    Flow flow = {
        .transfer = {.op = OP_CHASE, .bytes = CELLS * UINT64_C(128), .src_pitch = 128, .hops = HOPS}};
    bool visited[CELLS] = {};
    for (int burst = 0; burst < CELLS / HOPS / CHAIN_MAX; burst++) {
        for (int slot = 0; slot < CHAIN_MAX; slot++)
            for (uint64_t hop = 0, cell = flow_chase_start(&flow, slot); hop < HOPS; hop++) {
                assert_false(visited[cell]);
                visited[cell] = true;
                cell = CHAIN_NEXT(cell, CELLS);
            }
        flow.chase_cell = flow_chase_start(&flow, CHAIN_MAX);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shmoo_is_81_rising_sizes),
        cmocka_unit_test(a_range_steps_from_its_start_and_never_passes_its_end),
        cmocka_unit_test(batch_rounds_have_each_pair_once),
        cmocka_unit_test(fills_are_whole_values_or_padded_rows_within_their_size),
        cmocka_unit_test(each_strided_step_reads_the_stride_that_its_source_was_written_with),
        cmocka_unit_test(no_two_samples_of_a_chase_share_a_link),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
