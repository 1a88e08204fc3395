/*
 * An interpreter of gfx90a machine code, so that tests run the very kernels that the product ships.
 * It knows the integer instructions, and no shared memory, scratch memory or barriers: waves run one after
 * another. It keeps no state between dispatches.
 */
#pragma once

#include <stdint.h>

/*
 * Where the `bytes` at a GPU address lie in this process, or nullptr unless the GPU may touch all of them.
 * It is also asked about spans that are touched only in part, so a nullptr is not yet a fault.
 */
typedef void *IsaTranslate(void *context, uint64_t address, uint64_t bytes);

/* From an AQL dispatch packet. The descriptor, the code and the arguments are read through `translate`. */
typedef struct IsaDispatch {
    uint64_t kernel_object; /* the address of the kernel's descriptor, which says where its code is */
    uint64_t kernarg_address;
    uint32_t grid_items; /* grids have one dimension */
    uint32_t group_items;
    IsaTranslate *translate;
    void *context;
} IsaDispatch;

typedef enum IsaStatus {
    ISA_DONE,
    ISA_MEMORY_FAULT,
    ISA_UNKNOWN_INSTRUCTION, /* or a known one, or a descriptor, that asks for something not modelled */
} IsaStatus;

typedef struct IsaOutcome {
    IsaStatus status;
    uint64_t address;  /* the one refused, or that of the unknown instruction */
    uint64_t encoding; /* of the unknown instruction, its first word in the low half */
} IsaOutcome;

/* Runs every work-item to its end, or stops at the first failure. */
IsaOutcome isa_run(const IsaDispatch *dispatch);
