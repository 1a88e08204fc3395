/* impossible-rate, for a text log: it names no link's speed, but each GPU's rate with the host shows it. */
#include "judge/rules.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>

/* A healthy host link gets at least 70% of its raw rate, so nothing that crosses it is half as fast again. */
#define OUTRUNS 1.5

static double *find_host_rates(const Report *report)
{
    double *best_gb_s = allocate((size_t)report->machine.device_count, sizeof *best_gb_s);
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        double *best = &best_gb_s[MAX(transfer->src, transfer->dst)];
        if (result->pattern == TRAFFIC_ONE_WAY && transfer->bytes >= 4 * MIB &&
            route_is_host(route_of(&report->machine, transfer)))
            *best = fmax(*best, result->peak_gb_s);
    }
    return best_gb_s;
}

/* Only a warning, since peers below one switch can outrun its link to the host. */
void rule_logged_rate(Report *report)
{
    const Machine *machine = &report->machine;
    if (!report->environment.log_version[0])
        return;
    double *host_gb_s = find_host_rates(report);
    Finding *finding = nullptr;
    for (Result *result = report->results; result < report->results + report->result_count; result++) {
        const Transfer *transfer = &result->transfer;
        double slot_gb_s = fmin(host_gb_s[transfer->src], host_gb_s[transfer->dst]);
        if (result->pattern != TRAFFIC_ONE_WAY ||
            !machine_pcie_peers(machine, transfer->src, transfer->dst) ||
            !(slot_gb_s > 0 && result->peak_gb_s > OUTRUNS * slot_gb_s))
            continue;
        result->verdict = MAX(result->verdict, VERDICT_WARN);
        if (!finding)
            finding =
                report_add_finding(report, FINDING_IMPOSSIBLE_RATE, SEVERITY_WARN,
                                   "%s shows %.1f GB/s over PCIe, but one of them reaches only %.1f with the "
                                   "host. Unless they share a switch, the data cannot have arrived.",
                                   transfer_label(machine, transfer).text, result->peak_gb_s, slot_gb_s);
        TEXT_SET(finding->remedy, "Run rocm-bw check on that machine, which verifies every copy.");
        finding_add_device(finding, transfer->src);
        finding_add_device(finding, transfer->dst);
    }
    free(host_gb_s);
}
