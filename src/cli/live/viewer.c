#include "cli/live/viewer.h"

#include "base/clock.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/terminal.h"
#include "cli/topology.h"
#include "display/live/screen.h"
#include "judge/judge.h"
#include "model/report_file.h"
#include "system/system.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define FRAME_NS (100 * NS_PER_MS)

/* Drawing takes at most one part in this many of a core, so that it does not disturb what is measured. */
#define DRAWING_PARTS 20

#define PAUSED_WAIT_MS 100

/* A saved result keeps its figures and verdicts here, where `topo` wants only its machine. */
static bool load(const Options *options, Report *report, Error *error)
{
    struct stat status;
    if (!options->from)
        return system_read_topology("/", report, error);
    if (stat(options->from, &status) != 0 || S_ISDIR(status.st_mode))
        return topology_load(options->from, report, error);
    Report saved;
    if (!report_load(options->from, &saved, error))
        return error_set(error, "%s: %s", options->from, error->message);
    report_free(report);
    *report = saved;
    return report->machine.device_count > 0 ||
           error_set(error, "%s: this result describes no machine", options->from);
}

static bool check_terminal(LiveMode mode, Error *error)
{
    if (isatty(STDIN_FILENO) && terminal_is_capable(STDOUT_FILENO))
        return true;
    return error_set(error, mode == LIVE_WATCHING
                                ? "--live needs a terminal; to keep the report, add --output FILE"
                                : "top needs a terminal; rocm-bw topo and rocm-bw check do not");
}

bool viewer_open(Viewer *viewer, const Options *options, const char *command, LiveMode mode, Error *error)
{
    Report *report = &viewer->slate.report;
    ViewOptions view = terminal_view(STDOUT_FILENO);
    *viewer = (Viewer){.undrawn = true};
    output_begin_report(report, options, command);
    report->environment.backend = (BackendKind)options->backend;
    if (!check_terminal(mode, error) || !load(options, report, error)) {
        slate_free(&viewer->slate);
        return false;
    }
    interrupt_catch();
    interrupt_on(SIGQUIT);
    interrupt_on(SIGHUP);
    if (!screen_open(&view, error)) {
        slate_free(&viewer->slate);
        return false;
    }
    live_init(&viewer->live, report, mode);
    for (int i = 0; i < MIN(report->result_count, 1); i++)
        live_note_result(&viewer->live, &report->results[i]);
    return true;
}

void viewer_judge(Viewer *viewer)
{
    if (viewer->run)
        slate_update(&viewer->slate, viewer->run);
    if (viewer->run && viewer->live.mode == LIVE_WATCHING)
        slate_mirror(&viewer->slate, viewer->run);
    judge_report(&viewer->slate.report);
    viewer->unjudged = false;
    viewer->undrawn = true;
}

void viewer_close(Viewer *viewer)
{
    screen_close();
    live_free(&viewer->live);
}

static void draw(Viewer *viewer)
{
    Grid grid = screen_grid();
    live_draw(&viewer->live, &grid);
    screen_show(&grid);
    free(grid.glyphs);
    viewer->undrawn = false;
}

static void refresh_if_due(Viewer *viewer, bool idle)
{
    Activity *activity = &viewer->live.activity;
    int64_t start_ns = clock_deadline_ns();
    int waited_s = activity->text[0] ? (int)((start_ns - viewer->activity_began_ns) / NS_PER_S) : 0;
    viewer->undrawn |= viewer->unjudged || waited_s != activity->waited_s;
    activity->waited_s = waited_s;
    if (!viewer->undrawn || (!idle && start_ns < viewer->next_drawing_ns))
        return;
    if (viewer->unjudged)
        viewer_judge(viewer);
    draw(viewer);
    viewer->next_drawing_ns = start_ns + MAX(FRAME_NS, DRAWING_PARTS * (clock_deadline_ns() - start_ns));
}

static void press(Viewer *viewer, int key)
{
    Live *live = &viewer->live;
    Wish wish = live_press(live, key);
    if (wish == WISH_QUIT) {
        viewer->quitting = true;
    } else if (wish == WISH_SAVE) {
        if (viewer->unjudged)
            viewer_judge(viewer);
        slate_save(&viewer->slate, live->message, sizeof live->message);
    } else if (wish == WISH_CLEAR) {
        slate_clear(&viewer->slate);
        traces_free(&live->traces);
        judge_report(&viewer->slate.report);
    } else if (wish != WISH_NONE && !(wish == WISH_AGAIN && (viewer->interruptible || viewer->wish))) {
        viewer->wish = wish;
        viewer->wished_for = live->selection;
    }
}

void viewer_serve(Viewer *viewer, int wait_ms)
{
    refresh_if_due(viewer, wait_ms > 0);
    int key = screen_key(wait_ms);
    viewer->quitting |= key == SCREEN_GONE || interrupt_pending();
    if (key >= 0)
        press(viewer, key);
    if (key != SCREEN_NO_KEY && !viewer->quitting)
        draw(viewer);
}

void viewer_say(Viewer *viewer, const char *activity)
{
    viewer->live.activity = (Activity){};
    TEXT_SET(viewer->live.activity.text, activity);
    viewer->activity_began_ns = clock_deadline_ns();
    viewer->undrawn = true;
}

void viewer_follow(Viewer *viewer, const Report *run)
{
    if (run->machine.device_count != viewer->slate.report.machine.device_count)
        traces_free(&viewer->live.traces);
    slate_adopt(&viewer->slate, run);
    viewer->run = run;
    viewer->unjudged = true;
    viewer_say(viewer, "");
}

static bool is_cut_short(const Viewer *viewer)
{
    return viewer->quitting || (viewer->interruptible && viewer->wish != WISH_NONE);
}

/* Between rounds, so that no data moves. After a while `top` lets the GPUs go, and starts the pass anew. */
static void hold_while_paused(Viewer *viewer)
{
    int64_t until_ns = viewer->interruptible ? clock_deadline_ns() + LINGER_NS : viewer->deadline_ns;
    while (viewer->live.paused && !is_cut_short(viewer)) {
        if (until_ns && clock_deadline_ns() >= until_ns) {
            viewer->wish = WISH_AGAIN;
            return;
        }
        viewer_serve(viewer, PAUSED_WAIT_MS);
    }
}

static void on_round(void *context, const Round *round, int done, int total)
{
    Viewer *viewer = context;
    Activity *activity = &viewer->live.activity;
    const Machine *machine = &viewer->slate.report.machine;
    viewer_say(viewer, "");
    hold_while_paused(viewer);
    if (round->transfer_count == 0)
        return;
    viewer_say(viewer, viewer->confirming ? "again, alone: " : "");
    activity->done = done;
    activity->total = viewer->confirming ? 0 : total;
    TEXT_APPEND(activity->text, "%s", transfer_label(machine, round->transfers).text);
    if (round->transfer_count > 1)
        TEXT_APPEND(activity->text, " and %d more", round->transfer_count - 1);
    for (int i = 0; i < MIN(round->transfer_count, (int)COUNT_OF(activity->running)); i++) {
        const Transfer *transfer = &round->transfers[i];
        activity->running[activity->running_count++] = (Selection){transfer->src, transfer->dst, UNKNOWN};
        /* A copy between PCIe peers can take a broken machine down, so the screen names it beforehand. */
        if (machine_pcie_peers(machine, transfer->src, transfer->dst))
            viewer->next_drawing_ns = 0;
    }
    refresh_if_due(viewer, false);
}

static void on_result(void *context, const Result *result)
{
    Viewer *viewer = context;
    if (viewer->live.mode == LIVE_IN_CHARGE)
        slate_add(&viewer->slate, result, viewer->confirming);
    if (!viewer->confirming)
        live_note_result(&viewer->live, result);
    viewer->unjudged = true;
}

static bool on_tick(void *context)
{
    viewer_serve(context, 0);
    return !is_cut_short(context);
}

Watcher viewer_watcher(Viewer *viewer)
{
    return (Watcher){viewer, on_round, on_result, on_tick};
}
