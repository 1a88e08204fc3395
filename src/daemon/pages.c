#include "daemon/pages.h"

#include "base/clock.h"
#include "daemon/latest.h"
#include "display/display.h"
#include "display/metric.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void add_findings(Report *page, const Report *from, bool fleeting_too)
{
    for (const Finding *finding = from->findings; finding < from->findings + from->finding_count; finding++)
        if (fleeting_too || !latest_is_fleeting(finding->kind))
            latest_copy_finding(page, &from->machine, finding);
}

/* A probe that could not test compares the witnesses too, as the reading has already. */
static void add_failure(Report *page, const Report *failure)
{
    unsigned kinds = 0;
    for (int i = 0; i < page->finding_count; i++)
        kinds |= 1U << page->findings[i].kind;
    for (int i = 0; i < failure->finding_count; i++)
        if (!latest_is_fleeting(failure->findings[i].kind) || !(kinds >> failure->findings[i].kind & 1))
            latest_copy_finding(page, &failure->machine, &failure->findings[i]);
}

/* For metrics a link is as it stands now. Beside a verdict it is as it stood under load. */
static void update_devices(Machine *machine, const Machine *read, bool links_too)
{
    for (Device *device = machine->devices; device < machine->devices + machine->device_count; device++) {
        int index = machine_find(read, device);
        Device gone;
        record_init(&pci_path_record, &gone.pci);
        const Device *now = index == UNKNOWN ? nullptr : &read->devices[index];
        device->busy = now && now->busy;
        if (!links_too)
            continue;
        device->pci = now ? now->pci : gone.pci;
        device->replay_count = now ? now->replay_count : UNKNOWN;
        device->suspended = now && now->suspended;
    }
    machine->witnesses.bus = read->witnesses.bus;
    machine->witnesses.driver = read->witnesses.driver;
}

static void add_roster(Report *page, const Board *board, const DaemonSettings *settings)
{
    Report found = {.machine = board->reading.machine};
    if (settings->backend != BACKEND_HOST)
        roster_report_missing(&board->history.roster, &found);
    roster_report_quarantines(&board->history.roster, &found);
    add_findings(page, &found, true);
    found.machine = (Machine){};
    report_free(&found);
}

/* Shows `base`, or the reading until there is one, with all else that the board says. */
static void show(FILE *out, const Board *board, const DaemonSettings *settings, const Report *base,
                 const char *command, Format format)
{
    const Report *reading = &board->reading;
    bool probed = base->machine.device_count > 0;
    Report page = probed ? *base : *reading;
    Device *devices = DUPLICATE(page.machine.devices, page.machine.device_count);
    page.machine.devices = devices;
    update_devices(&page.machine, &reading->machine, format == FORMAT_PROMETHEUS);
    TEXT_SET(page.command, command);
    TEXT_SET(page.obstacle, board->failure.obstacle);
    page.cut_short = false;
    page.findings = nullptr;
    page.notes = nullptr;
    page.finding_count = page.note_count = 0;

    if (probed)
        add_findings(&page, base, false);
    add_findings(&page, reading, true);
    add_failure(&page, &board->failure);
    add_roster(&page, board, settings);
    if (board->hold.message[0])
        report_add_note(&page, "Not probed: %s.", board->hold.message);
    if (board->history_error.message[0])
        report_add_note(&page, "The history is failing: %s.", board->history_error.message);
    display_report(out, &page, &(ViewOptions){.format = format});

    Report own = {.findings = page.findings, .finding_count = page.finding_count, .notes = page.notes};
    report_free(&own);
    free(devices);
}

static double age_of(int64_t good_at)
{
    return good_at == UNKNOWN ? NAN : (double)MAX(time(nullptr) - good_at, 0);
}

static void put_gpus(FILE *out, const Board *board)
{
    const Machine *machine = &board->reading.machine;
    Metric metrics[] = {
        metric_make(out, "gpu_state", "1 for the GPU's state. Only one that is idle is probed."),
        metric_make(out, "gpu_last_good_probe_age_seconds", "The time since the GPU last passed a probe."),
        metric_make(out, "gpu_unprobed_idle_seconds",
                    "The part of that time, since the daemon started, in which nothing was seen to use it."),
    };
    for (size_t k = 0; k < COUNT_OF(metrics); k++)
        for (int i = 0; i < machine->device_count; i++) {
            const GpuWatch *gpu = &board->gpus[i];
            if (!machine_is_gpu(machine, i) || machine_package_leader(machine, i) != i)
                continue;
            Labels labels = labels_of("gpu", machine->devices[i].bdf);
            labels_add(&labels, "state", k == 0 ? standing_names[gpu->standing] : "");
            const double values[] = {1, age_of(gpu->good_at), floor((double)gpu->stale_ns / NS_PER_S)};
            metric_put(&metrics[k], &labels, values[k]);
        }
}

void page_metrics(FILE *out, const Board *board, const DaemonSettings *settings)
{
    show(out, board, settings, &board->history.latest, "check", FORMAT_PROMETHEUS);
    put_gpus(out, board);
    Metric probes = metric_make(out, "probes_total", "Probes since the daemon started, by how they ended.");
    for (int outcome = 0; outcome < OUTCOME_COUNT; outcome++) {
        Labels labels = labels_of("outcome", outcome_names[outcome]);
        metric_put(&probes, &labels, (double)board->outcomes[outcome]);
    }
    metric_single(out, "probing", "Whether a probe is under way.", board->probing);
    metric_single(out, "probe_interval_seconds", "The time between probes.",
                  (double)settings->interval_ns / NS_PER_S);
    metric_single(out, "last_good_probe_age_seconds", "The time since a probe last found nothing that fails.",
                  age_of(board->history.good_at));
    metric_single(out, "history_probes_total", "Probes that the history has stored, by anyone, ever.",
                  (double)board->history.probes);
    metric_single(out, "history_failing", "1 from a failure of the history until a probe is stored again.",
                  board->history_error.message[0] != '\0');
    metric_single(out, "textfile_failing", "1 if the text file cannot be written.", board->textfile_failing);
    metric_single(out, "last_reading_timestamp_seconds", "When the daemon was last known to be watching.",
                  (double)time(nullptr) -
                      floor((double)(clock_deadline_ns() - board->heartbeat_ns) / NS_PER_S));
}

void page_latest(FILE *out, const Board *board, const DaemonSettings *settings)
{
    show(out, board, settings, &board->history.latest, "check", FORMAT_JSON);
}

void page_report(FILE *out, const Board *board, const DaemonSettings *settings)
{
    show(out, board, settings, &board->trends, "history", FORMAT_HTML);
}
