/* corruption, impossible-rate, hang, memory-fault, out-of-memory: results that failed outright. */
#include "judge/rules.h"
#include "model/route.h"

#include <stdlib.h>
#include <string.h>

typedef struct Rule {
    Status status;
    Cause cause;
    FindingKind kind;
    const char *remedy;
    const char *remedy_between_pcie_peers;
} Rule;

#define PEER_REMEDY                                                                                          \
    "Peer copies over PCIe cannot be trusted here. Boot with iommu=pt and turn off ACS redirection (both "   \
    "weaken device isolation), and use a driver that matches the runtime. Until then set "                   \
    "NCCL_P2P_DISABLE=1."

static const Rule rules[] = {
    {STATUS_CORRUPT, CAUSE_OTHER, FINDING_CORRUPTION,
     "Do not trust data on this path. Reseat the card, remove any riser, and look in dmesg for PCIe or ECC "
     "errors; if it persists, replace the hardware.",
     PEER_REMEDY},
    {STATUS_IMPOSSIBLE, CAUSE_OTHER, FINDING_IMPOSSIBLE_RATE,
     "The data cannot have crossed this link, so do not trust copies on it. Use a driver that matches the "
     "runtime.",
     PEER_REMEDY},
    {STATUS_TIMEOUT, CAUSE_OTHER, FINDING_HANG,
     "Look in dmesg, update the driver and firmware, and keep jobs off the machine meanwhile.", PEER_REMEDY},
    {STATUS_ERROR, CAUSE_MEMORY_FAULT, FINDING_MEMORY_FAULT,
     "Look in dmesg for the page fault, and use a driver that matches the runtime.", PEER_REMEDY},
    {STATUS_ERROR, CAUSE_DEVICE_LOST, FINDING_HANG,
     "The GPU was reset or dropped off the bus. Look in dmesg, and check its power and cooling.", nullptr},
    {STATUS_ERROR, CAUSE_OUT_OF_MEMORY, FINDING_OUT_OF_MEMORY,
     "Stop what is using the memory, or name a smaller size with --sizes (for strided, --count).", nullptr},
};

static const Rule *rule_for(const Result *result)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].status == result->status && rules[i].cause == result->cause)
            return &rules[i];
    return nullptr;
}

static bool names_a_gpu_of(const Machine *machine, const Finding *finding, const Transfer *transfer)
{
    for (int i = 0; i < finding->device_count; i++)
        if (machine_is_gpu(machine, finding->devices[i]) && transfer_uses(transfer, finding->devices[i]))
            return true;
    return false;
}

static bool is_reported(const Report *report, const Rule *rule, const Result *result)
{
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++)
        if (strcmp(finding->remedy, rule->remedy) == 0 &&
            names_a_gpu_of(&report->machine, finding, &result->transfer))
            return true;
    return false;
}

/* nullptr where the data passes through a slot. */
static const char *corruption_remedy(const Machine *machine, const Transfer *transfer)
{
    Route route = route_of(machine, transfer);
    if (route == ROUTE_XGMI || route == ROUTE_NVLINK)
        return "Do not trust data on this path. Look in dmesg for link or ECC errors, and reseat the bridge "
               "or the module; if it persists, replace the hardware.";
    const Device *last = &machine->devices[MAX(transfer->src, transfer->dst)]; /* CPU nodes come first */
    if (route != ROUTE_PCIE_PEER && (last->kind == DEVICE_CPU || last->integrated))
        return "Do not trust this machine's memory. Look in dmesg for ECC errors, undo any overclocking, and "
               "test the DIMMs.";
    if (route == ROUTE_LOCAL || route == ROUTE_PACKAGE)
        return "Do not trust this GPU's memory. Look in dmesg for ECC errors, undo any overclocking, and "
               "check its cooling; if it persists, replace the GPU.";
    return nullptr;
}

static void add_remedy(const Report *report, const Rule *rule, const Transfer *transfer, Finding *finding)
{
    const char *fitted =
        rule->status == STATUS_CORRUPT ? corruption_remedy(&report->machine, transfer) : nullptr;
    TEXT_SET(finding->remedy, fitted ? fitted : rule->remedy);
    if (rule->status == STATUS_TIMEOUT && report->environment.backend == BACKEND_HSA)
        TEXT_APPEND(finding->remedy, " To narrow it down, compare with %sHSA_ENABLE_INTERRUPT=0.",
                    transfer->engine == ENGINE_COPY ? "HSA_ENABLE_SDMA=0 and with " : "");
}

static void add_finding(Report *report, const Rule *rule, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    /* A GPU that is full or gone fails on every path that it is part of, and is reported once. */
    bool of_a_device = rule->cause == CAUSE_OUT_OF_MEMORY || rule->cause == CAUSE_DEVICE_LOST;
    if (of_a_device && is_reported(report, rule, result))
        return;
    Finding *finding = report_add_finding(
        report, rule->kind, rule->kind == FINDING_OUT_OF_MEMORY ? SEVERITY_WARN : SEVERITY_FAIL,
        "%s, %s of %s: %s.", transfer_label(&report->machine, transfer).text, op_names[transfer->op],
        text_bytes(transfer->bytes).text, result->note);
    finding_add_device(finding, transfer->src);
    finding_add_device(finding, transfer->dst);
    if (transfer->via > 0)
        finding_add_device(finding, transfer->via);
    bool peers =
        rule->remedy_between_pcie_peers && machine_pcie_peers(&report->machine, transfer->src, transfer->dst);
    if (peers)
        TEXT_SET(finding->remedy, rule->remedy_between_pcie_peers);
    else
        add_remedy(report, rule, transfer, finding);
    if (peers && report->machine.devices[transfer->dst].iommu == IOMMU_TRANSLATED)
        TEXT_APPEND(finding->message, " The IOMMU is translating.");
}

/* The runner withholds such a rate, but a figure from elsewhere may still have one. */
static Result with_rate_checked(const Machine *machine, Result result)
{
    double ceiling_gb_s = route_ceiling_gb_s(machine, &result.transfer);
    if (result_outruns(&result, ceiling_gb_s))
        result_fail(&result, STATUS_IMPOSSIBLE, CAUSE_OTHER,
                    "%.1f GB/s, where the path can carry at most %.1f", result_fastest_way_gb_s(&result),
                    ceiling_gb_s);
    return result;
}

void rule_failures(Report *report)
{
    /* A pair that fails the same way at twenty sizes gets one finding. A bit for each rule. */
    unsigned *reported = allocate((size_t)report->machine.link_count, sizeof(unsigned));
    for (int i = 0; i < report->result_count; i++) {
        Result checked = with_rate_checked(&report->machine, report->results[i]);
        const Result *result = &checked;
        if (!result_failed(result))
            continue;
        const Rule *rule = rule_for(result);
        unsigned bit = 1U << (rule ? (size_t)(rule - rules) : COUNT_OF(rules));
        unsigned *pair =
            &reported[result->transfer.src * report->machine.device_count + result->transfer.dst];
        if (!(*pair & bit) && rule)
            add_finding(report, rule, result);
        else if (!(*pair & bit))
            report_add_note(report, "%s could not be measured: %s.",
                            transfer_label(&report->machine, &result->transfer).text, result->note);
        *pair |= bit;
    }
    free(reported);
}
