/* check: measured against expected, with cause and remedy. */
#include "check/check.h"
#include "check/baseline.h"
#include "cli/command.h"
#include "cli/recording.h"
#include "cli/run.h"
#include "cli/saved.h"
#include "judge/compare/match.h"
#include "judge/compare/regression.h"
#include "system/system.h"

static bool accept_options(Run *run)
{
    const Options *options = run->options;
    if (options->quick && options->full)
        return run_stop(run, EXIT_USAGE, "--quick and --full exclude each other");
    if (options->sizes.count > 1)
        return run_stop(run, EXIT_USAGE, "--sizes: check takes one size");
    if (options->timeout_ns && options->duration_ns >= options->timeout_ns)
        return run_stop(run, EXIT_USAGE, "--duration must be shorter than --timeout");
    if (options->expect_gpus && options->backend == BACKEND_HOST)
        return run_stop(run, EXIT_USAGE, "--expect-gpus: --backend host does not look for GPUs");
    Error error;
    return recording_check(options, &error) || run_stop(run, EXIT_USAGE, "%s", error.message);
}

/* A machine without the helper is checked all the same. */
static void ask_thunk(Run *run)
{
    Error error;
    if (run->report.environment.backend == BACKEND_HSA && !run->report.cut_short &&
        !system_ask_thunk(&run->report, run->setup.deadline_ns, &error))
        report_add_note(&run->report, "libhsakmt was not asked: %s.", error.message);
}

/* "8 GPUs are healthy" must not be taken to speak for every partition's engines and memory. */
static void note_partitions(Run *run)
{
    const Machine *machine = &run->report.machine;
    if (!run->options->partitions && run->report.result_count > 0 &&
        machine_count(machine, DEVICE_GPU) > machine_count_packages(machine, DEVICE_GPU))
        report_add_note(&run->report, "One partition stood for each GPU; --partitions tests them all.");
}

static bool load_baseline(Run *run, Report *baseline, CheckRequest *request)
{
    const char *path = run->options->baseline;
    Error error;
    if (!path)
        return true;
    if (!saved_load_measured(path, baseline, &error))
        return run_stop(run, EXIT_USAGE, "--baseline: %s: %s", path, error.message);
    request->baseline = baseline;
    request->bytes = request->bytes ? request->bytes : baseline_bytes(baseline);
    return true;
}

static void judge_against_baseline(Run *run, const Report *baseline)
{
    Report *report = &run->report;
    const char *path = run->options->baseline;
    if (run->stopped || report->result_count == 0)
        return;
    if (!match_is_one_machine(&baseline->machine, &report->machine))
        report_add_note(report,
                        "The baseline is another machine's, so its GPUs were matched by PCI address.");
    regression_judge(baseline, path, report, "this run", true);
    const Source *source = &report->sources[report->source_count - 1];
    if (source->compared > 0 && source->compared < source->figures)
        report_add_note(report, "%d of %d figures have their like in the baseline.", source->compared,
                        source->figures);
}

static ExitCode run_check(const Options *options)
{
    CheckRequest request = {
        .depth = options->quick  ? DEPTH_QUICK
                 : options->full ? DEPTH_FULL
                                 : DEPTH_USUAL,
        .shared = options->shared,
        .partitions = options->partitions,
        .bytes = options->sizes.count ? options->sizes.items[0] : 0,
        .duration_ns = options->duration_ns,
    };
    Run run;
    Report baseline = {};
    Error error;
    run_init(&run, options, "check");
    run.setup.lanes_per_gpu = check_lanes_per_gpu(request.depth);
    if (accept_options(&run) && load_baseline(&run, &baseline, &request) && run_open(&run)) {
        request.chosen = run.chosen;
        if (!check_run(run.supervisor, &run.report, &request, &error))
            run_stop(&run, EXIT_USAGE, "%s", error.message);
    }
    /* A bug report needs the PCI paths most when the runtime will not start. */
    if (run.stopped == EXIT_UNTESTED && run.report.machine.device_count == 0)
        (void)system_read_topology("/", &run.report, &error);
    run_close(&run);
    note_partitions(&run);
    if (options->full && !run.stopped)
        ask_thunk(&run);
    if (request.baseline)
        judge_against_baseline(&run, &baseline);
    report_free(&baseline);
    judge_gpu_count(&run.report, (int)options->expect_gpus);
    bool recorded = recording_add(options, &run.report);
    ExitCode code = run_exit_code(&run);
    return run_finish(&run, !recorded && code == EXIT_SOUND ? EXIT_UNTESTED : code);
}

const Command check_command = {
    .name = "check",
    .scope = FOR_CHECK,
    .summary = "Say whether every link does what it should, and if not why.",
    .details = "It prints remedies and never applies them. --format markdown is a bug report.\n"
               "Exit: 0 sound, 1 a fault, 2 bad usage, 3 could not test, 4 GPUs in use.\n",
    .run = run_check,
};
