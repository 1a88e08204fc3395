/* top: the live view, with keys that start measurements. A worker lives only while there is work for it. */
#include "base/clock.h"
#include "check/check.h"
#include "cli/command.h"
#include "cli/live/viewer.h"
#include "cli/output.h"
#include "cli/workload.h"

#include <stdlib.h>

/* Repeating starts a pass this often at most, which also gives a trace its time scale. */
#define PASS_NS NS_PER_S
#define IDLE_WAIT_MS 250

/* Which GPUs other processes use is learnt as a worker starts, and trusted for this long. */
#define TRUST_NS (5 * NS_PER_S)

typedef struct Top {
    const Options *options;
    Viewer viewer;
    Run run; /* while the viewer follows it */

    Wish wish; /* the last wish to measure */
    Selection selection;
    bool repeated; /* it has been begun before */
    bool owed;     /* it has yet to be carried through */
    int64_t next_pass_ns;
    int64_t began_ns;
    int64_t last_used_ns;
    Error misuse;
} Top;

static void end_run(Top *top)
{
    Viewer *viewer = &top->viewer;
    run_close(&top->run);
    slate_take_remarks(&viewer->slate, &top->run.report);
    viewer->run = nullptr;
    viewer->unjudged = true;
    viewer_say(viewer, "");
    run_free(&top->run);
}

static bool begin_run(Top *top)
{
    Run *run = &top->run;
    Viewer *viewer = &top->viewer;
    run_init(run, top->options, "top");
    run->watcher = viewer_watcher(viewer);
    run->setup.lanes_per_gpu = 2;
    viewer_say(viewer, "starting the runtime");
    if (run_open(run)) {
        top->began_ns = top->last_used_ns = clock_deadline_ns();
        viewer_follow(viewer, &run->report);
        return true;
    }
    if (run->stopped == EXIT_USAGE) {
        top->misuse = run->error;
        viewer->quitting = true;
    }
    if (run->report.cut_short)
        run->report.obstacle[0] = '\0';
    end_run(top);
    return false;
}

static void add_pair(const Top *top, Plan *plan, int src, int dst, uint64_t bytes)
{
    const Live *live = &top->viewer.live;
    Workload workload = {&top->run, top->options, &top->run.report.machine, .plan = plan};
    if (live->metric == METRIC_LATENCY && top->wish != WISH_CURVE) {
        latency_add_round_trip(&workload, src, dst, live->engine, 0);
        return;
    }
    Transfer transfer = workload_transfer(&workload, "", OP_COPY, src, dst, live->engine, bytes);
    transfer.fixed_size = bytes > 0;
    transfer.two_way = live->metric == METRIC_TWO_WAY && src != dst;
    if (!transfer.two_way || src < dst)
        plan_add(plan, &transfer, run_timing(&top->run));
}

/* Each hang or fault risks the reset of a whole hive, so only a key tries such a pair again. */
static void spare_broken_pairs(const Report *report, bool *wanted)
{
    int count = report->machine.device_count;
    for (int i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        const Transfer *transfer = &result->transfer;
        if (result->status == STATUS_TIMEOUT ||
            (result->status == STATUS_ERROR && result->verdict == VERDICT_FAIL))
            wanted[transfer->src * count + transfer->dst] = wanted[transfer->dst * count + transfer->src] =
                false;
    }
}

static Plan make_plan(Top *top)
{
    Live *live = &top->viewer.live;
    const Machine *machine = &top->run.report.machine;
    int count = machine->device_count;
    bool *wanted = live_wanted_pairs(live, top->wish, top->selection);
    Plan plan = {};
    if (top->repeated)
        spare_broken_pairs(&top->viewer.slate.report, wanted);
    for (int i = 0; i < count * count; i++) {
        int src = i / count;
        int dst = i % count;
        bool pointless =
            src == dst && live->metric == METRIC_TWO_WAY && top->wish == WISH_EVERYTHING && count > 1;
        if (!wanted[i] || !top->run.chosen[src] || !top->run.chosen[dst] || pointless)
            continue;
        if (top->wish != WISH_CURVE)
            add_pair(top, &plan, src, dst, live->bytes);
        for (uint64_t bytes = LADDER_FIRST_BYTES; top->wish == WISH_CURVE && bytes <= LADDER_LAST_BYTES;
             bytes *= 4)
            add_pair(top, &plan, src, dst, bytes);
    }
    free(wanted);
    return plan;
}

/* The slate has what is kept, so the run's own report starts each plan empty. Frees the plan. */
static bool measure(Top *top, Plan plan)
{
    Report *report = &top->run.report;
    report->result_count = 0;
    bool finished = run_plan(&top->run, &plan);
    viewer_judge(&top->viewer);
    for (; report->finding_count > 0; report->finding_count--)
        free(report->findings[report->finding_count - 1].devices);
    report->note_count = 0;
    plan_free(&plan);
    return finished;
}

/*
 * As in `check`, a link fails only on a figure that was measured again, alone. If a job may have begun since
 * the worker did, the pass is left unfinished, for a new worker to do again.
 */
static bool confirm_low_figures(Top *top, int first_round, bool trusted)
{
    const Report *report = &top->viewer.slate.report;
    bool going = true;
    top->viewer.confirming = true;
    for (int i = 0; going && i < report->result_count; i++)
        if (report->results[i].round >= first_round && judge_doubts(report, &report->results[i]))
            going = trusted && measure(top, check_plan_again(&report->results[i]));
    top->viewer.confirming = false;
    return going;
}

static void run_pass(Top *top)
{
    Viewer *viewer = &top->viewer;
    int first_round = viewer->slate.round_count;
    Plan plan = make_plan(top);
    if (plan.round_count == 0) {
        TEXT_SET(viewer->live.message, top->repeated ? "What hung or faulted is not repeated."
                                                     : "There is nothing to measure there.");
        viewer->live.continuous = false;
    }
    top->repeated = true;
    top->next_pass_ns = clock_deadline_ns() + PASS_NS;
    bool trusted = clock_deadline_ns() - top->began_ns < TRUST_NS;
    viewer->interruptible = true;
    bool finished = measure(top, plan) && confirm_low_figures(top, first_round, trusted);
    viewer->interruptible = false;
    viewer_say(viewer, "");
    top->last_used_ns = clock_deadline_ns();
    top->owed = !finished && !top->run.stopped;
    if (top->run.stopped) {
        TEXT_SET(viewer->live.message, top->run.error.message);
        viewer->live.continuous = false;
    }
    if (!finished)
        end_run(top);
}

static void take_wish(Top *top)
{
    Viewer *viewer = &top->viewer;
    if (viewer->wish != WISH_NONE)
        top->owed = viewer->wish != WISH_STOP;
    if (viewer->wish == WISH_SELECTION || viewer->wish == WISH_EVERYTHING || viewer->wish == WISH_CURVE) {
        top->wish = viewer->wish;
        top->repeated = false;
        top->selection = viewer->wished_for;
    }
    viewer->wish = WISH_NONE;
}

static void take_step(Top *top)
{
    Viewer *viewer = &top->viewer;
    Live *live = &viewer->live;
    int64_t now_ns = clock_deadline_ns();
    take_wish(top);
    bool due = !live->paused && (top->owed || (live->continuous && now_ns >= top->next_pass_ns));
    if (due && viewer->run)
        run_pass(top);
    else if (due && !begin_run(top))
        top->owed = live->continuous = false;
    else if (!due && viewer->run && now_ns - top->last_used_ns > LINGER_NS)
        end_run(top);
    else if (!due)
        viewer_serve(viewer, IDLE_WAIT_MS);
}

static bool check_options(const Options *options, Error *error)
{
    if (options->sizes.count > 1)
        return error_set(error, "--sizes: top takes one size; its w key measures a curve");
    if (options->from && (options->gpus || options->backend != UNKNOWN))
        return error_set(error, "%s is about this machine, so it cannot go with --from",
                         options->gpus ? "--gpus" : "--backend");
    return workload_refuse_staged(options, error);
}

/* What was found stays on the terminal. Ending a repetition cuts nothing short. */
static ExitCode take_leave(Top *top)
{
    Viewer *viewer = &top->viewer;
    Report *report = &viewer->slate.report;
    if (top->misuse.message[0]) {
        output_message("%s", top->misuse.message);
        return EXIT_USAGE;
    }
    if (viewer->live.mode == LIVE_IN_CHARGE) {
        viewer_judge(viewer);
        report->cut_short = top->owed && !viewer->live.continuous;
    }
    output_remarks(report, true);
    return judge_exit_code(report, false);
}

static ExitCode run_top(const Options *options)
{
    Top top = {.options = options, .wish = WISH_EVERYTHING};
    Viewer *viewer = &top.viewer;
    Error error;
    if (!check_options(options, &error) ||
        !viewer_open(viewer, options, "top", options->from ? LIVE_SAVED : LIVE_IN_CHARGE, &error)) {
        output_message("%s", error.message);
        return EXIT_USAGE;
    }
    viewer->live.engine = options->engine == UNKNOWN ? ENGINE_COPY : (Engine)options->engine;
    viewer->live.bytes = options->sizes.count ? options->sizes.items[0] : 0;
    viewer_serve(viewer, 0);
    /* Only the runtime knows which GPUs can be used, and by what numbers. */
    if (!options->from && !viewer->quitting)
        begin_run(&top);
    while (!viewer->quitting)
        take_step(&top);
    if (viewer->run)
        end_run(&top);
    viewer_close(viewer);
    ExitCode code = take_leave(&top);
    slate_free(&viewer->slate);
    return code;
}

const Command top_command = {
    .name = "top",
    .scope = FOR_TOP,
    .summary = "Explore the topology, and watch a live matrix of the links.",
    .details = "Opening it moves no data. Press a to measure every link, and ? for the other keys.\n",
    .run = run_top,
};
