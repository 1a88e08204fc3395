/* What a GPU's PCI folder and its node in the driver say about it. */
#pragma once

#include "system/kfd.h"

/* Either may be nullptr. What a runtime has said of the GPU's name, processor and memory stands. */
void gpu_describe(const Folder *root, const BusFunction *function, const KfdNode *node, Device *gpu);

/* The part that changes: the state of each link on its path, and its error counters. */
void gpu_read_state(const BusFunction *function, Device *gpu);

/* Give a partition what was read for another of its package: the part that changes, or all of it. */
void gpu_share_state(const Device *from, Device *to);
void gpu_share_package(const Device *from, Device *to);

/* From its IDs alone. */
Phrase gpu_name(int vendor_id, int device_id);

/* The name of a file of sizes that is there but makes no sense; nullptr if there is none. */
const char *gpu_garbled_file(const BusFunction *function);
