#include "judge/standard.h"

#include "model/gpu_model.h"
#include "model/route.h"

#include <math.h>

/* Below this size a rate says more about start-up than about the link. */
#define SMALLEST_JUDGED (4 * MIB)
#define START_UP_NS 5e3

/* What healthy paths get: of PCIe's raw rate, of twice one way, and of the sum of several xGMI links. */
#define HOST_SHARE 0.90
#define PEER_SHARE 0.80
#define TWO_WAY_SHARE 0.85
#define SEVERAL_LINKS_SHARE 0.93

/* Marks, as parts of the expected rate. For a host link, they are 75% and 55% of the raw one. */
#define PASS (0.75 / HOST_SHARE)
#define HOST_FAIL (0.55 / HOST_SHARE)
#define XGMI_FAIL (2.0 / 3)
#define LOOSE_PASS 0.70
#define LOOSE_FAIL (1.0 / 3)

const Standard no_standard = {.gb_s = NAN, .basis = BASIS_NONE};

bool standard_applies(const Machine *machine, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    Route route = route_of(machine, transfer);
    bool by_gpu = transfer->engine == ENGINE_COPY || transfer->engine == ENGINE_KERNEL;
    bool in_host = route == ROUTE_NODE || route == ROUTE_BETWEEN_NODES;
    return result->status == STATUS_OK && result->peak_gb_s > 0 && transfer->op == OP_COPY &&
           transfer->shape == SHAPE_LINEAR && transfer->offset == 0 && transfer->memory != MEMORY_PAGEABLE &&
           transfer->bytes >= SMALLEST_JUDGED && !(transfer->caveats & CAVEAT_CACHED) &&
           (in_host ? !by_gpu : by_gpu && route != ROUTE_LOCAL && route != ROUTE_PACKAGE);
}

bool standard_can_fail(const Machine *machine, const Transfer *transfer)
{
    if (transfer->two_way)
        return false;
    switch (route_of(machine, transfer)) {
    case ROUTE_HOST:
        return transfer->engine == ENGINE_COPY;
    case ROUTE_XGMI:
        return transfer->engine == ENGINE_KERNEL || !machine->devices[transfer->src].has_kernels;
    case ROUTE_PCIE_PEER: /* many root complexes pass reads between their ports far more slowly than writes */
        return transfer->by == BY_SRC &&
               machine_socket(machine, transfer->src) == machine_socket(machine, transfer->dst);
    default:
        return false;
    }
}

static bool slot_is_seen(const Machine *machine, const Device *gpu)
{
    return !machine->virtualized && (gpu->pci.source == SOURCE_BRIDGES || gpu->pci.source == SOURCE_LEVELS);
}

int degraded_under_load(const Machine *machine, const Device *gpu)
{
    return gpu->link_loaded && !gpu->integrated && slot_is_seen(machine, gpu) ? pci_degraded_hop(&gpu->pci)
                                                                              : UNKNOWN;
}

/* Raw, one way. A virtual machine's bridges are emulated, so only the GPU's own word is taken there. */
static double slot_gb_s(const Machine *machine, const Device *gpu, bool as_trained)
{
    const PciPath *path = &gpu->pci;
    if (path->tunnelled || path->hop_count == 0)
        return slot_is_seen(machine, gpu) && !path->tunnelled ? pcie_gb_s(path->capable) : NAN;
    if (slot_is_seen(machine, gpu))
        return pcie_gb_s(as_trained && gpu->link_loaded ? path->link : path->capable);
    const PciHop *own = &path->hops[path->hop_count - 1];
    return pcie_gb_s(gpu->link_loaded ? own->current : own->max);
}

static Standard pcie_standard(const Machine *machine, const Result *result, bool as_trained)
{
    const Transfer *transfer = &result->transfer;
    Route route = route_of(machine, transfer);
    const int ends[] = {transfer->src, transfer->dst};
    Standard standard = {INFINITY, BASIS_LINK, PASS, HOST_FAIL};
    bool on_guest_root_bus = false;
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const Device *gpu = &machine->devices[ends[i]];
        if (!route_crosses_slot(machine, transfer, gpu->index))
            continue;
        double raw_gb_s = slot_gb_s(machine, gpu, as_trained);
        /* A claim that the figure outruns was read while the link was idle, or is made up. */
        if (isnan(raw_gb_s) || (!slot_is_seen(machine, gpu) && result_outruns(result, raw_gb_s)))
            return no_standard;
        const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
        double share = route == ROUTE_PCIE_PEER ? PEER_SHARE : HOST_SHARE;
        standard.gb_s =
            fmin(standard.gb_s, raw_gb_s * (model && model->pcie_share ? model->pcie_share : share));
        if (!slot_is_seen(machine, gpu))
            standard.basis = BASIS_CLAIM;
        on_guest_root_bus |= machine->virtualized && gpu->pci.hop_count == 1;
    }
    /* Both ways to another socket, healthy machines get anything from half of this to all of it. */
    if (isinf(standard.gb_s) || (route == ROUTE_FAR_HOST && transfer->two_way))
        return no_standard;
    if (standard.basis == BASIS_CLAIM || route != ROUTE_HOST || transfer->engine != ENGINE_COPY) {
        standard.pass_share = LOOSE_PASS;
        standard.fail_share = standard.basis == BASIS_LINK || on_guest_root_bus ? LOOSE_FAIL : 0;
    }
    return standard;
}

/* The driver does not say which way a routed path goes, so it is held to the narrowest of two hops. */
static int xgmi_links(const Machine *machine, const Transfer *transfer)
{
    const Device *gpu = &machine->devices[transfer->src];
    const Link *link = route_link(machine, transfer);
    int least = 0;
    for (int via = 0; link->weight == 2 * WEIGHT_DIRECT && via < machine->device_count; via++) {
        const Link *first = machine_link(machine, transfer->src, via);
        const Link *second = machine_link(machine, via, transfer->dst);
        if (!machine_is_gpu(machine, via) || !link_is_direct_xgmi(first) || !link_is_direct_xgmi(second))
            continue;
        int links = MIN(gpu_model_xgmi_links(gpu, first), gpu_model_xgmi_links(gpu, second));
        least = least ? MIN(least, links) : links;
    }
    return least ? least : gpu_model_xgmi_links(gpu, link);
}

static Standard xgmi_standard(const Machine *machine, const Transfer *transfer)
{
    const Device *gpu = &machine->devices[transfer->src];
    const Link *link = route_link(machine, transfer);
    const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
    if (!model || !model->xgmi_usable_gb_s)
        return no_standard;
    int links = xgmi_links(machine, transfer);
    double gb_s = model->xgmi_usable_gb_s * (links > 1 ? links * SEVERAL_LINKS_SHARE : 1);
    if (transfer->engine == ENGINE_COPY && model->engine_gb_s)
        gb_s = fmin(gb_s, model->engine_gb_s);
    bool exact = link_is_direct_xgmi(link) && transfer->engine == ENGINE_KERNEL;
    return (Standard){gb_s, BASIS_MODEL, exact ? PASS : LOOSE_PASS, exact ? XGMI_FAIL : HOST_FAIL};
}

static Standard standard_of(const Machine *machine, const Result *result, bool as_trained)
{
    const Transfer *transfer = &result->transfer;
    Standard standard = route_of(machine, transfer) == ROUTE_XGMI
                            ? xgmi_standard(machine, transfer)
                            : pcie_standard(machine, result, as_trained);
    double bytes = (double)transfer->bytes;
    standard.gb_s = bytes / (bytes / standard.gb_s + START_UP_NS);
    if (transfer->two_way) {
        standard.gb_s *= 2 * TWO_WAY_SHARE;
        standard.pass_share = LOOSE_PASS;
    }
    if (!standard_can_fail(machine, transfer))
        standard.fail_share = 0;
    return standard;
}

Standard standard_for(const Machine *machine, const Result *result)
{
    return standard_of(machine, result, false);
}

ResultVerdict standard_verdict(Standard standard, double gb_s)
{
    double share = gb_s / standard.gb_s;
    if (isnan(share))
        return VERDICT_NONE;
    return share >= standard.pass_share   ? VERDICT_PASS
           : share >= standard.fail_share ? VERDICT_WARN
                                          : VERDICT_FAIL;
}

bool narrow_link_explains(const Machine *machine, const Result *result)
{
    Standard trained = standard_of(machine, result, true);
    return trained.gb_s < standard_for(machine, result).gb_s &&
           standard_verdict(trained, result->peak_gb_s) == VERDICT_PASS;
}
