/*
 * The kernels, as kernels.h describes them: one source for every GPU and for the host.
 * They use no division, shared memory, barrier or scratch memory, and assume no wave size.
 *
 * This file, kernels.h and target.h are not C23. hipcc compiles them as C++ and ROCm's own clang as C, in
 * releases as old as clang 14, so they keep to what C17 and C++11 share.
 */
#include "kernels/target.h"

#define AT(type, address) (*(GLOBAL type *)(address))

typedef enum Action { ACTION_COPY, ACTION_WRITE, ACTION_CHECK } Action;

/* What one item has seen. */
typedef struct Seen {
    uint64_t examined;
    uint64_t sum;
    uint64_t bad;
    uint64_t poisoned;
    uint64_t not_first;
} Seen;

INLINE void add_to_tally(const KernelArgs *args, uint32_t item, const Seen *seen)
{
    GLOBAL Tally *tally = &AT(Tally, args->tally);
    uint32_t column = item % TALLY_COLUMNS;
    if (seen->examined)
        atomic_add(&tally->examined[column], seen->examined);
    if (seen->sum)
        atomic_add(&tally->sum[column], seen->sum);
    if (seen->bad) {
        atomic_add(&tally->bad[column], seen->bad);
        atomic_add(&tally->poisoned[column], seen->poisoned);
        atomic_raise(&tally->not_first[column], seen->not_first);
    }
}

/* The pattern from `position` to the end of its word. */
INLINE uint64_t pattern_word(const KernelArgs *args, uint64_t position)
{
    uint64_t index = position / 8;
    uint64_t even = args->pattern.even;
    uint64_t odd = args->pattern.odd;
    return ((index & 1 ? odd : even) + index * args->pattern.step) >> (position % 8 * 8);
}

/* `position` is a multiple of 16. */
INLINE Vector pattern_vector(const KernelArgs *args, uint64_t position)
{
    Vector start = {0};
#pragma GCC unroll 8
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        start[i] = pattern_word(args, (uint64_t)i * 8);
    return start + position / 8 * args->pattern.step;
}

/* Units of 1, 4 and 8 bytes. */
INLINE uint64_t load_unit(uint64_t address, unsigned unit)
{
    return unit == 8 ? AT(Word, address) : unit == 4 ? AT(HalfWord, address) : AT(uint8_t, address);
}

INLINE void store_unit(uint64_t address, unsigned unit, uint64_t value)
{
    if (unit == 8)
        AT(Word, address) = value;
    else if (unit == 4)
        AT(HalfWord, address) = (uint32_t)value;
    else
        AT(uint8_t, address) = (uint8_t)value;
}

INLINE void count_bad_bytes(Seen *seen, uint64_t difference, uint64_t position)
{
    for (; difference; difference >>= 8, position++) {
        uint64_t bits = difference & 0xFF;
        seen->bad += bits != 0;
        seen->poisoned += bits == 0xFF;
        if (bits && ~position > seen->not_first)
            seen->not_first = ~position;
    }
}

INLINE void check_vector(const KernelArgs *args, uint64_t address, uint64_t position, Seen *seen)
{
    Vector difference = AT(Vector, address) ^ pattern_vector(args, position);
    uint64_t any = 0;
#pragma GCC unroll 8
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        any |= difference[i];
    if (__builtin_expect(any != 0, 0)) {
#pragma GCC unroll 8
        for (unsigned i = 0; i < VECTOR_WORDS; i++)
            count_bad_bytes(seen, difference[i], position + (uint64_t)i * 8);
    }
}

INLINE void act(const KernelArgs *args, Action action, unsigned unit, uint64_t row, uint64_t column,
                Seen *seen)
{
    uint64_t dst = args->dst + row * args->dst_pitch + column;
    uint64_t src = args->src + row * args->src_pitch + column;
    uint64_t position = row * args->width + column;
    if (unit == VECTOR_BYTES) {
        if (action == ACTION_COPY)
            STORE_VECTOR(dst, AT(Vector, src));
        else if (action == ACTION_WRITE)
            STORE_VECTOR(dst, pattern_vector(args, position));
        else
            check_vector(args, src, position, seen);
    } else if (action == ACTION_CHECK) {
        uint64_t mask = ~(uint64_t)0 >> (64 - 8 * unit);
        count_bad_bytes(seen, (load_unit(src, unit) ^ pattern_word(args, position)) & mask, position);
    } else {
        store_unit(dst, unit, action == ACTION_COPY ? load_unit(src, unit) : pattern_word(args, position));
    }
    seen->examined += unit;
}

/* Acts on this item's share of the whole units of every row, from the column `start` on. */
INLINE void walk(const KernelArgs *args, uint32_t item, Action action, unsigned unit, uint64_t start,
                 Seen *seen)
{
    uint64_t units = (args->width - start) / unit;
    Share rows = {0, 1, 1};
    Share columns = share_of(units, item, args->items);
    if (args->rows != 1) {
        /* A power of two of neighbouring GPU items share a row; a thread takes whole rows. */
        uint32_t sharing = units < KERNEL_GROUP_ITEMS ? (uint32_t)units : KERNEL_GROUP_ITEMS;
        unsigned shift = sharing > 1 && ON_GPU ? 32 - (unsigned)__builtin_clz(sharing - 1) : 0;
        rows = share_of(args->rows, item >> shift, args->items >> shift);
        columns = share_of(units, item & ((1U << shift) - 1), 1U << shift);
    }
    for (uint64_t row = rows.first; row < rows.end; row += rows.step)
        for (uint64_t i = columns.first; i < columns.end; i += columns.step)
            act(args, action, unit, row, start + i * unit, seen);
}

/* Walks the region in the widest unit that its alignment allows. One row may end in odd bytes. */
INLINE void walk_region(const KernelArgs *args, uint32_t item, Action action, Seen *seen)
{
    uint64_t alignment = args->dst | args->src;
    if (args->rows != 1)
        alignment |= args->width | args->dst_pitch | args->src_pitch;
    uint64_t done = 0;
    if (alignment % VECTOR_BYTES == 0) {
        walk(args, item, action, VECTOR_BYTES, 0, seen);
        done = args->width / VECTOR_BYTES * VECTOR_BYTES;
    } else if (alignment % 8 == 0) {
        walk(args, item, action, 8, 0, seen);
        done = args->width / 8 * 8;
    } else if (alignment % 4 == 0) {
        walk(args, item, action, 4, 0, seen);
        done = args->width / 4 * 4;
    }
    if (done < args->width)
        walk(args, item, action, 1, done, seen);
}

INLINE void strided_item(const KernelArgs *args, uint32_t item)
{
    Seen seen = {0, 0, 0, 0, 0};
    walk_region(args, item, ACTION_COPY, &seen);
}

INLINE void pattern_item(const KernelArgs *args, uint32_t item)
{
    Seen seen = {0, 0, 0, 0, 0};
    /* A fill of a few MiB is over in 2 us, of which finding the way through walk_region would be 5%. */
    if (__builtin_expect((args->rows == 1) & ((args->dst | args->width) % VECTOR_BYTES == 0), 1)) {
        Share share = share_of(args->width / VECTOR_BYTES, item, args->items);
        for (uint64_t i = share.first; i < share.end; i += share.step)
            act(args, ACTION_WRITE, VECTOR_BYTES, 0, i * VECTOR_BYTES, &seen);
    } else if (__builtin_expect(
                   ((args->dst | args->width | args->dst_pitch) % VECTOR_BYTES | args->pattern.step) == 0,
                   1)) {
        /* Rows of one value, which the compiler then works out only once. */
        KernelArgs constant = *args;
        constant.pattern.step = 0;
        walk(&constant, item, ACTION_WRITE, VECTOR_BYTES, 0, &seen);
    } else {
        walk_region(args, item, ACTION_WRITE, &seen);
    }
}

INLINE void check_item(const KernelArgs *args, uint32_t item)
{
    Seen seen = {0, 0, 0, 0, 0};
    walk_region(args, item, ACTION_CHECK, &seen);
    add_to_tally(args, item, &seen);
}

/*
 * The loop of copy and read: all the loads of a step are issued before any is used, to keep a long link full.
 * Returns the bytes that whole, aligned vectors cover.
 */
INLINE uint64_t stream(const KernelArgs *args, uint32_t item, int stores, Seen *seen)
{
    uint64_t vectors = (args->dst | args->src) % VECTOR_BYTES == 0 ? args->width / VECTOR_BYTES : 0;
    Share share = share_of(vectors, item, args->items);
    uint64_t step = share.step * VECTOR_BYTES;
    uint64_t end = share.end * VECTOR_BYTES;
    uint64_t at = share.first * VECTOR_BYTES;
    int in_runs = IN_RUNS && (stores || READS_IN_RUNS);
    uint64_t gap = in_runs && at < end ? (end - at) / (UNROLL * step) * step : step;
    uint64_t stop = in_runs && at < end ? at + UNROLL * gap : end;
    Vector sum = {0};
    for (; at + (UNROLL - 1) * gap < stop; at += in_runs ? step : UNROLL * step) {
        Vector held[UNROLL];
#pragma GCC unroll 8
        for (unsigned i = 0; i < UNROLL; i++)
            held[i] = AT(Vector, args->src + at + i * gap);
#pragma GCC unroll 8
        for (unsigned i = 0; i < UNROLL; i++) {
            if (stores)
                STORE_VECTOR(args->dst + at + i * gap, held[i]);
            sum += held[i];
        }
        seen->examined += (uint64_t)UNROLL * VECTOR_BYTES;
    }
    for (at = in_runs ? at + (UNROLL - 1) * gap : at; at < end; at += step) {
        Vector held = AT(Vector, args->src + at);
        if (stores)
            STORE_VECTOR(args->dst + at, held);
        sum += held;
        seen->examined += VECTOR_BYTES;
    }
#pragma GCC unroll 8
    for (unsigned i = 0; i < VECTOR_WORDS; i++)
        seen->sum += sum[i];
    return vectors * VECTOR_BYTES;
}

INLINE void copy_bytes(const KernelArgs *args, uint32_t item, uint64_t start, uint64_t end)
{
    Seen seen = {0, 0, 0, 0, 0};
    Share share = share_of(end - start, item, args->items);
    for (uint64_t i = share.first; i < share.end; i += share.step)
        act(args, ACTION_COPY, 1, 0, start + i, &seen);
}

INLINE void copy_item(const KernelArgs *args, uint32_t item)
{
    /* Ends that are off a vector's boundary by the same amount reach one after a few bytes. */
    KernelArgs body = *args;
    uint64_t head = (0 - args->dst) % VECTOR_BYTES;
    if (__builtin_expect(head != 0 && head < args->width, 0)) {
        copy_bytes(args, item, 0, head);
        body.dst += head;
        body.src += head;
        body.width -= head;
    }
    Seen seen = {0, 0, 0, 0, 0};
    copy_bytes(&body, item, stream(&body, item, 1, &seen), body.width);
}

INLINE void read_item(const KernelArgs *args, uint32_t item)
{
    Seen seen = {0, 0, 0, 0, 0};
    uint64_t done = stream(args, item, 0, &seen);
    Share rest = share_of(args->width - done, item, args->items);
    for (uint64_t i = rest.first; i < rest.end; i += rest.step) {
        seen.sum += load_unit(args->src + done + i, 1) << ((done + i) % 8 * 8);
        seen.examined++;
    }
    add_to_tally(args, item, &seen);
}

INLINE void chain_item(const KernelArgs *args, uint32_t item)
{
    Share cells = share_of(args->rows, item, args->items);
    for (uint64_t i = cells.first; i < cells.end; i += cells.step)
        AT(Word, args->dst + i * args->dst_pitch) = CHAIN_NEXT(i, args->rows);
}

INLINE void chase_item(const KernelArgs *args, uint32_t item)
{
    if (item != 0)
        return;
    Seen seen = {0, 0, 0, 0, 0};
    for (uint64_t index = args->pattern.even; seen.examined < args->width; seen.examined++) {
        /* The mask keeps a damaged link inside the buffer; the sum still shows the damage. */
        index = AT(volatile Word, args->src + (index & (args->rows - 1)) * args->src_pitch);
        seen.sum += index;
    }
    add_to_tally(args, item, &seen);
}

INLINE void collect_item(const KernelArgs *args, uint32_t item)
{
    Share words = share_of(args->width / 8, item, args->items);
    for (uint64_t i = words.first; i < words.end; i += words.step) {
        AT(Word, args->dst + i * 8) = AT(Word, args->src + i * 8);
        AT(Word, args->src + i * 8) = 0;
    }
}

KERNEL_LIST(DEFINE_KERNEL)

#if defined(__NVPTX__)
/* Two copies of one length. Each item works for both, so that writes to a link wait for its reads. */
ENTRY void rocm_bw_exchange(KernelArgs there, KernelArgs back)
{
    uint32_t item = (uint32_t)ITEM_INDEX;
    uint64_t head = (0 - there.dst) % VECTOR_BYTES;
    uint64_t phases = (there.dst ^ there.src) | (there.dst ^ back.dst) | (there.dst ^ back.src);
    if (phases % VECTOR_BYTES != 0 || head > there.width)
        head = there.width;
    uint64_t end = head + (there.width - head) / VECTOR_BYTES * VECTOR_BYTES;
    uint64_t step = there.items * VECTOR_BYTES;
    for (uint64_t at = head + (uint64_t)item * VECTOR_BYTES; at < end; at += EXCHANGE_UNROLL * step) {
        Vector held[EXCHANGE_UNROLL][2];
#pragma GCC unroll 8
        for (unsigned i = 0; i < EXCHANGE_UNROLL; i++)
            if (at + i * step < end) {
                held[i][0] = AT(Vector, there.src + at + i * step);
                held[i][1] = AT(Vector, back.src + at + i * step);
            }
#pragma GCC unroll 8
        for (unsigned i = 0; i < EXCHANGE_UNROLL; i++)
            if (at + i * step < end) {
                STORE_VECTOR(back.dst + at + i * step, held[i][1]);
                STORE_VECTOR(there.dst + at + i * step, held[i][0]);
            }
    }
    copy_bytes(&there, item, 0, head);
    copy_bytes(&back, item, 0, head);
    copy_bytes(&there, item, end, there.width);
    copy_bytes(&back, item, end, there.width);
}
#endif

#if !ON_GPU
#include "kernels/host.h"

#define KERNEL_ENTRY(id, name) [KERNEL_##id] = rocm_bw_##name,
const HostKernels HOST_KERNELS = {.run = {KERNEL_LIST(KERNEL_ENTRY)}};
#endif
