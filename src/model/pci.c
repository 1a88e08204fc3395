#include "model/pci.h"

#include <math.h>
#include <string.h>

#define PCI_VENDOR_AMD 0x1022

Names hop_role_names = {"root-port", "switch", "card", "device", nullptr};
static Names link_source_names = {"bridges", "pp_dpm_pcie", "function", nullptr};

static const Field pcie_fields[] = {FIELD(PcieLink, speed_gt_s), FIELD(PcieLink, width)};
static const Record pcie_record = RECORD(PcieLink, pcie_fields);

static const Field hop_fields[] = {
    FIELD(PciHop, bdf),
    ENUM(PciHop, role, hop_role_names),
    FIELD(PciHop, vendor_id),
    FIELD(PciHop, device_id),
    OBJECT(PciHop, current, &pcie_record),
    OBJECT(PciHop, max, &pcie_record),
    FIELD(PciHop, correctable_errors),
    FIELD(PciHop, nonfatal_errors),
    FIELD(PciHop, fatal_errors),
};
const Record pci_hop_record = RECORD(PciHop, hop_fields);

static const Field path_fields[] = {
    OBJECT(PciPath, link, &pcie_record),
    OBJECT(PciPath, capable, &pcie_record),
    OPTIONAL_ENUM(PciPath, source, link_source_names),
    FIELD(PciPath, narrowest_hop),
    FIELD(PciPath, tunnelled),
    OBJECT(PciPath, top_level, &pcie_record),
    ARRAY(PciPath, hops, hop_count, &pci_hop_record),
};
const Record pci_path_record = RECORD(PciPath, path_fields);

static const Field nic_fields[] = {
    FIELD(Nic, name),
    FIELD(Nic, bdf),
    FIELD(Nic, rdma),
    FIELD(Nic, numa_node),
    OBJECT(Nic, pci, &pci_path_record),
};
const Record nic_record = RECORD(Nic, nic_fields);

/* By generation. From the sixth on, a flit of 256 bytes has 14 of CRC and error correction. */
static const struct {
    double speed_gt_s;
    double encoding;
} generations[] = {
    {2.5, 8.0 / 10},   {5, 8.0 / 10},     {8, 128.0 / 130},   {16, 128.0 / 130},
    {32, 128.0 / 130}, {64, 242.0 / 256}, {128, 242.0 / 256},
};

static const PcieLink unknown_link = {NAN, UNKNOWN};

int pcie_generation(double speed_gt_s)
{
    for (size_t i = 0; i < COUNT_OF(generations); i++)
        if (generations[i].speed_gt_s == speed_gt_s)
            return (int)i + 1;
    return UNKNOWN;
}

bool pcie_known(PcieLink link)
{
    return pcie_generation(link.speed_gt_s) != UNKNOWN && link.width > 0;
}

double pcie_gb_s(PcieLink link)
{
    int generation = pcie_generation(link.speed_gt_s);
    if (generation == UNKNOWN || link.width <= 0)
        return NAN;
    return link.speed_gt_s * generations[generation - 1].encoding * link.width / 8;
}

Phrase pcie_label(PcieLink link)
{
    Phrase label = {"unknown"};
    if (pcie_known(link))
        TEXT_FORMAT(label.text, "Gen%d x%d", pcie_generation(link.speed_gt_s), link.width);
    return label;
}

/*
 * The switches in Vega 10, MI200 and MI300 have an upstream port under the vendor ID of AMD's CPUs (the PCI
 * ID list; RCCL's dumps of real machines). AMD's chipsets have switches under that ID too.
 */
static bool has_card_ids(const PciHop *hop)
{
    int id = hop->device_id;
    return hop->vendor_id == PCI_VENDOR_AMD_GPU ||
           (hop->vendor_id == PCI_VENDOR_AMD && (id == 0x1470 || id == 0x14c7 || id == 0x1500));
}

/* Below the root port, bridges come as a switch's two ports, so either one identifies the other. */
static bool is_card_bridge(const PciPath *path, int hop)
{
    int partner = hop % 2 ? hop + 1 : hop - 1;
    return has_card_ids(&path->hops[hop]) ||
           (path->hops[hop].vendor_id == PCI_VENDOR_AMD && partner < path->hop_count - 1 &&
            has_card_ids(&path->hops[partner]));
}

int pci_card_hop(const PciPath *path)
{
    int hop = path->hop_count - 1;
    while (hop > 1 && is_card_bridge(path, hop - 1))
        hop--;
    return hop;
}

/* A link runs at the lower speed and the lower width of its ends. */
static PcieLink both_ends(PcieLink a, PcieLink b)
{
    if (!pcie_known(a) || !pcie_known(b))
        return pcie_known(a) ? a : b;
    return (PcieLink){fmin(a.speed_gt_s, b.speed_gt_s), MIN(a.width, b.width)};
}

PcieLink pci_link_current(const PciPath *path, int upper)
{
    return both_ends(path->hops[upper].current, path->hops[MIN(upper + 1, path->hop_count - 1)].current);
}

PcieLink pci_link_capable(const PciPath *path, int upper)
{
    return both_ends(path->hops[upper].max, path->hops[MIN(upper + 1, path->hop_count - 1)].max);
}

/* Of the links from hop `first` down to the card's edge. Among equals it is the one nearest the card. */
static PcieLink narrowest(const PciPath *path, int first, PcieLink (*link_at)(const PciPath *, int),
                          int *where)
{
    PcieLink least = unknown_link;
    for (int upper = first; upper < pci_card_hop(path); upper += 2) {
        PcieLink link = link_at(path, upper);
        if (pcie_known(link) && !(pcie_gb_s(link) > pcie_gb_s(least))) {
            least = link;
            *where = upper;
        }
    }
    return least;
}

int pci_degraded_hop(const PciPath *path)
{
    int worst = UNKNOWN;
    for (int upper = 0; !path->tunnelled && upper < pci_card_hop(path); upper += 2) {
        double gb_s = pcie_gb_s(pci_link_current(path, upper));
        bool both_known = pcie_known(path->hops[upper].max) && pcie_known(path->hops[upper + 1].max);
        if (both_known && gb_s < pcie_gb_s(pci_link_capable(path, upper)) &&
            (worst == UNKNOWN || gb_s <= pcie_gb_s(pci_link_current(path, worst))))
            worst = upper;
    }
    return worst;
}

void pci_path_summarise(PciPath *path)
{
    int card = pci_card_hop(path);
    int last = path->hop_count - 1;
    for (int i = 0; i <= last; i++)
        path->hops[i].role = i == last   ? HOP_DEVICE
                             : i == 0    ? HOP_ROOT_PORT
                             : i >= card ? HOP_CARD
                                         : HOP_SWITCH;

    int limiting = UNKNOWN;
    path->narrowest_hop = UNKNOWN;
    path->link = narrowest(path, 0, pci_link_current, &path->narrowest_hop);
    path->capable = narrowest(path, 0, pci_link_capable, &limiting);
    if (pcie_known(path->link) || pcie_known(path->capable)) {
        path->source = SOURCE_BRIDGES;
    } else if (pcie_known(path->top_level)) {
        path->source = SOURCE_LEVELS;
        path->link = path->capable = path->top_level;
    } else if (last >= 0 && pcie_known(path->hops[last].current)) {
        path->source = SOURCE_FUNCTION;
        path->link = path->hops[last].current;
        path->capable = path->hops[last].max;
    } else {
        path->source = SOURCE_NONE;
    }
}

int pci_shared_hops(const PciPath *a, const PciPath *b)
{
    int count = 0;
    while (count < MIN(a->hop_count, b->hop_count) && strcmp(a->hops[count].bdf, b->hops[count].bdf) == 0)
        count++;
    return count;
}

double pci_limit_gb_s(const PciPath *path, int skipped)
{
    if (path->tunnelled || path->source == SOURCE_NONE || path->source == SOURCE_FUNCTION)
        return NAN;
    if (path->source == SOURCE_LEVELS)
        return pcie_gb_s(path->top_level);
    int limiting = UNKNOWN;
    return pcie_gb_s(narrowest(path, roundup(skipped, 2), pci_link_capable, &limiting));
}

PciErrors pci_errors(const PciPath *path)
{
    PciErrors errors = {UNKNOWN, UNKNOWN};
    for (const PciHop *hop = path->hops; hop < path->hops + path->hop_count; hop++) {
        errors.corrected = sum_of_known(errors.corrected, hop->correctable_errors);
        errors.uncorrected =
            sum_of_known(errors.uncorrected, sum_of_known(hop->nonfatal_errors, hop->fatal_errors));
    }
    return errors;
}

int64_t pci_error_count(const PciPath *path)
{
    PciErrors errors = pci_errors(path);
    return sum_of_known(errors.corrected, errors.uncorrected);
}
