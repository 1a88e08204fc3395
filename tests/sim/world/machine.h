/* A simulated machine as plain data: its nodes as KFD numbers them, its cards, and how they are wired. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#define CPU_NODES_MAX 16
#define CARDS_MAX 16
#define PARTITIONS_MAX 8
#define NODES_MAX (CPU_NODES_MAX + PARTITIONS_MAX * CARDS_MAX)
#define BUS_COUNT 256
#define SMALL_BAR_BYTES (256 * MIB)
#define ENGINES_MAX 16
#define CPUS_PER_NODE 2
#define NONE (-1)

#define GFX90A 90010

/* What all cards of one product share. Rates are what a healthy card reaches, not its data sheet's. */
typedef struct GpuModel {
    char name[40];
    int gfx_version; /* as KFD writes it */
    int device_id;
    int compute_units;
    int dies;
    uint64_t memory_bytes;
    int cache_kib;
    int memory_width_bits;
    int memory_mhz;
    double memory_gb_s; /* reads and writes together */
    int host_engines;
    int xgmi_engines;
    double engine_gb_s;
    int pcie_generation;
    double pcie_one_way_share; /* of the raw rate */
    double pcie_two_way_share; /* of twice the raw rate */
    int xgmi_nominal_mb_s;     /* this and the next two: one link, one way */
    double xgmi_copy_gb_s;
    double xgmi_kernel_gb_s;
    bool integrated;
} GpuModel;

typedef struct PcieLink {
    int generation;
    int width;
} PcieLink;

/* One PCI function, with its own memory and host link. */
typedef struct Card {
    GpuModel model;
    int domain;
    int bus;
    int cpu;         /* the node that it hangs from */
    int pcie_switch; /* cards with the same number share its uplink; NONE on a root port */
    PcieLink slot;   /* the best that the slot can do */
    PcieLink trained;
    uint64_t hive;
    uint64_t unique_id;
    int partitions;
    bool small_bar;
    uint8_t xgmi_links[CARDS_MAX];
} Card;

typedef struct Node {
    int card; /* NONE for a CPU node */
    int partition;
    int socket;
    uint32_t gpu_id;
    uint64_t memory_bytes;
} Node;

typedef enum KfdLinkType { KFD_NO_LINK = 0, KFD_CPU_LINK = 1, KFD_PCIE = 2, KFD_XGMI = 11 } KfdLinkType;

typedef enum KfdHeap { HEAP_SYSTEM, HEAP_PUBLIC, HEAP_PRIVATE } KfdHeap;

/* A link as KFD lists it. */
typedef struct KfdLink {
    int type;
    int weight;
    int min_mb_s;
    int max_mb_s;
    int flags;
    bool indirect;
} KfdLink;

typedef struct SimMachine {
    Node nodes[NODES_MAX]; /* CPU nodes first */
    int node_count;
    int cpu_count;
    Card cards[CARDS_MAX];
    int card_count;
    KfdLink links[NODES_MAX][NODES_MAX];
    double socket_memory_gb_s;
    double socket_link_gb_s; /* one way */
    double socket_link_two_way_gb_s;
    bool links_idle; /* PCIe slows down without traffic */
} SimMachine;

/* nullptr for a CPU node. */
const Card *machine_card(const SimMachine *machine, int node);

/* The node with this KFD id, or NONE. */
int machine_gpu(const SimMachine *machine, uint32_t gpu_id);

int machine_render_minor(const SimMachine *machine, int node);
bool machine_same_hive(const SimMachine *machine, int a, int b);

/* Between two cards: the xGMI hops of the shortest route, or NONE, and the first card on it after `from`. */
int machine_xgmi_hops(const SimMachine *machine, int from, int to, int *next);

/* The xGMI copy engines that one partition has, after those that face the host. */
int card_xgmi_engines(const Card *card);

Phrase card_address(const Card *card);

/* Whether ROCr before 6.0 may not know the processor. */
bool card_needs_new_runtime(const Card *card);

double pcie_gt_s(int generation);
double pcie_raw_gb_s(PcieLink link);
