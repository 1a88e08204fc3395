/* Notes on what weakens the report as a whole. */
#include "judge/rules.h"

static void note_mappings(Report *report)
{
    const Machine *machine = &report->machine;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        if (result->status == STATUS_OK && transfer->engine == ENGINE_CPU &&
            (machine_is_gpu(machine, transfer->src) || machine_is_gpu(machine, transfer->dst)))
            report_add_note(report, "A CPU's figures on a GPU's memory are those of its own loads and stores "
                                    "through a mapping, which caches may answer. They are not the link's.");
    }
}

void rule_caveats(Report *report)
{
    static const struct {
        Caveat caveat;
        const char *text;
    } notes[] = {
        {CAVEAT_REDUCED, "measured at a reduced size, because little memory is free"},
        {CAVEAT_MISPLACED, "measured on host pages that could not be confirmed to be on the NUMA node named"},
        {CAVEAT_THROTTLED,
         "measured by threads that were short of CPU time or could not run on their own node"},
        {CAVEAT_BUSY, "measured while another process was using the GPU or its hive (busy)"},
    };
    for (size_t k = 0; k < COUNT_OF(notes); k++) {
        const Transfer *first = nullptr;
        int count = 0;
        for (int i = 0; i < report->result_count; i++)
            if (report->results[i].status == STATUS_OK &&
                report->results[i].transfer.caveats & notes[k].caveat && count++ == 0)
                first = &report->results[i].transfer;
        if (first)
            report_add_note(report, "%d figure%s %s; the first is %s, at %s.", count,
                            count == 1 ? " was" : "s were", notes[k].text,
                            transfer_label(&report->machine, first).text, text_bytes(first->bytes).text);
    }
    note_mappings(report);
    if (report->cut_short)
        report_add_note(report, "The run was cut short, so some figures are missing.");
}
