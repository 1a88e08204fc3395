#include "driver/native.h"

#include "driver/contents.h"
#include "kernels/host.h"

#include <stddef.h>
#include <string.h>

#define LINK_BYTES sizeof(uint64_t)

static Span region(uint64_t address, uint64_t rows, uint64_t pitch, uint64_t width)
{
    return (Span){address, rows && width ? (rows - 1) * pitch + width : 0};
}

Span native_tally(const NativeKernel *kernel)
{
    bool has_one = kernel->id == KERNEL_CHECK || kernel->id == KERNEL_READ || kernel->id == KERNEL_CHASE;
    return (Span){kernel->args.tally, has_one ? sizeof(Tally) : 0};
}

static bool is_remote(Span span, int gpu)
{
    const Buffer *buffer = memory_find(span);
    return buffer && buffer->node != gpu;
}

Work native_describe(const NativeKernel *kernel, int gpu)
{
    const KernelArgs *args = &kernel->args;
    bool one_row = kernel->id == KERNEL_COPY || kernel->id == KERNEL_READ || kernel->id == KERNEL_COLLECT;
    bool is_chain = kernel->id == KERNEL_CHAIN || kernel->id == KERNEL_CHASE;
    uint64_t rows = one_row ? 1 : args->rows;
    uint64_t width = is_chain ? LINK_BYTES : args->width;
    Work work = {
        .purpose = PURPOSE_SUPPORT,
        .src = region(args->src, rows, args->src_pitch, width),
        .dst = region(args->dst, rows, args->dst_pitch, width),
        .bytes = kernel->id == KERNEL_CHASE ? 0 : rows * width,
        .dependent_loads = kernel->id == KERNEL_CHASE ? args->width : 0,
        .result = {args->dst, width},
    };
    if (kernel->id == KERNEL_PATTERN || kernel->id == KERNEL_CHAIN)
        work.src.bytes = 0;
    if (native_tally(kernel).bytes)
        work.dst.bytes = 0;
    if (kernel->id == KERNEL_READ)
        work.result = (Span){args->tally + offsetof(Tally, sum), 1};

    bool is_fill = kernel->id == KERNEL_PATTERN && !args->pattern.step;
    if (work.bytes && (kernel->id == KERNEL_COPY || kernel->id == KERNEL_STRIDED))
        work.purpose = PURPOSE_COPY;
    else if (work.bytes && (kernel->id == KERNEL_READ || (is_fill && is_remote(work.dst, gpu))))
        work.purpose = PURPOSE_TIMED;
    return work;
}

/* Of a pattern's first `pairs` pairs of words. */
static uint64_t sum_of(Pattern pattern, uint64_t pairs)
{
    return pairs * (pattern.even + pattern.odd) + pairs * (2 * pairs - 1) * pattern.step;
}

/* True if the kernel's whole effect could be had without touching the bytes of a span kept as a pattern. */
static bool run_on_patterns(const NativeKernel *kernel, const Work *work, Tally *tally)
{
    if (kernel->id == KERNEL_PATTERN)
        return contents_keep_as(work->dst, kernel->args.pattern);
    if (kernel->id == KERNEL_COPY) {
        contents_copy(work->dst.address, work->src);
        return true;
    }
    Pattern held;
    if (!tally || !contents_pattern(work->src, &held))
        return false;
    if (kernel->id == KERNEL_READ)
        tally->sum[0] += sum_of(held, work->bytes / 16);
    else if (memcmp(&held, &kernel->args.pattern, sizeof held) != 0)
        return false;
    tally->examined[0] += work->bytes;
    return true;
}

/* A buffer's two guard bands are rows of one region, and what lies between them need not be written out. */
static uintptr_t reach_rows(Span span, uint64_t rows, uint64_t pitch)
{
    if (!span.bytes)
        return 0;
    if (rows != 2 || pitch >= span.bytes)
        return (uintptr_t)contents_bytes(span);
    contents_bytes((Span){span.address + pitch, span.bytes - pitch});
    return (uintptr_t)contents_bytes((Span){span.address, span.bytes - pitch});
}

void native_run(const NativeKernel *kernel, const Work *work)
{
    Tally *tally = native_tally(kernel).bytes ? contents_bytes(native_tally(kernel)) : nullptr;
    bool has_no_gaps = work->bytes && work->bytes == MAX(work->src.bytes, work->dst.bytes);
    if (has_no_gaps && run_on_patterns(kernel, work, tally))
        return;

    /* One item does it all, and so adds only to the tally's first column. */
    KernelArgs args = kernel->args;
    uint64_t rows = has_no_gaps ? 1 : args.rows;
    args.src = reach_rows(work->src, rows, args.src_pitch);
    args.dst = reach_rows(work->dst, rows, args.dst_pitch);
    args.tally = (uintptr_t)tally;
    args.items = 1;
    uint64_t bad_before = tally ? tally->bad[0] : 0;
    host_kernels()->run[kernel->id](&args, 0);
    if (kernel->id == KERNEL_CHECK && has_no_gaps && tally && tally->bad[0] == bad_before)
        contents_keep_as(work->src, args.pattern);
}
