/* The machine as NVIDIA's driver shows it. Nothing here makes a context. */
#pragma once

#include "backends/cuda/driver.h"

#include <hwloc.h>

/* Fills in an empty machine: the NUMA nodes, the GPUs, and the links between them. */
[[nodiscard]] bool devices_discover(const Driver *driver, hwloc_topology_t topology, Machine *machine,
                                    Error *error);

CUdevice devices_handle(const Driver *driver, const Device *gpu);
