/*
 * All that differs between builds of kernels.c: AMD GPUs (clang as C, hipcc as HIP), PTX, and the host.
 * Not C23 (see kernels.c).
 */
#pragma once

#include "kernels/kernels.h"

#if defined(__AMDGCN__) || defined(__NVPTX__)

#define VECTOR_BYTES 16
#define GLOBAL __attribute__((address_space(1)))

#if defined(__HIP__)
#define DEVICE __attribute__((device))
#define ENTRY extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256)))
#elif defined(__AMDGCN__)
#define DEVICE
#define ENTRY __attribute__((amdgpu_kernel, visibility("protected")))
#else
#define DEVICE
#define ENTRY __attribute__((nvptx_kernel))
#define EXCHANGE_UNROLL 2
#endif

#if defined(__AMDGCN__)
#define ITEM_INDEX (__builtin_amdgcn_workgroup_id_x() * KERNEL_GROUP_ITEMS + __builtin_amdgcn_workitem_id_x())
#else
#define ITEM_INDEX (__nvvm_read_ptx_sreg_ctaid_x() * KERNEL_GROUP_ITEMS + __nvvm_read_ptx_sreg_tid_x())
#endif

#define DEFINE_KERNEL(id, name)                                                                              \
    ENTRY void rocm_bw_##name(KernelArgs args)                                                               \
    {                                                                                                        \
        name##_item(&args, (uint32_t)ITEM_INDEX);                                                            \
    }

#define ON_GPU 1
#define STORE_VECTOR(address, value) (*(GLOBAL Vector *)(address) = (value))

#else

#define GLOBAL
#define DEVICE
#define ON_GPU 0

/* Streaming stores go around the cache, which spares the read that an ordinary store begins with. */
#if defined(__AVX512F__)
#define VECTOR_BYTES 64
#define STORE_VECTOR(address, value) _mm512_stream_si512((void *)(address), (__m512i)(value))
#elif defined(__AVX2__)
#define VECTOR_BYTES 32
#define STORE_VECTOR(address, value) _mm256_stream_si256((__m256i *)(address), (__m256i)(value))
#elif defined(__SSE2__)
#define VECTOR_BYTES 16
#define STORE_VECTOR(address, value) _mm_stream_si128((__m128i *)(address), (__m128i)(value))
#else
#define VECTOR_BYTES 16
#define STORE_VECTOR(address, value) (*(Vector *)(address) = (value))
#endif

#if defined(__SSE2__)
#include <immintrin.h>
#define FINISH_STORES() _mm_sfence()
#else
#define FINISH_STORES() __atomic_thread_fence(__ATOMIC_RELEASE)
#endif

#define DEFINE_KERNEL(id, name)                                                                              \
    static void rocm_bw_##name(const KernelArgs *shared, uint32_t item)                                      \
    {                                                                                                        \
        const KernelArgs args = *shared; /* a copy, which no store through an address can alias */           \
        name##_item(&args, item);                                                                            \
        FINISH_STORES();                                                                                     \
    }

#endif

/*
 * The accesses in one step of a copy or a read. Where each is a whole cache line, they go to separate runs of
 * the item's share: a core's prefetcher then follows them all, which gains a tenth on a Xeon.
 */
#define IN_RUNS (VECTOR_BYTES == 64)
#define UNROLL (IN_RUNS ? 8 : 4)

/* An EPYC reads one run 6% faster than eight, so AMD's processors get a build without. */
#ifndef READS_IN_RUNS
#define READS_IN_RUNS 1
#endif

#define INLINE static inline DEVICE __attribute__((always_inline))
#define VECTOR_WORDS (VECTOR_BYTES / 8)

typedef uint64_t Vector __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint64_t Word __attribute__((may_alias));
typedef uint32_t HalfWord __attribute__((may_alias));

/* The indices first, first + step, ... below end. */
typedef struct Share {
    uint64_t first;
    uint64_t end;
    uint64_t step;
} Share;

/* One item's part of `count` things. GPU items interleave, so accesses merge; threads each take a run. */
INLINE Share share_of(uint64_t count, uint64_t item, uint64_t items)
{
#if ON_GPU
    Share share = {item, count, items};
#else
    uint64_t each = (count + items - 1) / items;
    uint64_t end = (item + 1) * each;
    Share share = {item * each, end < count ? end : count, 1};
#endif
    return share;
}

INLINE void atomic_add(GLOBAL uint64_t *cell, uint64_t value)
{
    __atomic_fetch_add(cell, value, __ATOMIC_RELAXED);
}

INLINE void atomic_raise(GLOBAL uint64_t *cell, uint64_t value)
{
#if ON_GPU
    __atomic_fetch_max(cell, value, __ATOMIC_RELAXED);
#else
    uint64_t seen = __atomic_load_n(cell, __ATOMIC_RELAXED);
    while (seen < value &&
           !__atomic_compare_exchange_n(cell, &seen, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
#endif
}
