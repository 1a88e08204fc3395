#include "cli/run.h"

#include "base/clock.h"
#include "cli/interrupt.h"
#include "cli/live/viewer.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "measure/sizes.h"

#include <stdlib.h>

#define TURN_WAIT_NS (3 * NS_PER_S)

static void on_round(void *context, const Round *round, int done, int total)
{
    const Watcher *watcher = &((Run *)context)->watcher;
    if (watcher->round_begins)
        watcher->round_begins(watcher->context, round, done, total);
}

static void on_result(void *context, const Result *result)
{
    const Watcher *watcher = &((Run *)context)->watcher;
    if (watcher->result)
        watcher->result(watcher->context, result);
}

static bool on_tick(void *context)
{
    const Watcher *watcher = &((Run *)context)->watcher;
    return !interrupt_pending() && (!watcher->tick || watcher->tick(watcher->context));
}

void run_init(Run *run, const Options *options, const char *command)
{
    *run = (Run){.options = options};
    output_begin_report(&run->report, options, command);
    interrupt_catch();
    run->setup = (SupervisorOptions){
        .backend = (BackendKind)options->backend,
        .deadline_ns = options->timeout_ns ? interrupt_after(options->timeout_ns) : 0,
        .serial = options->serial,
        .watcher = {.context = run, .round_begins = on_round, .result = on_result, .tick = on_tick},
    };
    if (!options->quiet)
        run->watcher = progress_watcher(&run->progress, &run->report.machine);
}

bool run_stop(Run *run, ExitCode code, const char *format, ...)
{
    Error error;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    run->error = error;
    run->stopped = code;
    if (code == EXIT_UNTESTED)
        TEXT_SET(run->report.obstacle, error.message);
    return false;
}

static bool stop_without_gpus(Run *run, const char *why)
{
    if (run->setup.backend != BACKEND_HOST && !run->report.cut_short)
        report_add_note(&run->report, "To measure host memory instead, run: rocm-bw --backend host");
    return run_stop(run, EXIT_UNTESTED, "%s", why);
}

/* A daemon's probe ends as soon as it sees us. Until it has, its worker would look like a job. */
static void take_turn(Run *run)
{
    int64_t wait_ns =
        run->options->timeout_ns ? MIN(run->options->timeout_ns / 2, TURN_WAIT_NS) : TURN_WAIT_NS;
    int64_t until_ns = clock_deadline_ns() + wait_ns;
    turn_take(&run->turn, PARTY_COMMAND);
    while (turn_sees(&run->turn, PARTY_PROBE) && clock_deadline_ns() < until_ns && on_tick(run))
        clock_sleep_ns(5 * NS_PER_MS);
}

static bool open_viewer(Run *run)
{
    Viewer *viewer = allocate(1, sizeof *viewer);
    Error error;
    if (!viewer_open(viewer, run->options, run->report.command, LIVE_WATCHING, &error)) {
        free(viewer);
        return run_stop(run, EXIT_USAGE, "%s", error.message);
    }
    viewer->deadline_ns = run->setup.deadline_ns;
    viewer_say(viewer, "starting the runtime");
    run->viewer = viewer;
    run->watcher = viewer_watcher(viewer);
    return true;
}

static void close_viewer(Run *run)
{
    viewer_close(run->viewer);
    slate_free(&run->viewer->slate);
    free(run->viewer);
    run->viewer = nullptr;
    run->watcher = (Watcher){};
}

bool run_open(Run *run)
{
    const Options *options = run->options;
    const Machine *machine = &run->report.machine;
    Error error;
    if (options->live && !open_viewer(run))
        return false;
    take_turn(run);
    run->supervisor = supervisor_open(&run->setup, &run->report, &error);
    if (!run->supervisor)
        return stop_without_gpus(run, error.message);
    if (run->viewer)
        viewer_follow(run->viewer, &run->report);
    run->chosen = allocate((size_t)machine->device_count, sizeof *run->chosen);
    if (!selection_resolve(machine, options->gpus, run->chosen, &error))
        return run_stop(run, EXIT_USAGE, "%s", error.message);
    if (machine_count(machine, DEVICE_GPU) > 0 || run->setup.backend == BACKEND_HOST)
        return true;
    /* Whatever calls us by those names would take host figures for a GPU's. */
    if (options->classic_name)
        return stop_without_gpus(run, "There is no GPU on this machine.");
    report_add_note(&run->report, "There is no GPU on this machine, so this report is of host memory only.");
    return true;
}

bool run_plan(Run *run, const Plan *plan)
{
    Error error;
    if (run->stopped || run->report.cut_short)
        return false;
    if (!supervisor_run(run->supervisor, plan, &error))
        return run_stop(run, EXIT_USAGE, "%s", error.message);
    return !run->report.cut_short;
}

bool run_planner(Run *run, Planner *planner)
{
    Plan plan = {};
    Error error;
    if (!planner(run, &plan, &error))
        run_stop(run, EXIT_USAGE, "%s", error.message);
    else if (plan_transfer_count(&plan) == 0)
        run_stop(run, EXIT_UNTESTED, "This machine has nothing of that kind to measure.");
    bool going = run_plan(run, &plan);
    plan_free(&plan);
    return going;
}

static bool tried_nothing(const Report *report)
{
    for (int i = 0; i < report->result_count; i++)
        if (result_was_tried(&report->results[i]))
            return false;
    return report->result_count > 0;
}

/* Their cells read N/A, as do those of pairs that have no path. */
static void note_unsupported(Report *report)
{
    const Result *first = nullptr;
    int count = 0;
    for (int i = 0; i < report->result_count; i++)
        if (report->results[i].cause == CAUSE_UNSUPPORTED && count++ == 0)
            first = &report->results[i];
    if (first)
        report_add_note(report, "%d of %d transfers could not be run; the first is %s: %s.", count,
                        report->result_count, transfer_label(&report->machine, &first->transfer).text,
                        first->note);
}

void run_close(Run *run)
{
    Report *report = &run->report;
    supervisor_close(run->supervisor);
    run->supervisor = nullptr;
    turn_end(&run->turn);
    progress_end(&run->progress);
    if (run->viewer)
        close_viewer(run);
    report->cut_short |= interrupt_pending();
    judge_report(report);
    if (tried_nothing(report) && !report->cut_short)
        report_add_note(report, "Nothing was measured: %s.", report->results[0].note);
    else
        note_unsupported(report);
}

ExitCode run_exit_code(const Run *run)
{
    return run->stopped == EXIT_USAGE ? EXIT_USAGE : judge_exit_code(&run->report, run->options->strict);
}

ExitCode run_finish(Run *run, ExitCode code)
{
    if (run->stopped == EXIT_USAGE)
        output_message("%s", run->error.message);
    else
        code = output_report(run->options, &run->report, code);
    run_free(run);
    return code;
}

void run_free(Run *run)
{
    report_free(&run->report);
    free(run->chosen);
}

Transfer run_transfer(const Run *run, Op op, int src, int dst, Engine engine, uint64_t bytes)
{
    const Options *options = run->options;
    const Machine *machine = &run->report.machine;
    Transfer transfer =
        transfer_make(machine, op, src, dst, options->engine == UNKNOWN ? engine : (Engine)options->engine,
                      bytes ? bytes : sizes_default(machine, src, dst));
    transfer.fixed_size = bytes > 0 && options->sizes.count > 0;
    transfer.offset = options->offset;
    if (options->by != UNKNOWN)
        transfer.by = (By)options->by;
    if (options->memory != UNKNOWN)
        transfer.memory = (MemoryKind)options->memory;
    else if (transfer.engine == ENGINE_STAGED)
        transfer.memory = MEMORY_PAGEABLE; /* the only kind that needs staging */
    return transfer;
}

Timing run_timing(const Run *run)
{
    return (Timing){
        .clock = run->options->host_clock ? CLOCK_BY_HOST : CLOCK_BY_DEVICE,
        .samples = run->options->iterations,
    };
}
