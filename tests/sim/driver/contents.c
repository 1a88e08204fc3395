#include "driver/contents.h"

#include "kernels/host.h"

#include <string.h>
#include <sys/mman.h>

#define KEPT_MIN_BYTES (2 * MIB)
#define HUGE_PAGE_BYTES (2 * MIB)

/* A pattern can be cut only between pairs of words. */
#define PAIR_BYTES 16

static uint64_t end_of(Span span)
{
    return span.address + span.bytes;
}

static bool is_whole_pairs(Span span)
{
    return (span.address | span.bytes) % PAIR_BYTES == 0;
}

static Extent part_of(const Extent *extent, uint64_t start, uint64_t end)
{
    uint64_t ahead = (start - extent->span.address) / 8 * extent->pattern.step;
    return (Extent){{start, end - start},
                    {extent->pattern.even + ahead, extent->pattern.odd + ahead, extent->pattern.step}};
}

static void advise_huge_pages_within(Buffer *buffer, Span span, int advice)
{
    char *start = memory_bytes(buffer, span.address);
    uint64_t skipped = -(uintptr_t)start % HUGE_PAGE_BYTES;
    if (span.bytes >= skipped + HUGE_PAGE_BYTES)
        madvise(start + skipped, (span.bytes - skipped) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, advice);
}

/* Faults on small pages would cost more than the copying does. */
static char *prepare(Buffer *buffer, Span span)
{
    advise_huge_pages_within(buffer, span, MADV_HUGEPAGE);
    return memory_bytes(buffer, span.address);
}

static void write_out(Buffer *buffer, Extent extent)
{
    KernelArgs args = {.dst = (uintptr_t)prepare(buffer, extent.span),
                       .width = extent.span.bytes,
                       .rows = 1,
                       .pattern = extent.pattern,
                       .items = 1};
    host_kernels()->run[KERNEL_PATTERN](&args, 0);
}

/* Takes the span out of every extent. What stood for it is written out, unless it is about to be replaced. */
static void cut(Buffer *buffer, Span span, bool replaced)
{
    for (int i = buffer->extent_count - 1; i >= 0; i--) {
        Extent old = buffer->extents[i];
        if (!spans_overlap(old.span, span))
            continue;
        uint64_t start = MAX(old.span.address, span.address / PAIR_BYTES * PAIR_BYTES);
        uint64_t end = MIN(end_of(old.span), roundup(end_of(span), PAIR_BYTES));
        if (!replaced || !is_whole_pairs(span))
            write_out(buffer, part_of(&old, start, end));
        buffer->extents[i] = buffer->extents[--buffer->extent_count];
        if (old.span.address < start)
            *APPEND(buffer->extents, buffer->extent_count) = part_of(&old, old.span.address, start);
        if (end < end_of(old.span))
            *APPEND(buffer->extents, buffer->extent_count) = part_of(&old, end, end_of(old.span));
    }
}

static void *real_bytes(Buffer *buffer, Span span)
{
    cut(buffer, span, false);
    return prepare(buffer, span);
}

void *contents_bytes(Span span)
{
    return real_bytes(memory_find(span), span);
}

void *contents_reach(int gpu, Span span)
{
    Buffer *buffer = memory_find_for(gpu, span);
    return buffer ? real_bytes(buffer, span) : nullptr;
}

bool contents_pattern(Span span, Pattern *pattern)
{
    const Buffer *buffer = memory_find(span);
    for (int i = 0; is_whole_pairs(span) && i < buffer->extent_count; i++) {
        if (span_holds(buffer->extents[i].span, span)) {
            *pattern = part_of(&buffer->extents[i], span.address, end_of(span)).pattern;
            return true;
        }
    }
    return false;
}

bool contents_keep_as(Span span, Pattern pattern)
{
    Buffer *buffer = memory_find(span);
    if (!buffer->is_vram || buffer->cpu_granted || span.bytes < KEPT_MIN_BYTES || !is_whole_pairs(span))
        return false;
    cut(buffer, span, true);
    *APPEND(buffer->extents, buffer->extent_count) = (Extent){span, pattern};
    advise_huge_pages_within(buffer, span, MADV_DONTNEED);
    return true;
}

void contents_copy(uint64_t dst, Span src)
{
    Extent copy = {.span = {dst, src.bytes}};
    Buffer *target = memory_find(copy.span);
    bool is_kept = contents_pattern(src, &copy.pattern);
    if (is_kept && contents_keep_as(copy.span, copy.pattern))
        return;
    const void *from = is_kept ? nullptr : contents_bytes(src);
    cut(target, copy.span, true);
    if (is_kept)
        write_out(target, copy);
    else
        memmove(prepare(target, copy.span), from, src.bytes);
}

void contents_grant_to_cpu(Buffer *buffer)
{
    buffer->cpu_granted = true;
    cut(buffer, buffer->span, false);
}
