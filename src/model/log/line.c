#include "model/log/line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DIGITS "0123456789"
#define NUMBER_LENGTH_MAX 24

/* ECMA-48: a control sequence ends at a final byte, and a window title at a bell or a second escape. */
static const char *skip_escape(const char *at)
{
    if (at[1] == ']')
        return at + 1 + strcspn(at + 1, "\a\033\n");
    if (at[1] != '[')
        return at + 1 + (at[1] == '(' && at[2] > ' ' ? 2 : at[1] > ' ');
    for (at += 2; *at >= ' ' && *at < '@';)
        at++;
    return at + (*at >= '@');
}

/* The bytes of the space at `at`; web pages use the one that does not break. */
static int space_length(const char *at)
{
    return at[0] == '\xC2' && at[1] == '\xA0' ? 2 : (unsigned char)at[0] <= ' ';
}

/* A lone carriage return ends a line too, since what follows it was drawn over what came before. */
static size_t clean(Line *line)
{
    const char *at = line->rest;
    size_t length = 0;
    while (*at && *at != '\n' && *at != '\r') {
        if (*at == '\033') {
            at = skip_escape(at);
            continue;
        }
        int space = space_length(at);
        if (length + 1 < sizeof line->text && (!space || (length > 0 && line->text[length - 1] != ' ')))
            line->text[length++] = (char)(space ? ' ' : *at);
        at += MAX(space, 1);
    }
    line->unfinished = !*at;
    line->rest = at;
    length -= length > 0 && line->text[length - 1] == ' ';
    line->text[length] = '\0';
    return length;
}

bool line_next(Line *line)
{
    size_t length = 0;
    line->number = MAX(line->number, 1);
    while (length == 0) {
        for (; *line->rest == '\n' || *line->rest == '\r'; line->rest++)
            line->number += *line->rest == '\n';
        if (!*line->rest)
            return false;
        length = clean(line);
    }
    memcpy(line->spelt, line->text, length + 1);
    line->word_count = 0;
    for (char *rest = line->spelt; rest;)
        line->words[line->word_count++] = strsep(&rest, " ");
    return true;
}

const char *line_after(const Line *line, const char *phrase)
{
    const char *found = strcasestr(line->text, phrase);
    if (!found)
        return nullptr;
    found += strlen(phrase);
    return found + (*found == ' ');
}

int line_find_word(const Line *line, const char *word)
{
    for (int i = 0; i < line->word_count; i++)
        if (strcasecmp(line->words[i], word) == 0)
            return i;
    return UNKNOWN;
}

double word_number(const char *word)
{
    size_t whole = strspn(word, DIGITS);
    size_t length = whole + (word[whole] == '.' ? 1 + strspn(word + whole + 1, DIGITS) : 0);
    return whole > 0 && !word[length] && length <= NUMBER_LENGTH_MAX ? strtod(word, nullptr) : NAN;
}

int word_index(const char *text)
{
    long index = strspn(text, DIGITS) > 0 ? strtol(text, nullptr, 10) : DEVICES_MAX;
    return index < DEVICES_MAX ? (int)index : UNKNOWN;
}

uint64_t line_size(const Line *line, int position)
{
    static Names units = {"Bytes", "KB", "MB", nullptr};
    int unit = position + 1 < line->word_count ? names_find(units, line->words[position + 1]) : UNKNOWN;
    if (unit == UNKNOWN)
        return 0;
    double count = word_number(line->words[position]);
    return count <= UINT32_MAX ? (uint64_t)count << 10 * unit : 0;
}
