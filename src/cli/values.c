#include "cli/values.h"

#include "base/clock.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define ITEM_LENGTH_MAX 63
#define FRACTION_DIGITS_MAX 9
#define DURATION_MAX_NS (NS_PER_S * 86400 * 3650)

bool value_count(const char *text, uint64_t *value, Error *error)
{
    if (!text[0] || text[strspn(text, DIGITS)])
        return error_set(error, "'%s' is not a whole number", text);
    errno = 0;
    *value = strtoull(text, nullptr, 10);
    return (errno == 0 && *value <= INT64_MAX) || error_set(error, "'%s' is too large", text);
}

bool value_count_within(const char *text, uint64_t least, uint64_t most, uint64_t *value, Error *error)
{
    return (value_count(text, value, error) && *value >= least && *value <= most) ||
           error_set(error, "'%s' is not a whole number from %" PRIu64 " to %" PRIu64, text, least, most);
}

/* A decimal, exactly: digits / divisor. */
typedef struct Decimal {
    __uint128_t digits;
    uint64_t divisor;
    const char *unit; /* the text that follows */
} Decimal;

/* Too many digits saturate, at a number that is out of range under any unit and overflows under none. */
static bool read_decimal(const char *text, Decimal *decimal)
{
    const __uint128_t ceiling = (__uint128_t)1 << 100;
    *decimal = (Decimal){.divisor = 1};
    const char *point = nullptr;
    const char *at = text;
    for (; isdigit((unsigned char)*at) || (*at == '.' && !point); at++) {
        if (*at == '.') {
            point = at;
            continue;
        }
        if (point && at - point > FRACTION_DIGITS_MAX)
            return false;
        decimal->digits = MIN(decimal->digits * 10 + (unsigned)(*at - '0'), ceiling);
        decimal->divisor *= point ? 10 : 1;
    }
    decimal->unit = at + (*at == ' ' && at[1]);
    return at > text && at[-1] != '.';
}

/* False if the product is above `most`. */
static bool scale_decimal(const Decimal *decimal, uint64_t scale, uint64_t most, __uint128_t *product)
{
    return !ckd_mul(product, decimal->digits, scale) && *product / decimal->divisor <= most;
}

/* 0 for an unknown unit. */
static uint64_t size_unit(const char *unit)
{
    static const char prefixes[] = "kmgtpe";
    if (!unit[0] || strcasecmp(unit, "b") == 0)
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)unit[0]));
    bool known = !unit[1] || strcasecmp(unit + 1, "b") == 0 || strcasecmp(unit + 1, "i") == 0 ||
                 strcasecmp(unit + 1, "ib") == 0;
    return prefix && known ? KIB << (10 * (prefix - prefixes)) : 0;
}

bool value_size(const char *text, uint64_t *bytes, Error *error)
{
    Decimal decimal;
    __uint128_t product;
    if (!read_decimal(text, &decimal) || size_unit(decimal.unit) == 0)
        return error_set(error, "'%s' is not a size, such as 4096, 4K or 64MiB", text);
    if (!scale_decimal(&decimal, size_unit(decimal.unit), INT64_MAX, &product))
        return error_set(error, "'%s' is too large", text);
    if (product == 0 || product % decimal.divisor != 0)
        return error_set(error, "'%s' is not a whole number of bytes above 0", text);
    *bytes = (uint64_t)(product / decimal.divisor);
    return true;
}

bool value_mebibytes(const char *text, uint64_t *bytes, Error *error)
{
    uint64_t mebibytes = 0;
    if (!value_count(text, &mebibytes, error) || mebibytes == 0)
        return error_set(error, "'%s' is not a whole number of MiB above 0; --sizes takes units", text);
    *bytes = mebibytes * MIB;
    return mebibytes <= INT64_MAX / MIB || error_set(error, "'%s' is too large", text);
}

bool value_duration(const char *text, int64_t *ns, Error *error)
{
    static const struct {
        const char *name;
        uint64_t ns;
    } units[] = {
        {"", NS_PER_S},       {"ms", NS_PER_MS},      {"s", NS_PER_S},
        {"m", 60 * NS_PER_S}, {"h", 3600 * NS_PER_S}, {"d", 86400 * NS_PER_S},
    };
    Decimal decimal;
    bool number = read_decimal(text, &decimal);
    for (size_t i = 0; number && i < COUNT_OF(units); i++) {
        __uint128_t product;
        if (strcasecmp(decimal.unit, units[i].name) != 0)
            continue;
        if (!scale_decimal(&decimal, units[i].ns, DURATION_MAX_NS, &product))
            return error_set(error, "'%s' is more than ten years", text);
        *ns = (int64_t)(product / decimal.divisor);
        if (*ns > 0)
            return true;
    }
    return error_set(error, "'%s' is not a number of seconds above 0", text);
}

bool value_list(const char *text, ValueReader *read, NumberList *list, Error *error)
{
    for (const char *at = text;; at++) {
        size_t length = strcspn(at, ",");
        if (length == 0)
            return error_set(error, "'%s' has an empty item", text);
        if (length > ITEM_LENGTH_MAX)
            return error_set(error, "'%.20s...' is too long", at);
        if (list->count == LIST_ITEMS_MAX)
            return error_set(error, "a list holds at most %d items", LIST_ITEMS_MAX);
        char item[ITEM_LENGTH_MAX + 1] = "";
        memcpy(item, at, length);
        uint64_t value = 0;
        if (!read(item, &value, error))
            return strcmp(item, text) == 0 ? false : error_set(error, "in '%.99s', %s", text, error->message);
        *APPEND(list->items, list->count) = value;
        at += length;
        if (!*at)
            return true;
    }
}

/* Letters added, dropped, changed or swapped. Both words are at most ITEM_LENGTH_MAX long. */
static size_t edit_distance(const char *typed, const char *word)
{
    size_t rows = strlen(typed);
    size_t columns = strlen(word);
    unsigned char cost[ITEM_LENGTH_MAX + 1][ITEM_LENGTH_MAX + 1] = {};
    for (size_t i = 0; i <= rows; i++)
        for (size_t k = 0; k <= columns; k++) {
            size_t least = MAX(i, k);
            if (i > 0 && k > 0) {
                least = cost[i - 1][k - 1] + (tolower((unsigned char)typed[i - 1]) != word[k - 1] ? 1U : 0U);
                least = MIN(least, MIN(cost[i - 1][k], cost[i][k - 1]) + 1U);
            }
            if (i > 1 && k > 1 && typed[i - 1] == word[k - 2] && typed[i - 2] == word[k - 1])
                least = MIN(least, cost[i - 2][k - 2] + 1U);
            cost[i][k] = (unsigned char)least;
        }
    return cost[rows][columns];
}

const char *value_nearest(const char *typed, const char *const *words, int count)
{
    size_t length = strlen(typed);
    if (length == 0 || length > ITEM_LENGTH_MAX)
        return nullptr;
    const char *nearest = nullptr;
    size_t best = SIZE_MAX;
    for (int i = 0; i < count; i++) {
        size_t distance = edit_distance(typed, words[i]);
        bool same_start = strncasecmp(typed, words[i], MIN(length, strlen(words[i]))) == 0;
        size_t rank = same_start ? distance : distance + ITEM_LENGTH_MAX;
        if (rank < best && (same_start || distance <= (length + 2) / 3)) {
            best = rank;
            nearest = words[i];
        }
    }
    return nearest;
}
