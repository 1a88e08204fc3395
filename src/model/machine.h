/* A machine: its devices, CPU nodes first, and the link from each to each. */
#pragma once

#include "model/pci.h"

#define DEVICES_MAX 1024

typedef enum DeviceKind : int { DEVICE_CPU, DEVICE_GPU } DeviceKind;
extern Names device_kind_names;

typedef enum IommuMode : int {
    IOMMU_UNKNOWN = UNKNOWN,
    IOMMU_OFF,
    IOMMU_PASSTHROUGH,
    IOMMU_TRANSLATED,
} IommuMode;
extern Names iommu_mode_names;

typedef struct Device {
    int index;
    DeviceKind kind;
    char name[128];
    char gfx[32];  /* "gfx90a", "sm_90" */
    char bdf[20];  /* "0000:0c:00.0": the PCI function that exists, so without a partition's number in it */
    char uuid[48]; /* unknown where the runtime says "GPU-XX" */
    int package;   /* partitions of one GPU share it, and so do the nodes of one socket; counted per kind */
    int partition; /* unknown unless the GPU is partitioned */
    bool integrated;

    int runtime_index; /* among the GPUs that the runtime shows */
    int64_t kfd_gpu_id;
    int numa_node;   /* Linux's number: a CPU's own, a GPU's nearest */
    int nearest_cpu; /* a device index; the nearest that has memory */
    uint64_t hive;   /* 0 outside an xGMI hive */

    int compute_units;    /* for a CPU node, the cores that we may use */
    int64_t memory_bytes; /* 0 where there is none to allocate from */
    int64_t free_bytes;
    int64_t cache_bytes; /* the last level */
    double memory_gb_s;  /* nominal, reads and writes together */

    bool has_kernels;     /* our kernels are built for it */
    bool has_fine_memory; /* a GPU with a fine-grained pool */
    bool busy;            /* another process is using it, its package or its hive */
    bool left_alone;      /* by a check, because it was busy */
    bool display;

    /* What Linux says. */
    char cpus[128];     /* a CPU node's, as a list of ranges */
    int kfd_node;       /* its folder in the driver's topology */
    int render_minor;   /* 128 for /dev/dri/renderD128 */
    int physical_index; /* what selects it in ROCR_VISIBLE_DEVICES */
    int vendor_id;
    int device_id;
    char compute_partition[8];  /* "SPX", "CPX" */
    char memory_partition[8];   /* "NPS1" */
    int64_t vram_bytes;         /* of the whole package */
    int64_t visible_vram_bytes; /* the part that the CPU and peers can address */
    int64_t bar_bytes;          /* the window onto its memory */
    uint64_t bar_address;
    int dma_mask_bits;
    IommuMode iommu;
    int64_t replay_count; /* PCIe replays since the driver was loaded */
    bool suspended;       /* and so its link and counters were not read */
    PciPath pci;

    /* What was seen of its PCIe path while we measured. */
    bool link_loaded;           /* `pci` is the best state that it reached while copies crossed it */
    int64_t corrected_errors;   /* how far the counters rose, replays included */
    int64_t uncorrected_errors; /* likewise */
} Device;

typedef enum LinkType : int {
    LINK_NONE = UNKNOWN,
    LINK_PCIE,
    LINK_XGMI,
    LINK_NVLINK,
    LINK_CPU,
    LINK_MEMORY
} LinkType;
extern Names link_type_names;

typedef struct Link {
    int src;
    int dst;
    LinkType type;       /* LINK_MEMORY from a device to itself */
    bool access;         /* src may address dst's memory */
    int weight;          /* KFD's distance; 0 from a device to itself */
    double nominal_gb_s; /* what the driver claims, one way; never a pass mark */
    double limit_gb_s;   /* the most that the path could ever carry, one way */
} Link;

/* How many GPUs of the back end's make each witness counts; UNKNOWN where it gave no answer. */
typedef struct Witnesses {
    int bus; /* packages, as are the next two */
    int driver;
    int runtime;
    int thunk;              /* GPU nodes that libhsakmt could open */
    char kfd_interface[16]; /* "1.14", from libhsakmt */
} Witnesses;

/* A GPU on the bus that is not among the devices. */
typedef struct AbsentGpu {
    char name[128];
    char bdf[PCI_ADDRESS_SIZE];
    char reason[96];
    bool hidden; /* only from this process; nothing is known against it */
    int numa_node;
    PciPath pci;
} AbsentGpu;

typedef struct Machine {
    char hostname[256];
    bool virtualized;
    Device *devices;
    int device_count;
    Link *links; /* a square matrix, row by row, once machine_init_links has run */
    int link_count;
    Witnesses witnesses;
    AbsentGpu *absent_gpus;
    int absent_gpu_count;
    Nic *nics; /* only where the topology was asked for */
    int nic_count;
} Machine;

extern const Record absent_gpu_record;
extern const Record machine_record;

/* A new last device with nothing known. The pointer holds until the next one is added. */
Device *machine_add_device(Machine *machine, DeviceKind kind);

/* Call after the last device is added. Each device reaches its own memory and nothing else. */
void machine_init_links(Machine *machine);

Link *machine_link(const Machine *machine, int src, int dst);

/* Gives a link the type, weight and rate of its other direction. Its access stays as it is. */
void link_copy_wire(Link *link, const Link *back);

/* Checks a machine that was read from JSON, and lays out its links as the matrix. */
[[nodiscard]] bool machine_validate(Machine *machine, Error *error);

int machine_count(const Machine *machine, DeviceKind kind);
bool machine_is_gpu(const Machine *machine, int index);

/* Nodes of one socket, or partitions of one GPU. */
bool device_same_package(const Device *a, const Device *b);

/* How much of a GPU's memory others can address over PCIe, and whether that is less than all. */
int64_t device_window_bytes(const Device *gpu);
bool device_has_small_bar(const Device *gpu);

/* The first device of the same kind and package, which stands for it in a view by package. */
int machine_package_leader(const Machine *machine, int index);
int machine_count_packages(const Machine *machine, DeviceKind kind);

/* GPU packages, counting those that are only hidden from this process. */
int machine_count_gpus_with_hidden(const Machine *machine);

/* The first CPU node of a device's socket; UNKNOWN for a GPU whose socket is not known. */
int machine_socket(const Machine *machine, int index);

/* The CPU node whose memory serves a device. */
int machine_home(const Machine *machine, int index);

/* Two different GPUs of different packages that reach each other over PCIe. */
bool machine_pcie_peers(const Machine *machine, int src, int dst);

/* The index here of a device of another Machine, by what survives renumbering. UNKNOWN if it is not here. */
int machine_find(const Machine *machine, const Device *device);

/* Likewise, but never one with another UUID, which is all that tells the MIG instances of a GPU apart. */
int machine_find_exact(const Machine *machine, const Device *device);

/* "GPU" or "CPU". */
const char *device_kind_label(const Device *device);

/* "GPU 2 (0000:0c:00.0)", "CPU 0". */
Phrase device_label(const Device *device);

/* A name that survives renumbering: "0000:0c:00.0", "0000:0c:00.0/3" for a partition, "cpu0" for a node. */
Phrase device_key(const Device *device);
