/* The NUMA nodes, and the cores of each that this process may use, as hwloc sees them. */
#pragma once

#include "model/machine.h"

#include <hwloc.h>

/* nullptr on failure. Each success is matched by one call to close. */
hwloc_topology_t nodes_open(Error *error);
void nodes_close();

/* Adds a CPU device for each node. The caller may then add GPUs, and lays out the links. */
void nodes_add_devices(hwloc_topology_t topology, Machine *machine);

/* Fills in the links between CPU devices, after machine_init_links. */
void nodes_add_links(hwloc_topology_t topology, Machine *machine);

/* Sets a CPU device's compute_units and cache_bytes, where they are unknown. */
void nodes_describe(hwloc_topology_t topology, Device *device);

/* nullptr if hwloc does not know the node. */
hwloc_obj_t nodes_find(hwloc_topology_t topology, int numa_node);

/*
 * One processor on each core that may work for a node: its own, or, if it has none that we may use, every
 * other. Never empty. `own` says which. The caller frees the set.
 */
hwloc_bitmap_t nodes_processors(hwloc_topology_t topology, int numa_node, bool *own);
