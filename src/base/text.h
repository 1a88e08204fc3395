/* Text in fixed arrays: always terminated, cut at a character's end, and valid UTF-8. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* Bytes that are not UTF-8 become '?'. Control characters stay: each format escapes them its own way. */
[[gnu::format(printf, 3, 0)]]
void text_vformat(char *text, size_t size, const char *format, va_list arguments);
[[gnu::format(printf, 3, 4)]]
void text_format(char *text, size_t size, const char *format, ...);

/* Adds to the end of what `text` holds. */
[[gnu::format(printf, 3, 4)]]
void text_append(char *text, size_t size, const char *format, ...);

/* On the heap, byte for byte. */
char *text_copy(const char *text);

#define TEXT_FORMAT(array, ...) text_format((array), sizeof(array), __VA_ARGS__)
#define TEXT_APPEND(array, ...) text_append((array), sizeof(array), __VA_ARGS__)
#define TEXT_SET(array, value) TEXT_FORMAT(array, "%s", (value))

/* A few words returned by value, for use as `text_bytes(n).text` within one expression. */
typedef struct Phrase {
    char text[96];
} Phrase;

/* Seconds since 1970 as RFC 3339, in UTC. */
Phrase text_time(int64_t seconds);

/* "64 MiB", "1.5 GiB", "17 bytes". */
Phrase text_bytes(uint64_t bytes);
