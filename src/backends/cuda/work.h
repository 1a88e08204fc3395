/* Each kind of work, as a call to the driver. */
#pragma once

#include "backends/cuda/gpu.h"

Support cuda_work_support(const Machine *machine, const Work *work, Error *why_not);

/* The GPU is the executor, and its context is current. */
[[nodiscard]] bool cuda_work_enqueue(const Machine *machine, Gpu *gpu, CUstream stream, const Work *work,
                                     Error *error);
