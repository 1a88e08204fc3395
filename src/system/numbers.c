#include "system/numbers.h"

#include "model/record.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool leading_number(const char *text, uint64_t *value)
{
    char *end = nullptr;
    errno = 0;
    *value = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return isdigit((unsigned char)text[0]) && errno == 0 && (!*end || isspace((unsigned char)*end));
}

bool keyed_number(const char *text, const char *key, uint64_t *value)
{
    size_t length = strlen(key);
    for (const char *at = text; (at = strstr(at, key)); at += length) {
        size_t gap = strspn(at + length, " \t:");
        if ((at == text || at[-1] == '\n') && gap > 0)
            return leading_number(at + length + gap, value);
    }
    return false;
}

int64_t keyed_int64(const char *text, const char *key)
{
    uint64_t value = 0;
    return keyed_number(text, key, &value) && value <= INT64_MAX ? (int64_t)value : UNKNOWN;
}

int keyed_int(const char *text, const char *key)
{
    int64_t value = keyed_int64(text, key);
    return value <= INT_MAX ? (int)value : UNKNOWN;
}

bool keyed_lines_are_sound(const char *text)
{
    uint64_t value = 0;
    for (; *(text += strspn(text, " \t\r\n")); text += strcspn(text, "\n")) {
        text += strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789_");
        size_t gap = strspn(text, " \t");
        if (gap == 0 || !leading_number(text + gap + (text[gap] == '-'), &value))
            return false;
    }
    return true;
}

int numbered_name(const char *name, const char *prefix)
{
    uint64_t value = 0;
    size_t length = strlen(prefix);
    bool numbered = strncmp(name, prefix, length) == 0 && leading_number(name + length, &value);
    return numbered && value <= INT_MAX ? (int)value : UNKNOWN;
}
