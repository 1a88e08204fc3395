/* slow-link: a figure below its standard that a narrow link does not explain. One finding for each pair. */
#include "judge/rules.h"
#include "judge/standard.h"
#include "model/route.h"

#include <stdlib.h>

static bool is_worse(const Result *a, const Result *b)
{
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    if (a->pattern != b->pattern)
        return a->pattern < b->pattern;
    return result_share_of_expected(a) < result_share_of_expected(b);
}

static Phrase expectation(const Result *result)
{
    static Names phrases = {
        [BASIS_LINK] = "that its PCIe link should give",
        [BASIS_CLAIM] = "that the link which the GPU claims should give",
        [BASIS_MODEL] = "that this model's xGMI link should give",
        [BASIS_SIBLINGS] = "that others of its kind give here",
        [BASIS_ALONE] = "expected from each copy alone",
    };
    Phrase phrase;
    TEXT_FORMAT(phrase.text, "%.0f%% of the %.1f %s", 100 * result_share_of_expected(result),
                result->expected_gb_s, phrases[result->basis]);
    return phrase;
}

static const char *remedy_for(const Machine *machine, const Result *result)
{
    if (result->pattern == TRAFFIC_CONCURRENT)
        return "The copies share something that the topology does not show. Check that every memory channel "
               "is filled, and look for a switch or a power limit that they have in common.";
    if (result->pattern == TRAFFIC_TWO_WAY && result->transfer.engine == ENGINE_COPY)
        return "The two directions may share a copy engine. Compare with another version of the runtime.";
    switch (route_of(machine, &result->transfer)) {
    case ROUTE_HOST:
        if (machine->devices[MAX(result->transfer.src, result->transfer.dst)].integrated)
            return "This GPU shares the host's memory. Check that the memory is idle, and that no power "
                   "setting holds its clock down.";
        if (machine->virtualized)
            return "In a virtual machine the real slot cannot be seen. Give each GPU a root port of its own "
                   "(in QEMU, a pcie-root-port), and run rocm-bw check on the host.";
        return "The link's speed and width do not explain it. Try iommu=pt, check that the node's memory "
               "channels are filled and idle, and swap the card with another to see whether the fault "
               "follows.";
    case ROUTE_FAR_HOST:
        return "This path crosses between sockets, which is slow on some healthy machines. Keep each job's "
               "memory on its GPU's node, and check the firmware's settings for the link between sockets.";
    case ROUTE_XGMI:
    case ROUTE_NVLINK:
        return "Look in dmesg for link errors, and reseat the bridge or the module. If every link is as "
               "slow, look at the driver, the firmware and the power settings first.";
    case ROUTE_PCIE_PEER:
        return "Some root complexes pass peer traffic slowly. Put both cards under one switch or root "
               "complex, and try iommu=pt with ACS redirection off (both weaken device isolation).";
    default:
        return "Check that this node's memory channels are filled like the others', and that it is idle.";
    }
}

static Finding *add_finding(Report *report, const Result *result)
{
    const Machine *machine = &report->machine;
    const Transfer *transfer = &result->transfer;
    Severity severity = result->verdict == VERDICT_FAIL   ? SEVERITY_FAIL
                        : result->verdict == VERDICT_WARN ? SEVERITY_WARN
                                                          : SEVERITY_INFO;
    Finding *finding = report_add_finding(
        report, FINDING_SLOW_LINK, severity, "%s moves %.1f GB/s%s, %s (%s engine%s).",
        transfer_label(machine, transfer).text, result->peak_gb_s,
        result->pattern == TRAFFIC_CONCURRENT ? " under joint load" : "", expectation(result).text,
        engine_names[transfer->engine], result->remeasured ? ", measured twice" : "");
    finding_add_device(finding, transfer->src);
    finding_add_device(finding, transfer->dst);
    if (transfer->caveats) {
        TEXT_APPEND(finding->message, " The figure has a caveat (%s), so it says nothing against the link.",
                    caveat_names[__builtin_ctz(transfer->caveats)]);
        return finding;
    }
    if (!result->remeasured && result->pattern != TRAFFIC_CONCURRENT)
        TEXT_SET(finding->remedy, "Confirm it with rocm-bw check. ");
    TEXT_APPEND(finding->remedy, "%s", remedy_for(machine, result));
    return finding;
}

/* Every CPU node's way to a GPU ends in the same slot, so they all go under the GPU's nearest. */
static const Result **place_of(const Machine *machine, const Result **worst, int src, int dst)
{
    if (route_is_host(route_between(machine, src, dst))) {
        int *cpu = machine_is_gpu(machine, src) ? &dst : &src;
        *cpu = MAX(machine->devices[src + dst - *cpu].nearest_cpu, 0);
    }
    return &worst[src * machine->device_count + dst];
}

static void report_pair(Report *report, const Result *there, const Result *back)
{
    if (!there || (back && is_worse(back, there)))
        SWAP(there, back);
    if (!there)
        return;
    Finding *finding = add_finding(report, there);
    if (!back || back->pattern != TRAFFIC_ONE_WAY)
        return;
    TEXT_APPEND(finding->message, " %s is low too, at %.1f GB/s.",
                transfer_label(&report->machine, &back->transfer).text, back->peak_gb_s);
    finding_add_device(finding, back->transfer.src);
    finding_add_device(finding, back->transfer.dst);
}

/* One finding for a round, which names all who were slow in it. */
static void report_joint_rounds(Report *report)
{
    Finding *finding = nullptr;
    int round = UNKNOWN;
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (result->pattern != TRAFFIC_CONCURRENT || !result_is_low(result))
            continue;
        if (!finding || result->round != round)
            finding = add_finding(report, result);
        round = result->round;
        finding_add_device(finding, result->transfer.src);
        finding_add_device(finding, result->transfer.dst);
    }
}

void rule_slow_link(Report *report)
{
    const Machine *machine = &report->machine;
    int count = machine->device_count;
    const Result **worst = (const Result **)allocate((size_t)count * (size_t)count, sizeof(Result *));
    for (const Result *result = report->results; result < report->results + report->result_count; result++) {
        if (result->pattern == TRAFFIC_CONCURRENT || !result_is_low(result) ||
            narrow_link_explains(machine, result))
            continue;
        const Result **place = place_of(machine, worst, result->transfer.src, result->transfer.dst);
        if (!*place || is_worse(result, *place))
            *place = result;
    }
    for (int a = 0; a < count; a++)
        for (int b = a; b < count; b++)
            report_pair(report, worst[a * count + b], a == b ? nullptr : worst[b * count + a]);
    free((void *)worst);
    report_joint_rounds(report);
}
