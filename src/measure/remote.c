#include "measure/remote.h"

#include "measure/dispatcher.h"
#include "system/system.h"

#include <signal.h>
#include <stdlib.h>

#define TICK_MS 10

/* NVIDIA's driver starts every GPU in turn where none is kept awake. */
#define HSA_START_NS (15 * NS_PER_S)
#define CUDA_START_NS (60 * NS_PER_S)

/* Past what the worker asked for: its own deadline should pass first, since it can say more. */
#define GRACE_NS NS_PER_S

#define EXIT_NS (3 * NS_PER_S)
#define EXIT_IN_A_HURRY_NS (100 * NS_PER_MS)

typedef enum Reply { REPLY_CAME, REPLY_SILENCE, REPLY_DIED, REPLY_CUT_SHORT } Reply;

/* Gives the watcher its tick. */
static bool is_told_to_stop(const Remote *remote)
{
    const Watcher *watcher = &remote->options.watcher;
    int64_t deadline_ns = remote->options.deadline_ns;
    return (watcher->tick && !watcher->tick(watcher->context)) ||
           (deadline_ns && clock_deadline_ns() >= deadline_ns);
}

static bool may_go_on(Remote *remote)
{
    if (is_told_to_stop(remote))
        remote->report->cut_short = true;
    return !remote->report->cut_short;
}

static Reply ask(Remote *remote, json_t *request, int64_t allowed_ns, json_t **reply)
{
    if (!channel_send(&remote->child.channel, request))
        return REPLY_DIED;
    for (int64_t left_ns = allowed_ns; left_ns > 0;) {
        if (!may_go_on(remote))
            return REPLY_CUT_SHORT;
        if (remote->running)
            gauge_tick(&remote->gauge, remote->running);
        int64_t before_ns = clock_deadline_ns();
        Receipt receipt = channel_receive(&remote->child.channel, TICK_MS, reply);
        if (receipt == RECEIPT_ENDED)
            return REPLY_DIED;
        /* Time during which we were stopped, perhaps with the worker, does not count against it. */
        left_ns -= MIN(clock_deadline_ns() - before_ns, NS_PER_MS * 10 * TICK_MS);
        if (receipt == RECEIPT_NOTHING_YET)
            continue;
        const json_t *allowance = json_object_get(*reply, "allow_ns");
        const char *alarm = json_string_value(json_object_get(*reply, "alarm"));
        if (!allowance && !alarm)
            return REPLY_CAME;
        if (alarm) {
            error_set(&remote->alarm, "%s", alarm);
            remote->alarm_cause =
                dispatcher_cause((Outcome)json_integer_value(json_object_get(*reply, "outcome")));
        }
        int64_t asked_ns = remote->alarm.message[0] ? 0 : json_integer_value(allowance);
        left_ns = MIN(asked_ns, INT64_MAX - GRACE_NS) + GRACE_NS;
        json_decref(*reply);
        *reply = nullptr;
    }
    return REPLY_SILENCE;
}

/* One that is slow to give back its GPUs is left to finish; one that hung and will not die is reported. */
static void end_worker(Remote *remote, bool hung, Error *how_it_ended)
{
    Child *child = &remote->child;
    if (!child->pid)
        return;
    kill(child->pid, SIGKILL);
    int64_t start_ns = clock_deadline_ns();
    while (!child_has_exited(child)) {
        bool hurry = is_told_to_stop(remote) || remote->report->cut_short;
        if (clock_deadline_ns() - start_ns > (hurry ? EXIT_IN_A_HURRY_NS : EXIT_NS))
            break;
        clock_sleep_ns(NS_PER_MS / 4);
    }
    if (!child->exited && hung) {
        Finding *finding = report_add_finding(
            remote->report, FINDING_HANG, SEVERITY_FAIL,
            "The worker process, PID %d, is stuck in the kernel and cannot be killed.", (int)child->pid);
        TEXT_SET(finding->remedy,
                 "Look in dmesg for the driver's reason. The machine probably needs a restart.");
    }
    if (how_it_ended)
        child_describe_exit(child, how_it_ended);
    child_forget(child);
}

static bool report_hang_at_start(Remote *remote, int64_t waited_ns, Error *error)
{
    error_set(error, "the GPU runtime did not start in %.0f s", (double)waited_ns / NS_PER_S);
    Finding *finding =
        report_add_finding(remote->report, FINDING_HANG, SEVERITY_FAIL,
                           "The GPU runtime did not start in %.0f s.", (double)waited_ns / NS_PER_S);
    TEXT_SET(finding->remedy,
             "A GPU or its driver is stuck. Look in dmesg; reset the GPU or restart the machine.");
    end_worker(remote, true, nullptr);
    return false;
}

/* `seen` is filled in as far as the worker got. `*refused` tells that the runtime itself gave the error. */
static bool start_worker(Remote *remote, Report *seen, bool *refused, Error *error)
{
    report_init(seen);
    remote->stage_sent = false;
    remote->alarm = (Error){};
    if (!child_start(&remote->child, error))
        return false;
    BackendKind backend = remote->options.backend;
    int64_t allowed_ns = backend == BACKEND_CUDA ? CUDA_START_NS : HSA_START_NS;
    int64_t start_ns = clock_deadline_ns();
    json_t *message = nullptr;
    Reply reply =
        ask(remote,
            json_pack("{ss si}", "open", backend_kind_names[backend], "lanes", remote->options.lanes_per_gpu),
            allowed_ns, &message);
    /* A time limit shorter than ours must not turn a runtime that hangs into one that was not tested. */
    int64_t waited_ns = clock_deadline_ns() - start_ns;
    bool out_of_time = remote->options.deadline_ns && start_ns + waited_ns >= remote->options.deadline_ns;
    if (reply == REPLY_SILENCE || (reply == REPLY_CUT_SHORT && out_of_time && waited_ns >= allowed_ns / 8))
        return report_hang_at_start(remote, waited_ns, error);

    const char *refusal = json_string_value(json_object_get(message, "error"));
    bool started = reply == REPLY_CAME && report_from_json(json_object_get(message, "report"), seen, error);
    if (started && refusal)
        started = error_set(error, "%s", refusal);
    *refused = refusal != nullptr;
    json_decref(message);
    if (!started)
        end_worker(remote, false, reply == REPLY_DIED ? error : nullptr);
    if (reply == REPLY_DIED)
        error_set(error, "the worker process died while the runtime started: %s", error->message);
    if (reply == REPLY_CUT_SHORT)
        error_set(error, "stopped before the runtime had started");
    return started;
}

static void match_devices(Remote *remote, const Machine *ours, const Machine *workers)
{
    for (int i = 0; i < ours->device_count; i++)
        remote->worker_index[i] = ours == workers ? i : machine_find_exact(workers, &ours->devices[i]);
}

bool remote_open(Remote *remote, const SupervisorOptions *options, Report *report, Error *error)
{
    *remote = (Remote){.options = *options, .report = report};
    if (options->backend == BACKEND_ANY)
        remote->options.backend = system_choose_backend("/");
    Report seen;
    bool refused = false;
    Pids users;
    activity_list_users("/", &users);
    bool started = start_worker(remote, &seen, &refused, error);
    SWAP(report->environment, seen.environment);
    SWAP(report->machine, seen.machine);
    for (int i = 0; i < seen.note_count; i++)
        report_add_note(report, "%s", seen.notes[i].text);
    report_free(&seen);
    report->environment.backend = remote->options.backend;
    if (refused)
        system_explain_failure("/", remote->options.backend, report, error);
    if (started)
        system_annotate("/", &users, report);
    free(users.items);
    if (!started)
        return false;
    gauge_init(&remote->gauge, &report->machine);
    remote->worker_index = allocate((size_t)report->machine.device_count, sizeof(int));
    match_devices(remote, &report->machine, &report->machine);
    return true;
}

static void restart(Remote *remote)
{
    Report seen;
    bool refused = false;
    remote->given_up = !start_worker(remote, &seen, &refused, &remote->why_given_up);
    if (!remote->given_up) {
        system_annotate("/", &(Pids){}, &seen); /* so that both machines name devices the same way */
        match_devices(remote, &remote->report->machine, &seen.machine);
    }
    report_free(&seen);
}

void remote_expect(Remote *remote, Plan stage)
{
    remote->stage = stage;
    remote->stage_sent = false;
}

static bool worker_has(const Remote *remote, const Transfer *transfer)
{
    return remote->worker_index[transfer->src] != UNKNOWN && remote->worker_index[transfer->dst] != UNKNOWN &&
           (transfer->via <= 0 || remote->worker_index[transfer->via] != UNKNOWN);
}

/* In the worker's numbers, less the transfers whose devices it lacks. */
static Round translate(const Remote *remote, const Round *round)
{
    Round translated = {.timing = round->timing, .independent = round->independent, .chain = round->chain};
    for (int i = 0; i < round->transfer_count; i++) {
        Transfer transfer = round->transfers[i];
        if (!worker_has(remote, &transfer))
            continue;
        transfer.src = remote->worker_index[transfer.src];
        transfer.dst = remote->worker_index[transfer.dst];
        if (transfer.via > 0)
            transfer.via = remote->worker_index[transfer.via];
        round_add(&translated, &transfer);
    }
    return translated;
}

static void send_stage(Remote *remote)
{
    Plan plan = {};
    for (int i = 0; i < remote->stage.round_count; i++)
        *APPEND(plan.rounds, plan.round_count) = translate(remote, &remote->stage.rounds[i]);
    remote->stage_sent = channel_send(&remote->child.channel,
                                      json_pack("{so}", "expect", record_to_json(&plan_record, &plan)));
    plan_free(&plan);
}

static void take_results(const Remote *remote, const Round *round, const json_t *list, Result *results)
{
    size_t taken = 0;
    for (int i = 0; i < round->transfer_count; i++) {
        const Transfer *transfer = &round->transfers[i];
        Result result;
        Error error;
        if (!worker_has(remote, transfer)) {
            result_fail(&results[i], STATUS_ERROR, CAUSE_DEVICE_LOST, "the runtime no longer shows this GPU");
        } else if (!record_from_json(&result_record, json_array_get(list, taken++), &result, &error)) {
            result_fail(&results[i], STATUS_ERROR, CAUSE_CRASH, "the worker's answer makes no sense: %s",
                        error.message);
        } else {
            unsigned caveats = result.transfer.caveats;
            result.transfer = *transfer;
            result.transfer.caveats = caveats;
            result_renumber_directions(&result);
            results[i] = result;
        }
    }
}

static void fail_all(const Round *round, Result *results, Status status, Cause cause, const char *note,
                     const char *detail)
{
    for (int i = 0; i < round->transfer_count; i++)
        result_fail(&results[i], status, cause, "%s%s", note, detail);
}

/* Too soon to be called a hang, but whoever set the limit should learn where the time went. */
static void mark_cut_short(const Round *round, Result *results, int64_t waited_ns)
{
    Phrase note = {"not finished"};
    if (waited_ns >= NS_PER_S)
        TEXT_FORMAT(note.text, NOTE_UNANSWERED "%.1f s", (double)waited_ns / NS_PER_S);
    fail_all(round, results, STATUS_SKIPPED, CAUSE_CUT_SHORT, note.text, ": the run was cut short");
}

bool remote_run(Remote *remote, const Round *round, Result *results)
{
    for (int i = 0; i < round->transfer_count; i++)
        results[i] = result_make(round, i);
    if (!remote->child.pid && !remote->given_up && may_go_on(remote))
        restart(remote);
    int64_t start_ns = clock_deadline_ns();
    Reply reply = REPLY_CUT_SHORT;
    json_t *message = nullptr;
    if (remote->child.pid && !remote->report->cut_short) {
        if (!remote->stage_sent)
            send_stage(remote);
        Round translated = translate(remote, round);
        remote->running = round;
        reply = ask(remote, json_pack("{so}", "run", record_to_json(&round_record, &translated)),
                    2 * PATIENCE_NS, &message);
        remote->running = nullptr;
        record_free(&round_record, &translated);
    } else if (!remote->report->cut_short) {
        fail_all(round, results, STATUS_ERROR, CAUSE_DEVICE_LOST,
                 "no new worker would start: ", remote->why_given_up.message);
        return true;
    }

    bool broken = reply != REPLY_CAME || json_is_true(json_object_get(message, "broken"));
    Error how_it_ended;
    if (broken)
        end_worker(remote, reply != REPLY_CUT_SHORT, &how_it_ended);
    if (reply == REPLY_CAME)
        take_results(remote, round, json_object_get(message, "results"), results);
    else if (reply != REPLY_CUT_SHORT && remote->alarm.message[0])
        fail_all(round, results, STATUS_ERROR, remote->alarm_cause, remote->alarm.message, "");
    else if (reply == REPLY_SILENCE)
        fail_all(round, results, STATUS_TIMEOUT, CAUSE_OTHER, "a call into the runtime never returned", "");
    else if (reply == REPLY_DIED)
        fail_all(round, results, STATUS_ERROR, CAUSE_CRASH,
                 "the worker process died: ", how_it_ended.message);
    else
        mark_cut_short(round, results, clock_deadline_ns() - start_ns);
    json_decref(message);
    gauge_round_ended(&remote->gauge, round, results);
    return !broken || reply == REPLY_CUT_SHORT;
}

void remote_close(Remote *remote)
{
    end_worker(remote, false, nullptr);
    gauge_free(&remote->gauge);
    free(remote->worker_index);
}
