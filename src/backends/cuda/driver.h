/* NVIDIA's driver library, opened at run time so that one program runs on machines without it. */
#pragma once

#include "backends/backend.h"

#include <cuda.h>

/*
 * Each call, and the suffix of the symbol that we bind. cuda.h would choose the newest for its own release,
 * which an older driver lacks: cuEventElapsedTime_v2 came with 12.8. All of these are in 11.7 and later, with
 * the signatures that cuda.h gives them.
 */
#define DRIVER_CALLS(X)                                                                                      \
    X(CtxEnablePeerAccess, "")                                                                               \
    X(CtxSetCurrent, "")                                                                                     \
    X(DeviceCanAccessPeer, "")                                                                               \
    X(DeviceGet, "")                                                                                         \
    X(DeviceGetAttribute, "")                                                                                \
    X(DeviceGetCount, "")                                                                                    \
    X(DeviceGetName, "")                                                                                     \
    X(DeviceGetP2PAttribute, "")                                                                             \
    X(DeviceGetUuid, "_v2")                                                                                  \
    X(DevicePrimaryCtxRelease, "_v2")                                                                        \
    X(DevicePrimaryCtxRetain, "")                                                                            \
    X(DeviceTotalMem, "_v2")                                                                                 \
    X(DriverGetVersion, "")                                                                                  \
    X(EventCreate, "")                                                                                       \
    X(EventElapsedTime, "")                                                                                  \
    X(EventRecord, "")                                                                                       \
    X(GetErrorString, "")                                                                                    \
    X(Init, "")                                                                                              \
    X(LaunchKernel, "")                                                                                      \
    X(MemAlloc, "_v2")                                                                                       \
    X(MemFree, "_v2")                                                                                        \
    X(MemHostAlloc, "")                                                                                      \
    X(MemHostGetDevicePointer, "_v2")                                                                        \
    X(MemHostRegister, "_v2")                                                                                \
    X(MemHostUnregister, "")                                                                                 \
    X(Memcpy2DAsync, "_v2")                                                                                  \
    X(MemcpyAsync, "")                                                                                       \
    X(MemsetD16Async, "")                                                                                    \
    X(MemsetD2D16Async, "")                                                                                  \
    X(MemsetD2D32Async, "")                                                                                  \
    X(MemsetD2D8Async, "")                                                                                   \
    X(MemsetD32Async, "")                                                                                    \
    X(MemsetD8Async, "")                                                                                     \
    X(ModuleGetFunction, "")                                                                                 \
    X(ModuleLoadData, "")                                                                                    \
    X(StreamCreate, "")                                                                                      \
    X(StreamQuery, "")                                                                                       \
    X(StreamWaitValue32, "_v2")

typedef struct Driver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares a member */
#define DRIVER_MEMBER(name, suffix) typeof(cu##name) *name;
    DRIVER_CALLS(DRIVER_MEMBER)
#undef DRIVER_MEMBER
#if CUDA_VERSION >= 11080
    /* nullptr before 11.8, whose drivers know no GPU that needs it. */
    typeof(cuLaunchKernelEx) *LaunchKernelEx;
#endif
} Driver;

/* Loads and starts the driver, which stays for the life of the process, and names it in `environment`. */
[[nodiscard]] bool driver_open(Driver *driver, const BackendOptions *options, Environment *environment,
                               Error *error);

/* Whether a call succeeded. If not, the error is "cannot `action`: " and the driver's reason. */
[[nodiscard]] bool driver_check(const Driver *driver, CUresult result, const char *action, Error *error);

/* What the result of a stream's work means for the device. */
Outcome driver_outcome(CUresult result);
