/* Host memory: mapped, bound to a NUMA node, and looked for there. */
#pragma once

#include "backends/backend.h"

#include <hwloc.h>

#define PAGE_BYTES (4 * KIB)
#define HUGE_PAGE_BYTES (2 * MIB)

/* The buffer's size in whole pages of the kind that it gets. */
uint64_t pages_mapped_bytes(const Buffer *buffer);

/* Sets the buffer's addresses, or errno. No page is touched. Where `node` is nullptr it is left unbound. */
bool pages_map(hwloc_topology_t topology, hwloc_obj_t node, Buffer *buffer);
void pages_unmap(Buffer *buffer);

bool pages_are_on(hwloc_topology_t topology, hwloc_obj_t node, const Buffer *buffer);
