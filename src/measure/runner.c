#include "measure/runner.h"

#include "model/route.h"

#include <stdlib.h>

#define HANGS_MAX 2

static Report *report_of(const Runner *runner)
{
    return runner->remote.report;
}

static void store(Runner *runner, const Result *result)
{
    const Watcher *watcher = &runner->remote.options.watcher;
    Result *stored = &report_of(runner)->results[result->transfer.ticket];
    runner->done += stored->cause == CAUSE_CUT_SHORT && result->cause != CAUSE_CUT_SHORT;
    *stored = *result;
    if (watcher->result)
        watcher->result(watcher->context, stored);
}

void runner_publish(Runner *runner, const Result *result)
{
    store(runner, result);
    for (int i = 0; i < runner->twins.count; i++) {
        const Twin *twin = &runner->twins.items[i];
        if (twin->original != result->transfer.ticket)
            continue;
        Result shared = twins_share(result, &report_of(runner)->results[twin->ticket].transfer);
        store(runner, &shared);
    }
}

/* False if it cost the worker its life. */
static bool attempt(Runner *runner, const Round *round, Result *results)
{
    const Watcher *watcher = &runner->remote.options.watcher;
    if (watcher->round_begins && !report_of(runner)->cut_short)
        watcher->round_begins(watcher->context, round, runner->done, runner->total);
    bool survived = remote_run(&runner->remote, round, results);
    for (int i = 0; i < round->transfer_count; i++)
        results[i].round = runner->rounds_run;
    runner->rounds_run++;
    return survived;
}

/* A GPU that keeps hanging is left alone: each hang risks a reset of its whole hive. */
static bool is_spared(const Runner *runner, const Round *round, int position, Result *result)
{
    const Machine *machine = &report_of(runner)->machine;
    const Transfer *transfer = &round->transfers[position];
    int worst = runner->hangs[transfer->src] >= HANGS_MAX ? transfer->src : transfer->dst;
    if (transfer->via > 0 && runner->hangs[worst] < HANGS_MAX)
        worst = transfer->via;
    if (runner->hangs[worst] < HANGS_MAX)
        return false;
    *result = result_make(round, position);
    result_fail(result, STATUS_SKIPPED, CAUSE_OTHER, "not run: %s has hung or been reset twice",
                device_label(&machine->devices[worst]).text);
    return true;
}

static Result attempt_alone(Runner *runner, const Round *round, int position, Clock clock)
{
    Transfer transfer = round->transfers[position];
    Round alone = {
        .transfers = &transfer, .transfer_count = 1, .timing = round->timing, .chain = round->chain};
    alone.timing.clock = clock;
    Result result;
    if (is_spared(runner, &alone, 0, &result))
        return result;
    attempt(runner, &alone, &result);
    const Machine *machine = &report_of(runner)->machine;
    bool hung = result.status == STATUS_TIMEOUT || result.cause == CAUSE_DEVICE_LOST;
    for (int device = 0; hung && device < machine->device_count; device++)
        runner->hangs[device] += machine_is_gpu(machine, device) && transfer_uses(&transfer, device);
    return result;
}

/* A rate that the path cannot carry is never printed: it fails if it repeats and the host clock agrees. */
static Result made_plausible(Runner *runner, const Round *round, int position, Result result)
{
    double ceiling = route_ceiling_gb_s(&report_of(runner)->machine, &result.transfer);
    if (!result_outruns(&result, ceiling))
        return result;
    const Clock clocks[] = {round->timing.clock, CLOCK_BY_HOST};
    Result again = result;
    for (size_t i = 0; i < COUNT_OF(clocks) && result_outruns(&again, ceiling); i++)
        again = attempt_alone(runner, round, position, clocks[i]);
    if (result_outruns(&again, ceiling))
        result_fail(
            &result, STATUS_IMPOSSIBLE, CAUSE_OTHER,
            "%.0f%% of the %.1f GB/s that the path can carry at most, repeatedly and by the host clock too",
            100 * result_fastest_way_gb_s(&again) / ceiling, ceiling);
    else if (result.pattern == TRAFFIC_CONCURRENT && again.status == STATUS_OK)
        result_fail(&result, STATUS_ERROR, CAUSE_OTHER,
                    "the GPU's timestamps gave a rate that the path cannot carry");
    else
        result = again;
    return result;
}

static Result measure_alone(Runner *runner, const Round *round, int position)
{
    Result result = attempt_alone(runner, round, position, round->timing.clock);
    result = made_plausible(runner, round, position, result);
    controls_add(&runner->controls, &result);
    return result;
}

static bool is_doubtful(const Runner *runner, const Result *result)
{
    return result->status == STATUS_OK && !controls_vouch_for(&runner->controls, result);
}

/* What stands for a transfer that ran in an independent round. */
static Result confirmed(Runner *runner, const Round *round, int position, const Result *result)
{
    if (controls_want_glance(&runner->controls, result)) {
        Round once = *round;
        once.timing.samples = 1;
        Result glance = attempt_alone(runner, &once, position, once.timing.clock);
        if (glance.status != STATUS_OK)
            return glance;
        controls_add_glance(&runner->controls, &glance, result);
    }
    /* Memory that several could not have at once may be there for one. */
    if (is_doubtful(runner, result) || result->cause == CAUSE_OUT_OF_MEMORY)
        return measure_alone(runner, round, position);
    return made_plausible(runner, round, position, *result);
}

static void publish_joint(Runner *runner, const Round *round, const Result *results)
{
    for (int i = 0; i < round->transfer_count; i++) {
        Result result = round->independent ? confirmed(runner, round, i, &results[i])
                                           : made_plausible(runner, round, i, results[i]);
        runner_publish(runner, &result);
    }
}

/* No transfer was seen to fail alone, so none is blamed, but what happened must not go unsaid. */
static void report_unrepeated(Runner *runner, const Round *round, const Result *joint)
{
    Report *report = report_of(runner);
    if (joint->status != STATUS_TIMEOUT && joint->cause != CAUSE_MEMORY_FAULT &&
        joint->cause != CAUSE_DEVICE_LOST) {
        report_add_note(report, "%d copies were measured again one by one, because %s", round->transfer_count,
                        joint->note);
        return;
    }
    Finding *finding = report_add_finding(
        report, joint->cause == CAUSE_MEMORY_FAULT ? FINDING_MEMORY_FAULT : FINDING_HANG, SEVERITY_FAIL,
        "A round of %d copies at once failed (%s), %s.", round->transfer_count, joint->note,
        report->cut_short ? "and the run ended before the one to blame was found"
                          : "though each then passed alone");
    for (int device = 0; device < report->machine.device_count; device++)
        for (int i = 0; i < round->transfer_count; i++)
            if (machine_is_gpu(&report->machine, device) && transfer_uses(&round->transfers[i], device))
                finding_add_device(finding, device);
    TEXT_SET(finding->remedy,
             "Look in dmesg. Run again with and without --serial to see whether it needs joint load.");
}

/* After a joint round broke the worker. Leaves in `innocent` what should run together again. */
static void find_the_culprit(Runner *runner, const Round *round, Result *results, Round *innocent)
{
    const Result *unexplained = nullptr;
    bool blamed = false;
    for (int i = 0; i < round->transfer_count; i++) {
        Result *joint = &results[i];
        bool has_own_verdict = joint->status == STATUS_CORRUPT || !result_failed(joint);
        Result result = has_own_verdict ? *joint : measure_alone(runner, round, i);
        if (!has_own_verdict) {
            unexplained = joint;
            blamed |= result.status != STATUS_OK && result.cause != CAUSE_CUT_SHORT;
        }
        if (result.status == STATUS_OK && !round->independent)
            round_add(innocent, &round->transfers[i]);
        else
            runner_publish(runner, &result);
    }
    if (blamed || !unexplained)
        return;
    bool undecided = report_of(runner)->cut_short;
    if (round->independent || undecided)
        report_unrepeated(runner, round, unexplained);
    for (int i = 0, k = 0; !undecided && k < innocent->transfer_count; i++) {
        if (results[i].transfer.ticket != innocent->transfers[k].ticket)
            continue;
        TEXT_APPEND(results[i].note, ", under joint load; it passes alone");
        runner_publish(runner, &results[i]);
        k++;
    }
    innocent->transfer_count = 0;
}

/* Gives the round that must run next in its place, which is empty when all have their results. */
static Round run_once(Runner *runner, const Round *planned)
{
    Round round = {.timing = planned->timing, .independent = planned->independent, .chain = planned->chain};
    Round next = round;
    Result *results = allocate((size_t)planned->transfer_count, sizeof(Result));
    for (int i = 0; i < planned->transfer_count; i++) {
        if (is_spared(runner, planned, i, results))
            runner_publish(runner, results);
        else
            round_add(&round, &planned->transfers[i]);
    }
    if (round.transfer_count == 1) {
        *results = measure_alone(runner, &round, 0);
        runner_publish(runner, results);
    } else if (round.transfer_count > 1 && attempt(runner, &round, results)) {
        publish_joint(runner, &round, results);
    } else if (round.transfer_count > 1) {
        find_the_culprit(runner, &round, results, &next);
    }
    free(results);
    free(round.transfers);
    return next;
}

void runner_run(Runner *runner, const Round *round)
{
    Round rest = run_once(runner, round);
    while (rest.transfer_count > 0) {
        Round next = run_once(runner, &rest);
        free(rest.transfers);
        rest = next;
    }
    free(rest.transfers);
}

static bool needs_review(const Runner *runner, const Round *round, int position)
{
    const Report *report = report_of(runner);
    const Result *result = &report->results[round->transfers[position].ticket];
    return round->independent && !result->alone && is_doubtful(runner, result);
}

bool runner_has_doubts(const Runner *runner, const Round *round)
{
    for (int i = 0; i < round->transfer_count; i++)
        if (needs_review(runner, round, i))
            return true;
    return false;
}

void runner_review(Runner *runner, const Round *round)
{
    for (int i = 0; i < round->transfer_count; i++) {
        if (!needs_review(runner, round, i))
            continue;
        Result result = measure_alone(runner, round, i);
        runner_publish(runner, &result);
    }
}
