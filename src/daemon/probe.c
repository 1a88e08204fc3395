#include "daemon/probe.h"

#include "check/check.h"
#include "daemon/guard.h"
#include "daemon/keeper.h"
#include "daemon/latest.h"
#include "daemon/reading.h"
#include "display/parts.h"
#include "judge/judge.h"

#include <stdlib.h>
#include <string.h>

#define GPU_BYTES (256 * MIB)

typedef struct Probe {
    Watch *watch;
    Report found;   /* of every hive that is worth storing */
    Report failure; /* of one that could not be tested */
    Error hold;
    bool began;
    bool ended; /* no further hive is tried */
    Outcome outcome;

    /* The hive at hand. */
    Guard guard;
    bool broke;
} Probe;

static Names standing_reasons = {
    [STANDING_UNKNOWN] = "it cannot be told whether it is idle",
    [STANDING_BUSY] = "it or its hive is busy",
    [STANDING_EXCLUSIVE] = "its compute mode would let a probe keep a job from starting",
    [STANDING_DISPLAY] = "it or its hive drives a display",
    [STANDING_QUARANTINED] = "it or its hive is in quarantine",
};

static void hold(Probe *probe, const char *why)
{
    TEXT_APPEND(probe->hold.message, "%s%s", probe->hold.message[0] ? "; " : "", why);
}

static void explain_standing(Probe *probe, Standing standing)
{
    const Board *board = probe->watch->board;
    const Machine *machine = &board->reading.machine;
    const Sentry *sentry = &probe->watch->sentry;
    Error why = {""};
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && board->gpus[i].standing == standing && count++ == 0)
            TEXT_SET(why.message, machine->devices[i].bdf);
    if (count > 1)
        TEXT_APPEND(why.message, " and %d more", count - 1);
    TEXT_APPEND(why.message, ", as %s", standing_reasons[standing]);
    if (standing == STANDING_UNKNOWN)
        TEXT_APPEND(why.message, " (%s)",
                    board->reading.environment.backend == BACKEND_HSA
                        ? "/sys/class/kfd/kfd/proc does not list its users"
                    : sentry->failed ? sentry->error.message
                                     : "NVML does not list its users");
    if (count > 0)
        hold(probe, why.message);
}

static void on_round(void *context, const Round *, int, int)
{
    ((Probe *)context)->guard.has_context = true;
}

/* A command would go on with a new worker. Unattended, one hang is enough: the next could reset the hive. */
static void on_result(void *context, const Result *result)
{
    ((Probe *)context)->broke |= result->status == STATUS_TIMEOUT || result->cause == CAUSE_MEMORY_FAULT ||
                                 result->cause == CAUSE_DEVICE_LOST || result->cause == CAUSE_CRASH;
}

static bool on_tick(void *context)
{
    Probe *probe = context;
    return !probe->broke && guard_allows(&probe->guard);
}

/* The runtime may number the GPUs differently, and may not show them all. */
static void check_chosen(Probe *probe, Supervisor *supervisor, Report *report)
{
    const Machine *read = &probe->guard.machine;
    bool *chosen = allocate((size_t)report->machine.device_count, sizeof *chosen);
    for (int i = 0; i < report->machine.device_count; i++) {
        int index = machine_find(read, &report->machine.devices[i]);
        chosen[i] = index != UNKNOWN && probe->guard.chosen[index] && !report->machine.devices[i].display;
    }
    CheckRequest request = {
        .depth = DEPTH_QUICK, .chosen = chosen, .no_pcie_peers = !probe->watch->settings.peers};
    Error error;
    if (!check_run(supervisor, report, &request, &error))
        TEXT_SET(report->obstacle, error.message);
    free(chosen);
}

static void measure(Probe *probe, Report *report)
{
    /* One copy at a time, so that the first hang already names its link. */
    SupervisorOptions options = {
        .backend = probe->watch->board->reading.environment.backend,
        .lanes_per_gpu = check_lanes_per_gpu(DEPTH_QUICK),
        .gpu_bytes = GPU_BYTES,
        .serial = true,
        .watcher = {.context = probe, .round_begins = on_round, .result = on_result, .tick = on_tick},
    };
    Error error;
    Supervisor *supervisor = supervisor_open(&options, report, &error);
    if (supervisor)
        check_chosen(probe, supervisor, report);
    else if (!report->cut_short)
        TEXT_SET(report->obstacle, error.message);
    supervisor_close(supervisor);
    judge_report(report);
}

/* Empty if nothing calls for one. */
static Error reason_for_quarantine(const Report *report, bool worker_ended)
{
    Error reason = {""};
    if (!worker_ended)
        error_set(&reason, "a probe's worker could not be killed");
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++)
        if (!reason.message[0] && (finding->kind == FINDING_HANG || finding->kind == FINDING_MEMORY_FAULT))
            error_set(&reason, "a probe failed at %s (%.160s)", report->time, finding->message);
    return reason;
}

static const char *why_untested(const Report *report)
{
    for (int i = 0; !report->obstacle[0] && i < report->result_count; i++)
        if (result_failed(&report->results[i]))
            return report->results[i].note;
    return report->obstacle[0] ? report->obstacle : "the runtime does not offer a GPU, or finds it in use";
}

static void take_in(Probe *probe, Report *report)
{
    if (history_wants(report)) {
        latest_carry(report, &probe->found);
        SWAP(*report, probe->found);
    } else if (!probe->guard.intruder) {
        hold(probe, why_untested(report));
        probe->outcome = OUTCOME_FAILED;
        probe->ended = report->obstacle[0];
        SWAP(*report, probe->failure);
    }
}

static void probe_chosen(Probe *probe, const bool *chosen, bool has_gpus)
{
    Watch *watch = probe->watch;
    if (has_gpus && !keeper_intend(watch, chosen)) {
        hold(probe, "what is about to be probed cannot be stored first");
        probe->ended = true;
        return;
    }
    Report report;
    report_init(&report);
    TEXT_SET(report.command, "check");
    TEXT_SET(report.command_line, "rocm-bw daemon");
    probe->broke = false;
    WITH_BOARD(watch->board, watch->board->probing = true);
    bool began = guard_begin(&probe->guard, watch, chosen);
    if (began)
        measure(probe, &report);
    bool worker_ended = guard_end(&probe->guard);
    probe->began |= began;

    Error quarantine = reason_for_quarantine(&report, worker_ended);
    if (has_gpus)
        keeper_settle(watch, quarantine.message);
    if (has_gpus && quarantine.message[0])
        watch->hooks->say("quarantine: %s", quarantine.message);
    take_in(probe, &report);
    if (probe->guard.intruder) {
        hold(probe, probe->guard.intruder);
        probe->outcome = OUTCOME_GAVE_WAY;
    }
    probe->ended |= probe->guard.intruder || !worker_ended;
    report_free(&report);
}

/* With --peers all idle GPUs are one group. */
static void probe_gpus(Probe *probe)
{
    const Board *board = probe->watch->board;
    const Machine *machine = &board->reading.machine;
    for (Standing standing = STANDING_UNKNOWN; standing <= STANDING_QUARANTINED; standing++)
        explain_standing(probe, standing);
    bool done[DEVICES_MAX] = {};
    for (int first = 0; first < machine->device_count && !probe->ended; first++) {
        if (done[first] || !machine_is_gpu(machine, first) || board->gpus[first].standing != STANDING_IDLE)
            continue;
        bool chosen[DEVICES_MAX] = {};
        for (int i = first; i < machine->device_count; i++) {
            chosen[i] = machine_is_gpu(machine, i) && board->gpus[i].standing == STANDING_IDLE &&
                        (probe->watch->settings.peers ||
                         reading_share_a_reset(&machine->devices[first], &machine->devices[i]));
            done[i] |= chosen[i];
        }
        probe_chosen(probe, chosen, true);
    }
}

static void probe_machine(Probe *probe)
{
    const Board *board = probe->watch->board;
    if (!guard_reap()) {
        hold(probe, "the worker of an earlier probe is still stuck in the kernel");
        return;
    }
    reading_take_thoroughly(probe->watch);
    bool never_had_gpus =
        board->reading.environment.backend == BACKEND_HOST &&
        (probe->watch->settings.backend == BACKEND_HOST || board->history.roster.count == 0);
    if (machine_count(&board->reading.machine, DEVICE_GPU) > 0)
        probe_gpus(probe);
    else if (never_had_gpus)
        probe_chosen(probe, (bool[DEVICES_MAX]){}, false);
    else
        hold(probe, "the driver shows no GPU");
}

static void store(Probe *probe)
{
    Report *found = &probe->found;
    Error verdict;
    found->cut_short = false; /* what was cut short is left out */
    int64_t number = keeper_store(probe->watch, found);
    /* One that was not stored has been taken over by the board. */
    found = number == UNKNOWN ? &probe->watch->board->history.latest : found;
    error_set(&verdict, "no fault");
    const Finding *gravest = report_gravest_finding(found);
    if (gravest)
        part_finding_line(gravest, verdict.message, sizeof verdict.message);
    if (number == UNKNOWN)
        probe->watch->hooks->say("a probe could not be stored: %s", verdict.message);
    else
        probe->watch->hooks->say("stored probe %lld: %s", (long long)number, verdict.message);
}

bool probe_what_is_idle(Watch *watch)
{
    Board *board = watch->board;
    Probe probe = {.watch = watch};
    report_init(&probe.found);
    report_init(&probe.failure);
    probe_machine(&probe);
    sentry_close(&watch->sentry);
    bool found = probe.found.result_count > 0;
    if (found)
        store(&probe);
    keeper_refresh(watch);
    if (probe.hold.message[0] && strcmp(probe.hold.message, board->hold.message) != 0)
        watch->hooks->say("not probed: %s", probe.hold.message);
    WITH_BOARD(board, {
        board->hold = probe.hold;
        board->probing = false;
        board->outcomes[probe.outcome] += probe.began;
        SWAP(board->failure, probe.failure);
    });
    report_free(&probe.found);
    report_free(&probe.failure);
    return found || (probe.began && probe.outcome == OUTCOME_FAILED);
}
