/*
 * The driver of every measuring command: open the supervisor, plan, measure, judge, print.
 *
 * A workload leaves the steps to workload_run (workload.h). Any other command takes them itself:
 *
 *     Run run;
 *     run_init(&run, options, "check");
 *     if (run_open(&run) && run_plan(&run, &first))
 *         run_plan(&run, &second);
 *     run_close(&run);
 *     ...add findings to run.report...
 *     return run_finish(&run, run_exit_code(&run));
 */
#pragma once

#include "cli/options.h"
#include "cli/progress.h"
#include "judge/judge.h"
#include "system/turn.h"

/* It holds pointers into itself, so it is never copied. */
typedef struct Run {
    const Options *options;
    const void *context; /* the command's own, for its planner */
    Report report;
    bool *chosen; /* for each device, once open: every CPU node, and the GPUs that --gpus leaves in */

    SupervisorOptions setup; /* from the options; may be changed before run_open, except for its watcher */
    Watcher watcher; /* the progress bar; may be replaced at any time. Signals are seen to either way */

    ExitCode stopped; /* EXIT_SOUND until a step fails; `error` then says why */
    Error error;

    Supervisor *supervisor;
    Progress progress;
    struct Viewer *viewer; /* with --live, between run_open and run_close */
    Turn turn;             /* while it is taken, a daemon starts no probe */
} Run;

/* Adds rounds for run->report.machine. False, with one line that names the mistake, is a usage error. */
typedef bool Planner(const Run *run, Plan *plan, Error *error);

/* Starts the clock of --timeout, and catches Ctrl-C and SIGTERM. */
void run_init(Run *run, const Options *options, const char *command);

/* Starts the worker, learns the machine and resolves --gpus. */
bool run_open(Run *run);

/* Measures, adding to the report. False if the run has stopped or was cut short. May be called again. */
bool run_plan(Run *run, const Plan *plan);

/* Calls the planner and measures its plan. A plan with nothing in it stops the run. */
bool run_planner(Run *run, Planner *planner);

/* Stops the run with EXIT_USAGE or EXIT_UNTESTED, and returns false. */
[[gnu::format(printf, 3, 4)]]
bool run_stop(Run *run, ExitCode code, const char *format, ...);

/* Ends the worker, clears the progress bar and calls judge_report. Call it once, even if nothing opened. */
void run_close(Run *run);

ExitCode run_exit_code(const Run *run);

/* Prints the report, or why there is none, and frees the run. Returns as output_report does. */
ExitCode run_finish(Run *run, ExitCode code);

/* In its place, to print nothing. */
void run_free(Run *run);

/*
 * For planners: a transfer with --engine, --by and --memory applied. `engine` is the command's default.
 * `bytes` counts as named by the user if there are --sizes; 0 is sizes_default().
 */
Transfer run_transfer(const Run *run, Op op, int src, int dst, Engine engine, uint64_t bytes);

/* --iterations and --host-clock. */
Timing run_timing(const Run *run);
