/* The ways in which an option's text becomes a member of Options. */
#include "cli/options.h"
#include "cli/series.h"

#include <inttypes.h>
#include <string.h>

bool parse_flag(const Option *, const char *, void *member, Error *)
{
    *(bool *)member = true;
    return true;
}

bool parse_text(const Option *option, const char *text, void *member, Error *error)
{
    *(const char **)member = text;
    return text[0] || error_set(error, "%s is empty", option->argument);
}

bool parse_word(const Option *option, const char *text, void *member, Error *error)
{
    *(int *)member = names_find(option->words, text);
    return *(int *)member != UNKNOWN ||
           error_set(error, "'%s' is not one of %s", text, option_argument(option).text);
}

bool parse_words(const Option *option, const char *text, void *member, Error *error)
{
    int *bits = member;
    for (const char *at = text;; at++) {
        Phrase item;
        int word = 0;
        TEXT_FORMAT(item.text, "%.*s", (int)strcspn(at, ","), at);
        parse_word(option, item.text, &word, error);
        if (word == UNKNOWN)
            return false;
        *bits = (*bits == UNKNOWN ? 0 : *bits) | 1 << word;
        at = strchr(at, ',');
        if (!at)
            return true;
    }
}

bool parse_count(const Option *option, const char *text, void *member, Error *error)
{
    return value_count_within(text, option->least, option->most, member, error);
}

bool parse_duration(const Option *, const char *text, void *member, Error *error)
{
    return value_duration(text, member, error);
}

bool parse_sizes(const Option *, const char *text, void *member, Error *error)
{
    return value_list(text, value_size, member, error);
}

bool parse_mebibytes(const Option *, const char *text, void *member, Error *error)
{
    return value_list(text, value_mebibytes, member, error);
}

bool parse_numbers(const Option *option, const char *text, void *member, Error *error)
{
    const NumberList *list = member;
    if (!value_list(text, value_count, member, error))
        return false;
    for (int i = 0; i < list->count && option->most; i++)
        if (list->items[i] < option->least || list->items[i] > option->most)
            return error_set(error, "%" PRIu64 " is not from %" PRIu64 " to %" PRIu64, list->items[i],
                             option->least, option->most);
    return true;
}

bool parse_series(const Option *, const char *text, void *member, Error *error)
{
    return series_read(text, member, error);
}
