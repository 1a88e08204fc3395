/* The compute driver's topology in sysfs: its nodes, and the links between them. */
#pragma once

#include "model/report.h"
#include "system/bus.h"

#define KFD_NODE_NUMBERS (4 * DEVICES_MAX)

typedef struct KfdNode {
    int number;
    bool flawed; /* its properties, or those of its memory, are cut short or garbled */
    int cpu_cores;
    int simd_count; /* above 0 for a GPU; on an old APU one node is both */
    int compute_units;
    int64_t gpu_id;
    int vendor_id;
    int device_id;
    char gfx[32];
    char bdf[PCI_ADDRESS_SIZE]; /* the PCI function that exists */
    int function;               /* the low bits of location_id, which hold a partition's number */
    bool partitioned;
    int render_minor;
    uint64_t hive;
    uint64_t unique_id;
    int bank_count;
    int io_link_count;
    int p2p_link_count;
} KfdNode;

typedef struct Kfd {
    bool present;
    Folder folder;  /* of the nodes */
    KfdNode *nodes; /* those that could be read, in order */
    int node_count;
    int denied_count; /* nodes that a device cgroup hides */
    int *damaged;     /* the numbers of nodes that are missing, or whose properties make no sense */
    int damaged_count;
} Kfd;

/* Reads no links, so it is quick. */
void kfd_read(const Folder *root, const Bus *bus, Kfd *kfd);
void kfd_free(Kfd *kfd);

bool kfd_is_gpu(const KfdNode *node);

/* By the driver's ID if the device has one, else by PCI address and partition. nullptr if it has no node. */
const KfdNode *kfd_find(const Kfd *kfd, const Device *device);

/* The index of the GPU that has been given this node, or UNKNOWN. */
int kfd_device_of(const KfdNode *node, const Machine *machine);

/* How many GPU nodes there are at a PCI address. */
int kfd_count_at(const Kfd *kfd, const char *bdf);

/* Adds a node to those that are damaged, once. */
void kfd_mark_damaged(Kfd *kfd, int number);
