/* Heap allocation for bookkeeping, which aborts when the heap is exhausted, and byte counts. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/param.h> /* MIN, MAX, roundup */

constexpr uint64_t KIB = UINT64_C(1) << 10;
constexpr uint64_t MIB = UINT64_C(1) << 20;
constexpr uint64_t GIB = UINT64_C(1) << 30;

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define SWAP(a, b)                                                                                           \
    do {                                                                                                     \
        typeof(a) swapped = (a);                                                                             \
        (a) = (b);                                                                                           \
        (b) = swapped;                                                                                       \
    } while (0)

/* Zeroed, and never nullptr, even for a count of 0. */
[[nodiscard, gnu::returns_nonnull]]
void *allocate(size_t count, size_t size);

/* A copy on the heap, never nullptr. */
[[nodiscard, gnu::returns_nonnull]]
void *duplicate(const void *items, size_t count, size_t size);
#define DUPLICATE(items, count) duplicate((items), (size_t)(count), sizeof *(items))

/* Makes room for one more item in an array that has only ever been grown by this function. */
[[nodiscard, gnu::returns_nonnull]]
void *grow(void *items, size_t count, size_t size);

/* Appends an item to a heap array, and gives its address. The item is not initialised. */
#define APPEND(items, count) ((items) = grow((items), (size_t)(count), sizeof *(items)), &(items)[(count)++])
