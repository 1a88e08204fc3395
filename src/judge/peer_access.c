/* small-bar and no-peer-access. Neither is a fault: data then goes through the host. */
#include "judge/rules.h"
#include "model/route.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define GPUS_NAMED 3

#define BAR_REMEDY                                                                                           \
    "Turn on Above 4G Decoding and Resizable BAR in the firmware; some cards also need another VBIOS."

void rule_small_bar(Report *report)
{
    const Machine *machine = &report->machine;
    for (const Device *gpu = machine->devices; gpu < machine->devices + machine->device_count; gpu++) {
        if (!device_has_small_bar(gpu) || machine_package_leader(machine, gpu->index) != gpu->index)
            continue;
        Finding *finding = report_add_finding(
            report, FINDING_SMALL_BAR, SEVERITY_INFO,
            "%s has a BAR that covers %s of its %s, so the CPU and PCIe peers cannot address its memory.",
            device_label(gpu).text, text_bytes((uint64_t)device_window_bytes(gpu)).text,
            text_bytes((uint64_t)gpu->vram_bytes).text);
        finding_add_device(finding, gpu->index);
        TEXT_SET(finding->remedy, BAR_REMEDY);
    }
}

/* Each tells whether it keeps `src` from the memory of `dst`, and if so says why. */
typedef bool Obstacle(const Machine *machine, const Device *src, const Device *dst, Phrase *why);

static bool bar_is_small(const Machine *, const Device *, const Device *dst, Phrase *why)
{
    if (device_has_small_bar(dst))
        TEXT_FORMAT(why->text, "the BAR of GPU %d covers %s of %s", dst->index,
                    text_bytes((uint64_t)device_window_bytes(dst)).text,
                    text_bytes((uint64_t)dst->vram_bytes).text);
    return device_has_small_bar(dst);
}

static bool bar_is_out_of_reach(const Machine *, const Device *src, const Device *dst, Phrase *why)
{
    int bits = src->dma_mask_bits;
    TEXT_FORMAT(why->text, "the BAR of GPU %d, at 0x%" PRIx64 ", is beyond a peer's %d-bit reach", dst->index,
                dst->bar_address, bits);
    return bits > 0 && bits < 64 && dst->bar_bytes > 0 &&
           (dst->bar_address + (uint64_t)dst->bar_bytes - 1) >> bits;
}

static bool sockets_differ(const Machine *machine, const Device *src, const Device *dst, Phrase *why)
{
    TEXT_FORMAT(why->text, "GPU %d is on another socket than a peer", dst->index);
    return src->nearest_cpu != UNKNOWN &&
           route_between(machine, src->nearest_cpu, dst->index) == ROUTE_FAR_HOST;
}

static bool iommu_translates(const Machine *, const Device *, const Device *dst, Phrase *why)
{
    TEXT_FORMAT(why->text, "the IOMMU translates for GPU %d", dst->index);
    return dst->iommu == IOMMU_TRANSLATED;
}

static const struct {
    Obstacle *stands;
    const char *remedy;
    bool is_enough; /* by itself; the others only may be */
} obstacles[] = {
    {bar_is_small, BAR_REMEDY " ", true},
    {bar_is_out_of_reach, "Lower the firmware's MMIO high base. ", true},
    {sockets_differ, "Put the cards on one socket. ", false},
    {iommu_translates, "Try iommu=pt, which weakens device isolation. ", false},
};

typedef struct Pair {
    const Device *src;
    const Device *dst;
    bool explained;
} Pair;

/* What stands between two PCIe peers that do reach each other is no obstacle on this machine. */
static bool is_overcome(const Machine *machine, size_t kind)
{
    Phrase why;
    for (const Link *link = machine->links; link < machine->links + machine->link_count; link++)
        if (link->access && route_between(machine, link->src, link->dst) == ROUTE_PCIE_PEER &&
            obstacles[kind].stands(machine, &machine->devices[link->src], &machine->devices[link->dst], &why))
            return true;
    return false;
}

/* Names the GPUs whose memory one kind of obstacle closes. Pairs are in the order of their `dst`. */
static void list_obstacle(const Machine *machine, size_t kind, Pair *pairs, int count, Finding *finding)
{
    const Device *last = nullptr;
    int gpus = 0;
    for (Pair *pair = pairs; pair < pairs + count; pair++) {
        Phrase why;
        if (!obstacles[kind].stands(machine, pair->src, pair->dst, &why))
            continue;
        pair->explained |= obstacles[kind].is_enough;
        if (pair->dst != last && gpus++ == 0)
            TEXT_APPEND(finding->message, " %s", why.text);
        else if (pair->dst != last && gpus <= GPUS_NAMED)
            TEXT_APPEND(finding->message, "%s GPU %d", gpus == 2 ? ", and likewise" : ",", pair->dst->index);
        last = pair->dst;
    }
    if (gpus > GPUS_NAMED)
        TEXT_APPEND(finding->message, " and %d more", gpus - GPUS_NAMED);
    if (gpus > 0) {
        TEXT_APPEND(finding->message, ";");
        TEXT_APPEND(finding->remedy, "%s", obstacles[kind].remedy);
    }
}

static void blame_driver(const Environment *environment, Finding *finding)
{
    TEXT_APPEND(finding->message,
                " the driver (%s) offers no peer link, though no BAR is seen to prevent one;",
                environment->driver[0] ? environment->driver : "version unknown");
    if (environment->missing_options[0])
        TEXT_APPEND(finding->message, " the kernel was built without %s;", environment->missing_options);
    if (environment->backend != BACKEND_CUDA)
        TEXT_APPEND(
            finding->remedy,
            "Install amdgpu-dkms, or a kernel with PCI_P2PDMA, DMABUF_MOVE_NOTIFY and HSA_AMD_P2P; the "
            "host bridge must also be one that Linux allows peer DMA through. ");
}

static double host_gb_s(const Report *report, int gpu, bool inward)
{
    double best = NAN;
    for (const Result *result = report->results; result < report->results + report->result_count; result++)
        if (result->pattern == TRAFFIC_ONE_WAY && result->transfer.op == OP_COPY &&
            (inward ? result->transfer.dst : result->transfer.src) == gpu &&
            route_is_host(route_of(&report->machine, &result->transfer)))
            best = fmax(best, result->peak_gb_s);
    return best;
}

static void add_finding(Report *report, Pair *pairs, int count)
{
    Finding *finding =
        report_add_finding(report, FINDING_NO_PEER_ACCESS, SEVERITY_INFO, "%s cannot reach the memory of %s",
                           device_label(pairs->src).text, device_label(pairs->dst).text);
    if (count > 1)
        TEXT_APPEND(finding->message, ", one of %d such ordered pairs", count);
    TEXT_APPEND(finding->message, ":");
    for (size_t kind = 0; kind < COUNT_OF(obstacles); kind++)
        if (obstacles[kind].is_enough || !is_overcome(&report->machine, kind))
            list_obstacle(&report->machine, kind, pairs, count, finding);
    bool explained = true;
    for (const Pair *pair = pairs; pair < pairs + count; pair++) {
        explained &= pair->explained;
        finding_add_device(finding, pair->src->index);
        finding_add_device(finding, pair->dst->index);
    }
    if (!explained || report->environment.missing_options[0])
        blame_driver(&report->environment, finding);
    TEXT_APPEND(finding->message, " so data goes through the host");
    double gb_s = 1 / (1 / host_gb_s(report, pairs->src->index, false) +
                       1 / host_gb_s(report, pairs->dst->index, true));
    if (!isnan(gb_s))
        TEXT_APPEND(finding->message, ", at %.1f GB/s if one measured copy follows the other", gb_s);
    TEXT_APPEND(finding->message, ".");
    TEXT_APPEND(finding->remedy, "Without peer access, programs are slower but correct.");
}

void rule_peer_access(Report *report)
{
    const Machine *machine = &report->machine;
    bool *tested = allocate((size_t)machine->device_count, sizeof(bool));
    for (const Result *result = report->results; result < report->results + report->result_count; result++)
        tested[result->transfer.src] = tested[result->transfer.dst] = true;
    Pair *pairs = nullptr;
    int count = 0;
    for (int dst = 0; dst < machine->device_count; dst++)
        for (int src = 0; tested[dst] && src < machine->device_count; src++)
            if (tested[src] && route_is_peer(route_between(machine, src, dst)) &&
                !machine_link(machine, src, dst)->access)
                *APPEND(pairs, count) = (Pair){&machine->devices[src], &machine->devices[dst], false};
    if (count > 0)
        add_finding(report, pairs, count);
    free(pairs);
    free(tested);
}
