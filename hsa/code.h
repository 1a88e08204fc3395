/* The embedded code objects, and loading them on a GPU. */
#pragma once

#include "hsa/state.h"

/* Room for one launch's arguments, and their alignment. */
#define ARGUMENT_SLOT_BYTES 256

typedef struct Kernel {
    uint64_t object;
    uint32_t group_bytes;
} Kernel;

typedef struct Code {
    hsa_code_object_reader_t reader;
    hsa_executable_t executable;
    Kernel kernels[KERNEL_COUNT];
} Code;

bool code_is_built_for(const char *gfx);

/*
 * Sets the agent's `code`, unless that is done. It blocks on a queue that the runtime's copies share, so the
 * first call is refused behind a closed gate. If ROCr rejects the code, the device loses `has_kernels`.
 */
[[nodiscard]] bool code_load(Rocr *rocr, int gpu, Error *error);

void code_unload(Rocr *rocr, int gpu);
