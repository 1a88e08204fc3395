#include "model/log/state.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LETTERS_WITH_VALUE "sdbkKmirw"

/* The smallest of a list, which is the one that a matrix shows. A number alone counts `unit` bytes. */
static uint64_t smallest_size(const char *list, uint64_t unit)
{
    static const char prefixes[] = "KMG";
    double smallest = 0;
    for (const char *at = list; at && isdigit((unsigned char)*at);
         at = strchr(at, ',') ? strchr(at, ',') + 1 : nullptr) {
        char *end;
        double bytes = strtod(at, &end);
        const char *prefix = *end ? strchr(prefixes, toupper((unsigned char)*end)) : nullptr;
        bytes *= (double)(prefix ? KIB << 10 * (prefix - prefixes) : unit);
        if (bytes < (double)INT64_MAX && (smallest == 0 || bytes < smallest))
            smallest = bytes;
    }
    return (uint64_t)smallest;
}

/* Ours alone. */
static void take_long_option(Launch *launch, const char *name, const char *value)
{
    Transfer *model = &launch->model;
    if (strcmp(name, "engine") == 0)
        model->engine = (Engine)MAX(names_find(engine_names, value), 0);
    else if (strcmp(name, "by") == 0)
        model->by = (By)MAX(names_find(by_names, value), 0);
    else if (strcmp(name, "memory") == 0)
        model->memory = (MemoryKind)MAX(names_find(memory_kind_names, value), 0);
    else if (strcmp(name, "sizes") == 0 || strcmp(name, "megabytes") == 0)
        model->bytes = smallest_size(value, name[0] == 'm' ? MIB : 1);
    else if (strcmp(name, "offset") == 0)
        model->offset = smallest_size(value, 1);
    else if (strcmp(name, "host-clock") == 0)
        launch->clock = CLOCK_BY_HOST;
    launch->concurrent |= strncmp(name, "concurrent", strlen("concurrent")) == 0;
    launch->version_only |= strcmp(name, "version") == 0;
}

static void take_letters(Launch *launch, const char *letters, const char *next_word)
{
    for (const char *at = letters; *at; at++) {
        launch->concurrent |= *at == 'k' || *at == 'K';
        launch->version_only |= *at == 'q';
        if (*at == 'c')
            launch->clock = CLOCK_BY_HOST;
        if (*at == 'm')
            launch->model.bytes = smallest_size(at[1] ? at + 1 : next_word, MIB);
        if (strchr(LETTERS_WITH_VALUE, *at))
            return;
    }
}

Launch launch_read(const char *command_line)
{
    Launch launch = {.model = {.via = UNKNOWN}, .clock = CLOCK_BY_DEVICE};
    char words[sizeof((Report *)0)->command_line];
    TEXT_SET(words, command_line);
    char *rest = words;
    for (char *word = strsep(&rest, " "), *next; word; word = next) {
        next = strsep(&rest, " ");
        if (word[0] == '-' && word[1] == '-') {
            char *value = word + 2;
            const char *name = strsep(&value, "=");
            take_long_option(&launch, name, value ? value : next);
        } else if (word[0] == '-') {
            take_letters(&launch, word + 1, next);
        }
    }
    if (launch.model.engine == ENGINE_STAGED)
        launch.model.memory = MEMORY_PAGEABLE;
    return launch;
}
