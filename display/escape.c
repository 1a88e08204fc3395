#include "display/escape.h"

#include "base/memory.h"

#include <stdio.h>
#include <string.h>

#define SPELT_MAX sizeof "\\u202e"

static bool is_continuation(unsigned char byte)
{
    return (byte & 0xC0) == 0x80;
}

/* The length in bytes of the control character at `at`, with its code; 0 for any other character. */
static int control_at(const unsigned char *at, unsigned *code)
{
    *code = at[0];
    if (at[0] < 0x20 || at[0] == 0x7F)
        return 1;
    if (at[0] == 0xC2 && at[1] >= 0x80 && at[1] <= 0x9F) {
        *code = at[1];
        return 2;
    }
    if (at[0] != 0xE2 || !is_continuation(at[1]) || !is_continuation(at[2]))
        return 0;
    /* Unicode's line and paragraph separators, and its bidirectional embeddings, overrides and isolates. */
    *code = 0x2000U | (at[1] & 0x3FU) << 6 | (at[2] & 0x3FU);
    return (*code >= 0x2028 && *code <= 0x202E) || (*code >= 0x2066 && *code <= 0x2069) ? 3 : 0;
}

char *escape_controls(const char *text)
{
    char *safe = allocate(strlen(text) + 1, SPELT_MAX);
    char *end = safe;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        unsigned code;
        int length = control_at(at, &code);
        if (length == 0)
            *end++ = (char)*at;
        else if (code == '\n' || code == '\r' || code == '\t')
            *end++ = ' ';
        else
            end += snprintf(end, SPELT_MAX, length == 1 ? "\\x%02x" : "\\u%04x", code & 0xFFFFU);
        at += MAX(length, 1);
    }
    return safe;
}

int escape_width(const char *text)
{
    int width = 0;
    for (; *text; text++)
        width += !is_continuation((unsigned char)*text);
    return width;
}
