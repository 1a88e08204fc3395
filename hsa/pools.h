/* Allocating from the runtime's pools, and granting access to what was allocated. */
#pragma once

#include "hsa/state.h"

[[nodiscard]] bool pools_allocate(Backend *backend, Buffer *buffer, bool *exhausted, Error *error);
void pools_release(Backend *backend, Buffer *buffer);

/*
 * What reaches a GPU's memory over PCIe passes through its host data path, a cache that lies outside HSA's
 * memory model. This writes that cache out and empties it. The runtime does so only for its copy engines.
 */
void pools_flush_host_path(const Rocr *rocr, int gpu);

/* Host memory near a GPU from which it may read kernel arguments. nullptr on failure. */
void *pools_allocate_arguments(Rocr *rocr, int gpu, size_t bytes, Error *error);
