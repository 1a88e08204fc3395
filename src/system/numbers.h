/* Numbers as the kernel writes them. */
#pragma once

#include <stdint.h>

/* Decimal or 0x hexadecimal, with no sign, and followed by white space or nothing. */
bool leading_number(const char *text, uint64_t *value);

/* The number after `key` at the start of a line; spaces and a colon may stand between. */
bool keyed_number(const char *text, const char *key, uint64_t *value);

/* The same, or UNKNOWN where it is absent or does not fit. */
int64_t keyed_int64(const char *text, const char *key);
int keyed_int(const char *text, const char *key);

/* Whether every line that is not blank is a name and a number. */
bool keyed_lines_are_sound(const char *text);

/* N for a name that is `prefix` and then the digits of N; else UNKNOWN. */
int numbered_name(const char *name, const char *prefix);
