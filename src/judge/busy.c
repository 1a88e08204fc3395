/* busy: GPUs that another process was using, whether they were measured all the same or left alone. */
#include "judge/rules.h"

#include <stdlib.h>

static void add_finding(Report *report, const bool *named, const char *outcome, const char *remedy)
{
    Finding gpus = {};
    for (int i = 0; i < report->machine.device_count; i++)
        if (named[i])
            finding_add_device(&gpus, i);
    if (gpus.device_count == 0)
        return;
    Finding *finding = report_add_finding(report, FINDING_BUSY, SEVERITY_INFO, "%s",
                                          device_label(&report->machine.devices[gpus.devices[0]]).text);
    if (gpus.device_count > 1)
        TEXT_APPEND(finding->message, " and %d more", gpus.device_count - 1);
    TEXT_APPEND(finding->message, " %s: another process is using the GPU or its xGMI hive.", outcome);
    TEXT_SET(finding->remedy, remedy);
    finding->devices = gpus.devices;
    finding->device_count = gpus.device_count;
}

void rule_busy(Report *report)
{
    const Machine *machine = &report->machine;
    bool *named = allocate((size_t)machine->device_count, sizeof(bool));
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        named[result->transfer.src] = machine->devices[result->transfer.src].busy;
        named[result->transfer.dst] = machine->devices[result->transfer.dst].busy;
    }
    add_finding(report, named, "may read low", "Measure again when the GPUs are idle.");
    for (int i = 0; i < machine->device_count; i++)
        named[i] = machine->devices[i].left_alone;
    add_finding(
        report, named, "went untested",
        "Check again when the GPUs are idle. --shared tests them now, but a fault can then reset the hive "
        "under the running job.");
    free(named);
}
