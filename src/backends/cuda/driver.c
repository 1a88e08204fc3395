#include "backends/cuda/driver.h"

#include "system/nvml.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

#define CONNECTIONS_MAX 32

static bool bind_symbol(void *library, const char *symbol, void **call, Error *error)
{
    *call = dlsym(library, symbol);
    return *call ||
           error_set(error, "NVIDIA's driver has no %s; release 515 (CUDA 11.7) or later is needed", symbol);
}

static bool bind_calls(Driver *driver, void *library, Error *error)
{
    const struct {
        const char *symbol;
        void **call;
    } calls[] = {
#define DRIVER_ROW(name, suffix) {"cu" #name suffix, (void **)&driver->name},
        DRIVER_CALLS(DRIVER_ROW)};
    for (size_t i = 0; i < COUNT_OF(calls); i++)
        if (!bind_symbol(library, calls[i].symbol, calls[i].call, error))
            return false;
#if CUDA_VERSION >= 11080
    *(void **)&driver->LaunchKernelEx = dlsym(library, "cuLaunchKernelEx");
#endif
    return true;
}

/*
 * Streams that share a connection may run one after the other, but each connection adds about 20 ms to a
 * context's start and end. The driver's own choice, 8, serves all to all on eight GPUs.
 */
static void ask_for_connections(int lanes_per_gpu)
{
    char count[16];
    TEXT_FORMAT(count, "%d", MIN(lanes_per_gpu, CONNECTIONS_MAX));
    if (lanes_per_gpu > 0)
        setenv("CUDA_DEVICE_MAX_CONNECTIONS", count, 0);
}

bool driver_open(Driver *driver, const BackendOptions *options, Environment *environment, Error *error)
{
    ask_for_connections(options->lanes_per_gpu);
    nvml_begin_survey(); /* its thread reads the environment, which is now final */
    void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return error_set(error, "cannot load NVIDIA's driver: %s", dlerror());
    const struct link_map *loaded;
    if (dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded) == 0)
        TEXT_SET(environment->runtime_file, loaded->l_name);
    if (!bind_calls(driver, library, error))
        return false;
    int version;
    if (driver->DriverGetVersion(&version) == CUDA_SUCCESS)
        TEXT_FORMAT(environment->runtime_version, "%d.%d", version / 1000, version % 1000 / 10);
    return driver_check(driver, driver->Init(0), "start NVIDIA's driver", error);
}

bool driver_check(const Driver *driver, CUresult result, const char *action, Error *error)
{
    if (result == CUDA_SUCCESS)
        return true;
    const char *reason = nullptr;
    driver->GetErrorString(result, &reason);
    return error_set(error, "cannot %s: %s (CUDA error %d)", action, reason ? reason : "no reason given",
                     result);
}

Outcome driver_outcome(CUresult result)
{
    switch (result) {
    case CUDA_SUCCESS:
        return OUTCOME_DONE;
    case CUDA_ERROR_LAUNCH_TIMEOUT:
        return OUTCOME_TIMEOUT;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_MISALIGNED_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        return OUTCOME_MEMORY_FAULT;
    case CUDA_ERROR_NO_DEVICE:
    case CUDA_ERROR_DEVICE_UNAVAILABLE:
        return OUTCOME_DEVICE_LOST;
    default:
        return OUTCOME_ERROR;
    }
}
