/* The PCIe path from a root port down to a device, and what follows from it. */
#pragma once

#include "base/text.h"
#include "model/record.h"

#define PCI_HOPS_MAX 16
#define PCI_ADDRESS_SIZE 20

#define PCI_VENDOR_AMD_GPU 0x1002
#define PCI_VENDOR_NVIDIA 0x10de

typedef struct PcieLink {
    double speed_gt_s;
    int width;
} PcieLink;

typedef enum HopRole : int {
    HOP_ROOT_PORT,
    HOP_SWITCH, /* either side of a switch: its upstream port, then a downstream port */
    HOP_CARD,   /* a bridge inside the GPU's package; the first of them faces the slot */
    HOP_DEVICE,
} HopRole;
extern Names hop_role_names;

/* One PCI function. Hops 0 and 1 are the two ends of a link, as are 2 and 3, and so on. */
typedef struct PciHop {
    char bdf[PCI_ADDRESS_SIZE];
    HopRole role;
    int vendor_id;
    int device_id;
    PcieLink current; /* when it was read: an idle link may be slower and narrower */
    PcieLink max;     /* what this end can do */
    /* AER counters, since boot. */
    int64_t correctable_errors;
    int64_t nonfatal_errors;
    int64_t fatal_errors;
} PciHop;

/* Where the knowledge of a slot's link comes from. */
typedef enum LinkSource : int {
    SOURCE_NONE = UNKNOWN,
    SOURCE_BRIDGES,  /* the hops above the card's own bridges */
    SOURCE_LEVELS,   /* no bridge is in sight: the highest level of the driver's pp_dpm_pcie */
    SOURCE_FUNCTION, /* only the device's own claim, which need not be the slot's link */
} LinkSource;

typedef struct PciPath {
    PciHop hops[PCI_HOPS_MAX]; /* the root port first, the device last; the device alone on a root bus */
    int hop_count;
    bool tunnelled;     /* through Thunderbolt or USB4, whose ports do not report their real rate */
    PcieLink top_level; /* the highest level of pp_dpm_pcie */

    /* The rest is set by pci_path_summarise. */
    LinkSource source;
    PcieLink link;     /* the slot's true link: the narrowest hop above the card's own bridges, as read */
    PcieLink capable;  /* the narrowest of those hops, if each link trained to what both its ends can do */
    int narrowest_hop; /* the upper end of `link` */
} PciPath;

typedef struct Nic {
    char name[64]; /* "mlx5_0", "eth0" */
    char bdf[PCI_ADDRESS_SIZE];
    bool rdma;
    int numa_node;
    PciPath pci;
} Nic;

extern const Record pci_hop_record;
extern const Record pci_path_record;
extern const Record nic_record;

bool pcie_known(PcieLink link);

/* 4 for 16 GT/s; UNKNOWN for a speed that PCIe does not have. */
int pcie_generation(double speed_gt_s);

/* One way, after line encoding; NAN if the link is unknown. */
double pcie_gb_s(PcieLink link);

/* "Gen4 x16", "unknown". */
Phrase pcie_label(PcieLink link);

/* The hop at the card's edge: its first bridge, or else the device. UNKNOWN for an empty path. */
int pci_card_hop(const PciPath *path);

/* What the link from hop `upper` (an even number) to the next is doing, and what both its ends can do. */
PcieLink pci_link_current(const PciPath *path, int upper);
PcieLink pci_link_capable(const PciPath *path, int upper);

/* The upper end of the narrowest link above the card that runs below what both ends can do, or UNKNOWN. */
int pci_degraded_hop(const PciPath *path);

/* Gives the hops their roles, and finds the slot's link. */
void pci_path_summarise(PciPath *path);

/* How many hops, from the root port down, two paths have in common. Above 1, they share a switch. */
int pci_shared_hops(const PciPath *a, const PciPath *b);

/* The most that the path could ever carry one way below its first `skipped` hops; NAN unless certain. */
double pci_limit_gb_s(const PciPath *path, int skipped);

typedef struct PciErrors {
    int64_t corrected;
    int64_t uncorrected; /* fatal or not */
} PciErrors;

/* The AER counters of every hop added up, by kind and in all; UNKNOWN if no hop has any. */
PciErrors pci_errors(const PciPath *path);
int64_t pci_error_count(const PciPath *path);
