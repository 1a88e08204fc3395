#include "check/check.h"

#include "base/clock.h"
#include "check/baseline.h"
#include "check/steps.h"
#include "judge/compare/regression.h"
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A second measurement lasts long enough for a sleeping link to wake, where these bounds allow. */
#define AGAIN_NS 50e6
#define AGAIN_FEWEST_SAMPLES 5
#define AGAIN_MOST_SAMPLES 16

typedef struct Check {
    Supervisor *supervisor;
    Report *report;
    Tally tally;
    Subjects subjects;
    int first_result;
    Error *error;
} Check;

int check_lanes_per_gpu(Depth depth)
{
    return depth == DEPTH_QUICK ? 1 : depth == DEPTH_USUAL ? 2 : 0;
}

/* One partition stands for its package, and busy GPUs are left alone, unless the request says otherwise. */
static bool *choose_devices(Machine *machine, const CheckRequest *request)
{
    bool *tested = allocate((size_t)machine->device_count, sizeof(bool));
    bool *package_is_in = allocate((size_t)machine->device_count, sizeof(bool));
    for (Device *device = machine->devices; device < machine->devices + machine->device_count; device++) {
        bool *is_in = &package_is_in[machine_package_leader(machine, device->index)];
        if (device->kind == DEVICE_CPU) {
            tested[device->index] = device->memory_bytes != 0;
        } else if ((!request->chosen || request->chosen[device->index]) && (request->partitions || !*is_in)) {
            *is_in = true;
            device->left_alone = device->busy && !request->shared;
            tested[device->index] = !device->left_alone;
        }
    }
    free(package_is_in);
    return tested;
}

/* The latest figure stands, but a soak does not forget one that was low twice. */
static void keep_latest(Result *kept, const Result *fresh)
{
    bool confirmed_low = kept->remeasured && result_is_low(kept);
    bool outgrows_trial = strcmp(kept->transfer.test, TRIAL) == 0;
    if (result_failed(fresh) || outgrows_trial || (fresh->status == STATUS_OK && !confirmed_low))
        *kept = *fresh;
}

void check_keep_better(Result *kept, const Result *fresh)
{
    if (result_failed(fresh) ||
        (fresh->status == STATUS_OK && (!kept->alone || fresh->peak_gb_s > kept->peak_gb_s)))
        *kept = *fresh;
    kept->remeasured = fresh->status == STATUS_OK;
}

/* Frees the plan. */
static bool measure(Check *check, Plan plan, Merge *merge)
{
    bool fits = plan.round_count == 0 || check->report->cut_short ||
                supervisor_run(check->supervisor, &plan, check->error);
    tally_take(&check->tally, merge);
    plan_free(&plan);
    return fits;
}

Plan check_plan_again(const Result *low)
{
    Transfer transfer = low->transfer;
    transfer.caveats &= CAVEAT_REDUCED;
    double samples = fmin(fmax(AGAIN_NS / low->min_ns, AGAIN_FEWEST_SAMPLES), AGAIN_MOST_SAMPLES);
    Plan plan = {};
    plan_add(&plan, &transfer, (Timing){.samples = (uint64_t)samples});
    return plan;
}

/* False if that settled nothing. */
static bool measure_again(Check *check, int position)
{
    const Result *low = &check->report->results[position];
    bool has_failed = tally_has_failed(&check->tally, &low->transfer);
    measure(check, has_failed ? (Plan){} : check_plan_again(low), check_keep_better);
    return check->report->results[position].remeasured;
}

/* For each result, whether it is below the baseline's. The caller frees them. */
static bool *find_fallen(const Check *check)
{
    const Report *baseline = check->subjects.request->baseline;
    return baseline ? regression_fallen(baseline, check->report)
                    : allocate((size_t)check->report->result_count, sizeof(bool));
}

/* A figure that improves raises what its siblings are held to, and so may cast doubt on others. */
static void settle_doubts(Check *check)
{
    Report *report = check->report;
    for (bool changed = true; changed;) {
        changed = false;
        judge_results(report);
        bool *fallen = find_fallen(check);
        for (int i = check->first_result, end = report->result_count; i < end && !report->cut_short; i++)
            if (judge_doubts(report, &report->results[i]) || (fallen[i] && !report->results[i].remeasured))
                changed |= measure_again(check, i);
        free(fallen);
    }
}

static bool run_pass(Check *check, bool first_pass)
{
    for (int step = 0; step < step_count; step++)
        if (!measure(check, step_plan(step, &check->subjects, first_pass), keep_latest))
            return false;
    if (first_pass && !measure(check, baseline_plan(&check->subjects), keep_latest))
        return false;
    settle_doubts(check);
    return true;
}

/* One sample of a small copy proves a path, but must not be taken for its rate. */
static void drop_passed_trials(const Check *check)
{
    Report *report = check->report;
    int kept = check->first_result;
    for (int i = kept; i < report->result_count; i++)
        if (report->results[i].status != STATUS_OK || strcmp(report->results[i].transfer.test, TRIAL) != 0)
            report->results[kept++] = report->results[i];
    report->result_count = kept;
}

static void note_recoveries(const Check *check)
{
    Report *report = check->report;
    bool *fallen = find_fallen(check);
    int count = 0;
    for (int i = check->first_result; i < report->result_count; i++)
        count += report->results[i].remeasured && report->results[i].verdict == VERDICT_PASS && !fallen[i];
    free(fallen);
    if (count > 0)
        report_add_note(report, "%d figure%s in doubt at first, and passed when measured again.", count,
                        count == 1 ? " was" : "s were");
}

bool check_run(Supervisor *supervisor, Report *report, const CheckRequest *request, Error *error)
{
    Check check = {
        .supervisor = supervisor, .report = report, .first_result = report->result_count, .error = error};
    tally_init(&check.tally, report);
    check.subjects = (Subjects){request, &check.tally, choose_devices(&report->machine, request)};
    int64_t start_ns = clock_deadline_ns();
    int passes = 0;
    bool fits = true;
    for (bool more = true; more; passes++) {
        double verified_before = check.tally.verified_bytes;
        fits = run_pass(&check, passes == 0);
        more = fits && !report->cut_short && check.tally.verified_bytes > verified_before &&
               clock_deadline_ns() - start_ns < request->duration_ns;
    }
    drop_passed_trials(&check);
    note_recoveries(&check);
    if (request->duration_ns)
        report_add_note(report, "The soak made %d pass%s in %.1f s, and verified %s.", passes,
                        passes == 1 ? "" : "es", (double)(clock_deadline_ns() - start_ns) / NS_PER_S,
                        text_bytes((uint64_t)check.tally.verified_bytes).text);
    free(check.subjects.tested);
    tally_free(&check.tally);
    return fits;
}
