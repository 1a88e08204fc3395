#include "backends/cuda/module.h"

#include "kernels/embedded.h"
#include "kernels/host.h"

#include <stdlib.h>
#include <string.h>

/*
 * Each is named for the oldest processor that it runs on. Machine code comes first, since it spares the 0.15
 * s that the driver takes to compile PTX, which comes last. Empty if the build found no compiler.
 */
extern const Embedded cuda_images[];

/* Ten times the major version, and the minor. */
static long capability(const char *processor)
{
    return strtol(processor + strlen("sm_"), nullptr, 10);
}

/* PTX runs on any later GPU, and machine code only within its major version. */
static bool runs_on(const Embedded *image, const Device *gpu)
{
    bool is_ptx = !image[1].name;
    long built_for = capability(image->name);
    return built_for <= capability(gpu->gfx) && (is_ptx || built_for / 10 == capability(gpu->gfx) / 10);
}

bool module_suits(const Device *gpu)
{
    for (const Embedded *image = cuda_images; image->name; image++)
        if (runs_on(image, gpu))
            return true;
    return false;
}

bool module_load(const Driver *driver, const Device *gpu, Module *module, Error *error)
{
    module->capability = capability(gpu->gfx);
    CUmodule handle = nullptr;
    CUresult result = CUDA_ERROR_NO_BINARY_FOR_GPU;
    /* A driver refuses machine code from a toolkit that is a major release ahead of it. */
    for (const Embedded *image = cuda_images; result != CUDA_SUCCESS && image->name; image++)
        if (runs_on(image, gpu))
            result = driver->ModuleLoadData(&handle, image->data);
    for (int i = 0; result == CUDA_SUCCESS && i < KERNEL_COUNT; i++)
        result = driver->ModuleGetFunction(&module->kernels[i], handle, kernel_symbol((KernelId)i));
    if (result == CUDA_SUCCESS)
        result = driver->ModuleGetFunction(&module->exchange, handle, "rocm_bw_exchange");
    return driver_check(driver, result, "load the kernels", error);
}
