#include "cli/live/slate.h"

#include "base/replace.h"
#include "check/check.h"
#include "check/steps.h"
#include "daemon/latest.h"
#include "display/display.h"
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A worker's remarks may each name another process, so even distinct ones need a bound. */
#define REMARKS_MAX 256

/* A figure this near to one that was confirmed low only confirms it again. */
#define SAME_SHARE 0.05

void slate_adopt(Slate *slate, const Report *run)
{
    Report older = slate->report;
    Report *report = &slate->report;
    Machine *machine = &report->machine;
    report_init(report);
    TEXT_SET(report->command, run->command);
    TEXT_SET(report->command_line, run->command_line);
    report->environment = run->environment;
    report->environment.settings = DUPLICATE(run->environment.settings, run->environment.setting_count);
    *machine = run->machine;
    machine->devices = DUPLICATE(machine->devices, machine->device_count);
    machine->links = DUPLICATE(machine->links, machine->link_count);
    machine->absent_gpus = DUPLICATE(machine->absent_gpus, machine->absent_gpu_count);
    machine->nic_count = older.machine.nic_count; /* which a worker does not look for */
    machine->nics = DUPLICATE(older.machine.nics, machine->nic_count);
    latest_carry(report, &older);
    report_free(&older);
    free(slate->earlier);
    slate->earlier = DUPLICATE(machine->devices, machine->device_count);
    slate->first_round = slate->round_count;
    slate_update(slate, run);
}

static void update_devices(Slate *slate, const Machine *seen)
{
    for (int i = 0; i < seen->device_count; i++) {
        const Device *earlier = &slate->earlier[i];
        Device *device = &slate->report.machine.devices[i];
        *device = seen->devices[i];
        device->corrected_errors = sum_of_known(earlier->corrected_errors, device->corrected_errors);
        device->uncorrected_errors = sum_of_known(earlier->uncorrected_errors, device->uncorrected_errors);
        if (earlier->link_loaded && !device->link_loaded) {
            device->pci = earlier->pci;
            device->link_loaded = true;
        }
    }
}

static bool has_finding(const Report *report, const Finding *finding)
{
    for (int i = 0; i < report->finding_count; i++)
        if (strcmp(report->findings[i].message, finding->message) == 0)
            return true;
    return false;
}

void slate_take_remarks(Slate *slate, const Report *run)
{
    Report *report = &slate->report;
    TEXT_SET(report->obstacle, run->obstacle);
    for (int i = 0; i < run->finding_count && report->finding_count < REMARKS_MAX; i++)
        if (!run->findings[i].derived && !has_finding(report, &run->findings[i]))
            latest_copy_finding(report, &run->machine, &run->findings[i]);
    for (int i = 0; i < run->note_count && report->note_count < REMARKS_MAX; i++)
        if (!run->notes[i].derived)
            report_add_note(report, "%s", run->notes[i].text);
}

void slate_update(Slate *slate, const Report *run)
{
    update_devices(slate, &run->machine);
    slate_take_remarks(slate, run);
}

static bool is_same_work(const Transfer *a, const Transfer *b)
{
    return transfer_same_way(a, b) && a->fixed_size == b->fixed_size &&
           (!a->fixed_size || a->bytes == b->bytes) && strcmp(a->test, b->test) == 0;
}

/* An error says nothing against a link, so what comes after it takes its place. */
static bool is_replaced_by(const Result *kept, const Result *fresh)
{
    bool lasts = result_failed(kept) && (kept->status != STATUS_ERROR || kept->verdict == VERDICT_FAIL);
    return is_same_work(&kept->transfer, &fresh->transfer) &&
           (lasts ? kept->status == fresh->status && kept->cause == fresh->cause
                  : !result_failed(fresh) || kept->status != STATUS_OK);
}

void slate_add(Slate *slate, const Result *result, bool again)
{
    Report *report = &slate->report;
    Result fresh = *result;
    if (fresh.cause == CAUSE_CUT_SHORT)
        return;
    fresh.round = slate->first_round + MAX(fresh.round, 0);
    slate->round_count = MAX(slate->round_count, fresh.round + 1);
    for (int i = 0; i < report->result_count; i++) {
        Result *kept = &report->results[i];
        if (!result_was_tried(&fresh) && is_same_work(&kept->transfer, &fresh.transfer))
            return;
        if (!is_replaced_by(kept, &fresh))
            continue;
        if (again)
            check_keep_better(kept, &fresh);
        else if (!(kept->remeasured && result_is_low(kept) &&
                   fabs(fresh.peak_gb_s / kept->peak_gb_s - 1) < SAME_SHARE))
            *kept = fresh;
        return;
    }
    *APPEND(report->results, report->result_count) = fresh;
}

void slate_mirror(Slate *slate, const Report *run)
{
    Report *report = &slate->report;
    free(report->results);
    report->results = nullptr;
    report->result_count = 0;
    report->cut_short = true; /* if it is saved before the command ends */
    for (int i = 0; i < run->result_count; i++)
        if (run->results[i].status != STATUS_OK || strcmp(run->results[i].transfer.test, TRIAL) != 0)
            *APPEND(report->results, report->result_count) = run->results[i];
}

void slate_clear(Slate *slate)
{
    Report *report = &slate->report;
    report->result_count = 0;
    for (int i = 0; i < report->finding_count; i++)
        report->findings[i].derived |=
            report->findings[i].device_count > 0 && !latest_is_fleeting(report->findings[i].kind);
}

void slate_save(const Slate *slate, char *outcome, size_t size)
{
    char stem[64];
    char path[96];
    struct tm utc;
    time_t now = time(nullptr);
    strftime(stem, sizeof stem, "rocm-bw-%Y%m%d-%H%M%S", gmtime_r(&now, &utc));
    TEXT_FORMAT(path, "%s.json", stem);
    for (int number = 2; access(path, F_OK) == 0; number++)
        TEXT_FORMAT(path, "%s-%d.json", stem, number);
    Replacement file;
    Error error;
    bool begun = replace_begin(&file, path, &error);
    if (begun)
        display_report(file.stream, &slate->report, &(ViewOptions){.format = FORMAT_JSON});
    if (begun && replace_commit(&file, &error))
        text_format(outcome, size, "Saved as %s", path);
    else
        text_format(outcome, size, "Not saved: %s", error.message);
}

void slate_free(Slate *slate)
{
    report_free(&slate->report);
    free(slate->earlier);
}
