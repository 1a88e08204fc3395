/* Numbers, sizes and lists as people type them. An error quotes the text that it could not read. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define LIST_ITEMS_MAX 4096

typedef struct NumberList {
    uint64_t *items;
    int count;
} NumberList;

/* Reads one item of a list. */
typedef bool ValueReader(const char *text, uint64_t *value, Error *error);

/* Decimal digits and nothing else. */
[[nodiscard]] bool value_count(const char *text, uint64_t *value, Error *error);
[[nodiscard]] bool value_count_within(const char *text, uint64_t least, uint64_t most, uint64_t *value,
                                      Error *error);

/* "4096", "4K", "1.5GiB", "64 mb": binary units however spelt; whole bytes, 1 or more, below 2^63. */
[[nodiscard]] bool value_size(const char *text, uint64_t *bytes, Error *error);

/* A whole number of MiB, as bytes. */
[[nodiscard]] bool value_mebibytes(const char *text, uint64_t *bytes, Error *error);

/* Seconds above 0, such as "2.5", or with a unit: "500ms", "30s", "10m", "2h", "7d". */
[[nodiscard]] bool value_duration(const char *text, int64_t *ns, Error *error);

/* Adds the items, which single commas join, to the list. */
[[nodiscard]] bool value_list(const char *text, ValueReader *read, NumberList *list, Error *error);

/* The word among `count` that `typed` is most likely a slip for; nullptr if none is near. */
const char *value_nearest(const char *typed, const char *const *words, int count);
