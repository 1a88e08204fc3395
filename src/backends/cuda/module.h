/* The embedded build of our kernels, and loading it. */
#pragma once

#include "backends/cuda/driver.h"

/* Whether this program has kernels that the GPU can run. */
bool module_suits(const Device *gpu);

/* Loads them into the current context. */
[[nodiscard]] bool module_load(const Driver *driver, const Device *gpu, CUfunction kernels[KERNEL_COUNT],
                               Error *error);
