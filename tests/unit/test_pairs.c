/* The plans of rocm_bandwidth_test's modes, on seeded random machines. */
#include "unit.h"

#include "cli/classic/planner.h"
#include "cli/selection.h"
#include "measure/sizes.h"

#include <stdlib.h>
#include <string.h>

#define SIDE_MAX 10
#define WORDS_MAX 12
#define TRIALS 500

typedef struct Trial {
    uint64_t seed;
    Run run;
    bool chosen[SIDE_MAX];
    Plan plan;
    Error error;
    int planned[2][SIDE_MAX][SIDE_MAX]; /* by two_way, src and dst */
} Trial;

static int pick(Trial *trial, int bound)
{
    return (int)random_below(&trial->seed, (uint64_t)bound);
}

/* Up to 3 nodes and 7 GPUs, of which a few cannot reach each other. */
static Machine *begin(Trial *trial, uint64_t seed)
{
    *trial = (Trial){.seed = seed};
    report_init(&trial->run.report);
    Machine *machine = &trial->run.report.machine;
    int nodes = 1 + pick(trial, 3);
    int count = nodes + pick(trial, 8);
    for (int i = 0; i < count; i++) {
        Device *device = machine_add_device(machine, i < nodes ? DEVICE_CPU : DEVICE_GPU);
        device->memory_bytes = (int64_t)(64 * GIB);
        if (i >= nodes) {
            device->runtime_index = i - nodes;
            TEXT_FORMAT(device->bdf, "0000:%02x:00.0", 0xA0 + i);
            TEXT_FORMAT(device->uuid, "GPU-abc%d", i);
        }
    }
    machine_init_links(machine);
    for (int src = 0; src < count; src++)
        for (int dst = 0; dst < count; dst++)
            machine_link(machine, src, dst)->access = src == dst || dst < nodes || pick(trial, 12) > 0;
    return machine;
}

static bool plan(Trial *trial, char *line)
{
    char *argv[WORDS_MAX] = {"rocm-bw"};
    int argc = 1;
    while (line)
        argv[argc++] = strsep(&line, " ");
    Options options;
    Request request = {};
    Run *run = &trial->run;
    assert_true(options_parse(&options, FOR_CLASSIC, nullptr, argc, argv, &trial->error));
    run->options = &options;
    run->context = &request;
    run->chosen = trial->chosen;
    bool planned = request_read(&request, &options, &trial->error) &&
                   selection_resolve(&run->report.machine, options.gpus, run->chosen, &trial->error) &&
                   classic_plan(run, &trial->plan, &trial->error);
    for (int i = 0; i < trial->plan.round_count; i++)
        for (int k = 0; k < trial->plan.rounds[i].transfer_count; k++) {
            const Transfer *transfer = &trial->plan.rounds[i].transfers[k];
            trial->planned[transfer->two_way][transfer->src][transfer->dst]++;
        }
    run->options = nullptr;
    run->context = nullptr;
    request_free(&request);
    options_free(&options);
    return planned;
}

static void end(Trial *trial)
{
    plan_free(&trial->plan);
    report_free(&trial->run.report);
}

/* Sometimes leaves only some GPUs in, each named in one of the three ways. */
static void choose_gpus(Trial *trial, char *line, size_t size, bool *wanted)
{
    const Machine *machine = &trial->run.report.machine;
    bool some = pick(trial, 2);
    const char *lead = " --gpus ";
    for (int i = 0; i < machine->device_count; i++) {
        wanted[i] = !some || !machine_is_gpu(machine, i) || i + 1 == machine->device_count || pick(trial, 2);
        if (!some || !wanted[i] || !machine_is_gpu(machine, i))
            continue;
        int way = pick(trial, 3);
        if (way == 0)
            text_append(line, size, "%s%d", lead, machine->devices[i].runtime_index);
        else
            text_append(line, size, way == 1 ? "%s%X:0.0" : "%sgpu-ABC%d", lead, way == 1 ? 0xA0 + i : i);
        lead = ",";
    }
}

static void matrices_hold_each_wanted_pair_once_at_its_true_size(void **)
{
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Trial trial;
        const Machine *machine = begin(&trial, seed);
        char line[256] = "--serial";
        bool wanted[SIDE_MAX] = {};
        choose_gpus(&trial, line, sizeof line, wanted);
        assert_true(plan(&trial, line));
        bool host_only = machine_count(machine, DEVICE_GPU) == 0;
        for (int src = 0; src < machine->device_count; src++)
            for (int dst = 0; dst < machine->device_count; dst++) {
                bool due =
                    wanted[src] && wanted[dst] && (host_only || machine_is_gpu(machine, MAX(src, dst)));
                assert_int_equal(trial.planned[false][src][dst], due);
                assert_int_equal(trial.planned[true][src][dst], due && src < dst);
            }
        for (int i = 0; i < trial.plan.round_count; i++) {
            const Transfer *transfer = trial.plan.rounds[i].transfers;
            assert_int_equal(trial.plan.rounds[i].transfer_count, 1);
            assert_int_equal(transfer->bytes, sizes_default(machine, transfer->src, transfer->dst));
            assert_false(transfer->fixed_size);
        }
        end(&trial);
    }
}

static bool has_path(const Machine *machine, int src, int dst, bool two_way)
{
    Transfer transfer = transfer_make(machine, OP_COPY, src, dst, ENGINE_COPY, 1);
    transfer.two_way = two_way;
    Error why;
    return transfer_has_path(machine, &transfer, &why);
}

static void concurrent_pairs_share_one_round_for_each_size_without_repeats(void **)
{
    int outcomes[2] = {};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Trial trial;
        const Machine *machine = begin(&trial, seed);
        bool two_way = pick(&trial, 2);
        char line[256];
        TEXT_FORMAT(line, "-m 4,1 -%c", two_way ? 'K' : 'k');
        bool due[SIDE_MAX][SIDE_MAX] = {};
        int pairs = 0;
        bool paths = true;
        for (int left = 1 + pick(&trial, 6), i = 0; i < left; i++) {
            int src = pick(&trial, machine->device_count);
            int dst = pick(&trial, machine->device_count);
            TEXT_APPEND(line, "%s%d,%d", i > 0 ? "," : "", src, dst);
            if (due[src][dst] || (two_way && (src == dst || due[dst][src])))
                continue;
            due[src][dst] = true;
            pairs++;
            paths &= has_path(machine, src, dst, two_way);
        }
        bool planned = plan(&trial, line);
        outcomes[planned]++;
        assert_int_equal(planned, paths && pairs > 0);
        assert_int_equal(trial.plan.round_count, planned ? 2 : 0);
        for (int i = 0; i < trial.plan.round_count; i++) {
            const Round *round = &trial.plan.rounds[i];
            assert_int_equal(round->transfer_count, pairs);
            for (const Transfer *transfer = round->transfers; transfer < round->transfers + pairs;
                 transfer++) {
                assert_true(due[transfer->src][transfer->dst] && transfer->fixed_size);
                assert_int_equal(trial.planned[two_way][transfer->src][transfer->dst], 2);
                assert_int_equal(transfer->bytes, i == 0 ? MIB : 4 * MIB);
            }
        }
        end(&trial);
    }
    assert_true(outcomes[false] > 20 && outcomes[true] > 20);
}

/* Appends distinct devices in a random order; now and then, one that is not there. */
static int add_list(Trial *trial, char *line, size_t size, int *devices, bool *exist)
{
    int count = 0;
    int side = trial->run.report.machine.device_count;
    for (int first = pick(trial, side), wanted = 1 + pick(trial, MIN(side, 3)); count < wanted; count++) {
        devices[count] = pick(trial, 20) == 0 ? side + count : (first + side - count) % side;
        *exist &= devices[count] < side;
        text_append(line, size, "%s%d", count > 0 ? "," : "", devices[count]);
    }
    return count;
}

static void named_pairs_climb_the_ladder_in_the_order_given(void **)
{
    int outcomes[2] = {};
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        Trial trial;
        const Machine *machine = begin(&trial, seed);
        char line[256] = "-s ";
        int sources[3] = {};
        int destinations[3] = {};
        bool sound = true;
        int source_count = add_list(&trial, line, sizeof line, sources, &sound);
        TEXT_APPEND(line, " -d ");
        int destination_count = add_list(&trial, line, sizeof line, destinations, &sound);
        int pairs[9][2] = {};
        int pair_count = 0;
        for (int i = 0; i < source_count; i++)
            for (int k = 0; k < destination_count; k++, pair_count++) {
                pairs[pair_count][0] = sources[i];
                pairs[pair_count][1] = destinations[k];
                sound = sound && has_path(machine, sources[i], destinations[k], false);
            }
        assert_int_equal(plan(&trial, line), sound);
        outcomes[sound]++;
        assert_int_equal(trial.plan.round_count, sound ? 20 * pair_count : 0);
        for (int i = 0; i < trial.plan.round_count; i++) {
            const Transfer *transfer = trial.plan.rounds[i].transfers;
            assert_int_equal(transfer->src, pairs[i / 20][0]);
            assert_int_equal(transfer->dst, pairs[i / 20][1]);
            assert_int_equal(transfer->bytes, KIB << i % 20);
        }
        end(&trial);
    }
    assert_true(outcomes[false] > 20 && outcomes[true] > 20);
}

static void the_environment_reaches_the_plan(void **)
{
    static const char *const settings[][2] = {
        {"ROCM_BW_ITER_CNT", "20"},
        {"ROCM_BW_SLEEP_TIME", "7"},
        {"ROCM_SKIP_CPU_FINE_GRAINED_POOL", ""},
        {"ROCM_SKIP_GPU_COARSE_GRAINED_POOL", "0"},
    };
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], 1);
    Trial trial;
    begin(&trial, 0);
    char line[] = "-s 0 -d 0 -l -c -i 1.5";
    assert_true(plan(&trial, line));
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        unsetenv(settings[i][0]);

    const Round *round = trial.plan.rounds;
    assert_int_equal(round->timing.samples, 21);
    assert_int_equal(round->timing.pause_us, 70);
    assert_int_equal(round->timing.clock, CLOCK_BY_HOST);
    assert_true(round->transfers->coarse_host);
    assert_int_equal(round->transfers->memory, MEMORY_FINE);
    assert_int_equal(round[0].transfers->bytes, 1);
    assert_int_equal(round[19].transfers->bytes, 512 * KIB);
    long double value;
    memcpy(&value, (uint64_t[]){round->transfers->value_low, round->transfers->value_high}, sizeof value);
    assert_true(value == 1.5L && round->transfers->value_bytes == sizeof value);
    end(&trial);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_hold_each_wanted_pair_once_at_its_true_size),
        cmocka_unit_test(concurrent_pairs_share_one_round_for_each_size_without_repeats),
        cmocka_unit_test(named_pairs_climb_the_ladder_in_the_order_given),
        cmocka_unit_test(the_environment_reaches_the_plan),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
