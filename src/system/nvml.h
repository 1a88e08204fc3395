/*
 * Who is using NVIDIA's GPUs, from its management library. The library keeps the GPUs open and can block on a
 * sick one, so only a worker process calls this.
 */
#pragma once

#include "model/machine.h"

typedef struct NvmlGpu {
    char name[96];
    char bdf[PCI_ADDRESS_SIZE];
    char uuid[48];
    bool display;
    bool exclusive;         /* its compute mode lets in one process at most */
    int processes;          /* that have a compute context; UNKNOWN if the driver will not say */
    int64_t unlisted_bytes; /* memory that none of them holds: graphics, or a process that we may not see */
} NvmlGpu;

typedef struct NvmlSurvey {
    NvmlGpu *gpus; /* in NVML's order, which may change at a reboot */
    int gpu_count;
} NvmlSurvey;

extern const Record nvml_survey_record;

/* Loads the library on the first call. Free the survey with record_free. */
[[nodiscard]] bool nvml_survey(NvmlSurvey *survey, Error *error);

/* nullptr if the survey lacks it. */
const NvmlGpu *nvml_find(const NvmlSurvey *survey, const char *bdf);

/*
 * By more processes than the `ours` that have a context there. Inside a PID namespace NVML lists no process
 * from outside it, but the memory that they hold still shows.
 */
bool nvml_in_use(const NvmlGpu *gpu, int ours);

/*
 * Sets `busy` on the machine's GPUs, where NVML can tell. Call both before making any context. NVML takes 20
 * ms to start, which a thread spends between the two calls.
 */
void nvml_begin_survey();
void nvml_mark_busy(Machine *machine);
