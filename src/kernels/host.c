#include "kernels/host.h"

const HostKernels *host_kernels()
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f"))
        return __builtin_cpu_is("amd") ? &host_kernels_avx512_amd : &host_kernels_avx512;
    if (__builtin_cpu_supports("avx2"))
        return &host_kernels_avx2;
#endif
    return &host_kernels_portable;
}

const char *kernel_symbol(KernelId kernel)
{
#define KERNEL_SYMBOL(id, name) [KERNEL_##id] = "rocm_bw_" #name,
    static const char *const symbols[KERNEL_COUNT] = {KERNEL_LIST(KERNEL_SYMBOL)};
    return symbols[kernel];
}
