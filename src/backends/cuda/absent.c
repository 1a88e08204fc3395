/* Stands for the CUDA back end in a build that has none. */
#include "backends/backend.h"

Backend *cuda_open(const BackendOptions *, Report *, Error *error)
{
    error_set(error, "this rocm-bw was built without CUDA; install cuda.h and build it with -Dcuda=enabled");
    return nullptr;
}
