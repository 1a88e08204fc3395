#include "measure/supervisor.h"

#include "measure/packer.h"
#include "measure/runner.h"
#include "measure/sizes.h"
#include "system/system.h"

#include <stdlib.h>

struct Supervisor {
    Runner runner;
    Budget budget;
};

Supervisor *supervisor_open(const SupervisorOptions *options, Report *report, Error *error)
{
    Supervisor *supervisor = allocate(1, sizeof *supervisor);
    Runner *runner = &supervisor->runner;
    if (!remote_open(&runner->remote, options, report, error)) {
        supervisor_close(supervisor);
        return nullptr;
    }
    runner->hangs = allocate((size_t)report->machine.device_count, sizeof(int));
    runner->controls.machine = &report->machine;
    supervisor->budget = (Budget){.machine = &report->machine,
                                  .host_free_bytes = system_free_bytes("/", UNKNOWN),
                                  .package_bytes = options->gpu_bytes,
                                  .pins = report->environment.backend != BACKEND_HOST};
    return supervisor;
}

/*
 * Gives each transfer a place in the report, where it stands as not run until it has been, and puts those
 * that have a path in `runnable`, fitted to the budget. False if a size that the user named cannot fit.
 */
static bool enrol(const Budget *budget, const Round *round, Report *report, Round *runnable, Error *error)
{
    *runnable = (Round){.timing = round->timing};
    for (int i = 0; i < round->transfer_count; i++) {
        Result *result = APPEND(report->results, report->result_count);
        *result = result_make(round, i);
        result->transfer.ticket = report->result_count - 1;
        if (transfer_has_path(&report->machine, &result->transfer, error)) {
            result_fail(result, STATUS_SKIPPED, CAUSE_CUT_SHORT, "not run: the run was cut short");
            round_add(runnable, &result->transfer);
        } else {
            result_fail(result, STATUS_NO_PATH, CAUSE_OTHER, "%s", error->message);
        }
    }
    if (runnable->transfer_count == 0 || budget_fit(budget, runnable, error))
        return true;
    bool named = false;
    for (; runnable->transfer_count > 0; runnable->transfer_count--) {
        const Transfer *transfer = &runnable->transfers[runnable->transfer_count - 1];
        result_fail(&report->results[transfer->ticket], STATUS_ERROR, CAUSE_OUT_OF_MEMORY, "%s",
                    error->message);
        named |= transfer->fixed_size;
    }
    return !named;
}

static bool is_large_and_local(const Machine *machine, const Round *round)
{
    return round->transfers->bytes > LINK_BYTES && round->transfers->src == round->transfers->dst &&
           machine_is_gpu(machine, round->transfers->src);
}

/* They take the largest buffers, which are then not held while the links are measured. */
static void put_local_rounds_last(const Machine *machine, Plan *plan)
{
    Plan sorted = {};
    for (int local = 0; local <= 1; local++)
        for (const Round *round = plan->rounds; round < plan->rounds + plan->round_count; round++)
            if (is_large_and_local(machine, round) == local)
                *APPEND(sorted.rounds, sorted.round_count) = *round;
    free(plan->rounds);
    *plan = sorted;
}

static void run_rounds(Supervisor *supervisor, const Plan *plan)
{
    Runner *runner = &supervisor->runner;
    const Report *report = runner->remote.report;
    for (int i = 0, stage_end = 0; i < plan->round_count && !report->cut_short; i++) {
        if (i == stage_end) {
            stage_end += budget_stage_length(&supervisor->budget, plan, i);
            remote_expect(&runner->remote, (Plan){&plan->rounds[i], stage_end - i});
        }
        runner_run(runner, &plan->rounds[i]);
    }
    /* A review can raise a control again, and so cast doubt on rounds before it. */
    for (int i = 0; i < plan->round_count; i++) {
        if (!runner_has_doubts(runner, &plan->rounds[i]))
            continue;
        remote_expect(&runner->remote, (Plan){&plan->rounds[i], 1});
        runner_review(runner, &plan->rounds[i]);
        i = -1;
    }
    remote_expect(&runner->remote, (Plan){});
}

bool supervisor_run(Supervisor *supervisor, const Plan *plan, Error *error)
{
    Runner *runner = &supervisor->runner;
    Report *report = runner->remote.report;
    int first_result = report->result_count;
    Plan runnable = {};
    bool fits = true;
    for (int i = 0; fits && i < plan->round_count; i++) {
        Round round;
        fits = enrol(&supervisor->budget, &plan->rounds[i], report, &round, error);
        if (round.transfer_count > 0)
            *APPEND(runnable.rounds, runnable.round_count) = round;
        else
            free(round.transfers);
    }
    if (fits) {
        runner->total = report->result_count - first_result;
        runner->done = runner->total - plan_transfer_count(&runnable);
        runner->twins = twins_take_out(&report->machine, &runnable);
        if (!runner->remote.options.serial)
            packer_pack(&supervisor->budget, &runnable);
        put_local_rounds_last(&report->machine, &runnable);
        for (int i = first_result; i < report->result_count; i++)
            if (report->results[i].cause != CAUSE_CUT_SHORT)
                runner_publish(runner, &report->results[i]);
        run_rounds(supervisor, &runnable);
        gauge_count_errors(&runner->remote.gauge);
        controls_free(&runner->controls);
        free(runner->twins.items);
        runner->twins = (Twins){};
    } else {
        report->result_count = first_result;
        budget_advise(&supervisor->budget, plan, error);
    }
    plan_free(&runnable);
    return fits;
}

void supervisor_close(Supervisor *supervisor)
{
    if (!supervisor)
        return;
    remote_close(&supervisor->runner.remote);
    free(supervisor->runner.hangs);
    free(supervisor);
}
