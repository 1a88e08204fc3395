/* The host builds of the kernels, and the names of the GPU builds. */
#pragma once

#include "kernels/kernels.h"

/* Does one item's share. The kernel is done when every item below args->items has been run, in any order. */
typedef void HostKernel(const KernelArgs *args, uint32_t item);

typedef struct HostKernels {
    HostKernel *run[KERNEL_COUNT];
} HostKernels;

extern const HostKernels host_kernels_portable;
extern const HostKernels host_kernels_avx2;       /* x86-64 only */
extern const HostKernels host_kernels_avx512;     /* x86-64 only */
extern const HostKernels host_kernels_avx512_amd; /* x86-64 only */

/* The build with the widest vectors that this processor has. */
const HostKernels *host_kernels();

/* The kernel's symbol in a GPU build, such as "rocm_bw_copy". */
const char *kernel_symbol(KernelId kernel);
