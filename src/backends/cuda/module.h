/* The embedded build of our kernels, and loading it. */
#pragma once

#include "backends/cuda/driver.h"

typedef struct Module {
    CUfunction kernels[KERNEL_COUNT];
    CUfunction exchange; /* nullptr until all are loaded */
    long capability;     /* of the GPU: 90 for sm_90 */
} Module;

/* Whether this program has kernels that the GPU can run. */
bool module_suits(const Device *gpu);

/* Loads them into the current context. */
[[nodiscard]] bool module_load(const Driver *driver, const Device *gpu, Module *module, Error *error);
