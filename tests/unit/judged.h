/* Machines with PCIe paths and xGMI links, and figures to go with them, for the tests of the judge. */
#pragma once

#include "judge/judge.h"
#include "machines.h"
#include "model/gpu_model.h"
#include "model/route.h"

#include <math.h>
#include <string.h>

#define GEN(generation, lanes)                                                                               \
    ((PcieLink){(generation) < 3 ? 2.5 * (generation) : 1 << (generation), (lanes)})

enum { MI100 = 0x738c, MI210 = 0x740f, MI250X = 0x7408, MI300X = 0x74a1, MI300A = 0x74a0, MI350X = 0x75a0 };
enum {
    POLARIS = 0x67df,
    VEGA = 0x6861,
    RADEON_VII = 0x66af,
    NAVI_21 = 0x73bf,
    NAVI_31 = 0x744c,
    UNLISTED = 0x7fff
};

static inline void add_hop(Device *gpu, int vendor_id, PcieLink current, PcieLink max)
{
    PciHop *hop = &gpu->pci.hops[gpu->pci.hop_count];
    record_init(&pci_hop_record, hop);
    TEXT_FORMAT(hop->bdf, "0000:%02x:%02x.0", gpu->package, gpu->pci.hop_count++);
    hop->vendor_id = vendor_id;
    hop->current = current;
    hop->max = max;
    pci_path_summarise(&gpu->pci);
}

/* A root port, the card's two bridges, and a function that always claims all that the card can do. */
static inline void plug(Report *report, int index, PcieLink slot, PcieLink card, PcieLink trained)
{
    Device *gpu = &report->machine.devices[index];
    gpu->pci.hop_count = 0;
    add_hop(gpu, 0x8086, trained, slot);
    add_hop(gpu, PCI_VENDOR_AMD_GPU, trained, card);
    add_hop(gpu, PCI_VENDOR_AMD_GPU, card, card);
    add_hop(gpu, PCI_VENDOR_AMD_GPU, card, card);
    TEXT_SET(gpu->bdf, gpu->pci.hops[3].bdf);
    gpu->link_loaded = true;
    machine_set_limits(&report->machine);
}

/* As a guest sees a GPU that is passed through to its root bus. */
static inline void pass_through(Report *report, int index, PcieLink claimed)
{
    Device *gpu = &report->machine.devices[index];
    report->machine.virtualized = true;
    gpu->pci.hop_count = 0;
    add_hop(gpu, gpu->vendor_id, claimed, claimed);
    machine_set_limits(&report->machine);
}

/* GPUs go to the sockets in turn. Free it with report_free. */
static inline Report report_of(int sockets, int gpus, int per_hive, int device_id, PcieLink link)
{
    Report report;
    report_init(&report);
    report.machine = machine_from((Blueprint){sockets, gpus, 1, per_hive, 1});
    for (int i = sockets; i < report.machine.device_count; i++) {
        Device *gpu = &report.machine.devices[i];
        gpu->vendor_id = PCI_VENDOR_AMD_GPU;
        gpu->device_id = device_id;
        gpu->hive = per_hive > 1 ? 1 + (uint64_t)(gpu->package / per_hive) : 0;
        plug(&report, i, link, link, link);
    }
    return report;
}

/* As check would leave it: measured alone, twice, by the engine that its link is judged with. */
static inline Result *figure(Report *report, int src, int dst, double gb_s)
{
    bool xgmi = route_between(&report->machine, src, dst) == ROUTE_XGMI;
    Transfer transfer =
        transfer_make(&report->machine, OP_COPY, src, dst, xgmi ? ENGINE_KERNEL : ENGINE_COPY, 64 * MIB);
    Result *result = APPEND(report->results, report->result_count);
    *result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    result->peak_gb_s = result->mean_gb_s = gb_s;
    result->remeasured = true;
    return result;
}

/* One way, the other, and unless it is 0 the sum of both at once. */
static inline void figures(Report *report, int a, int b, double there_gb_s, double back_gb_s,
                           double both_gb_s)
{
    figure(report, a, b, there_gb_s);
    figure(report, b, a, back_gb_s);
    if (!both_gb_s)
        return;
    Result *both = figure(report, a, b, both_gb_s);
    both->pattern = TRAFFIC_TWO_WAY;
    both->transfer.two_way = true;
    both->directions[0] = (Direction){a, b, both_gb_s / 2, both_gb_s / 2};
    both->directions[1] = (Direction){b, a, both_gb_s / 2, both_gb_s / 2};
    both->direction_count = 2;
}

/* Judges the report. nullptr if it has no finding. */
static inline const Finding *gravest(Report *report)
{
    judge_report(report);
    const Finding *worst = nullptr;
    for (int i = 0; i < report->finding_count; i++)
        if (!worst || report->findings[i].severity > worst->severity)
            worst = &report->findings[i];
    return worst;
}

#define assert_gravest(report, finding_kind, finding_severity)                                               \
    do {                                                                                                     \
        const Finding *found = gravest(report);                                                              \
        assert_string_equal(found ? finding_kind_names[found->kind] : "none",                                \
                            finding_kind_names[finding_kind]);                                               \
        assert_int_equal(found ? (int)found->severity : UNKNOWN, finding_severity);                          \
    } while (0)

static inline const char *first_alarm(Report *report)
{
    const Finding *worst = gravest(report);
    return worst && worst->severity > SEVERITY_INFO ? worst->message : "";
}

#define assert_no_alarm(report) assert_string_equal(first_alarm(report), "")
