/* A file that is written whole or not at all: beside its place, then renamed. */
#pragma once

#include "base/error.h"

#include <limits.h>
#include <stdio.h>

typedef struct Replacement {
    FILE *stream;
    char path[PATH_MAX];      /* where a symbolic link leads */
    char temporary[PATH_MAX]; /* empty for a device or a pipe, which is written in place */
} Replacement;

/* Whether replace_begin would succeed now. Leaves nothing behind. */
[[nodiscard]] bool replace_check(const char *path, Error *error);

/*
 * On success, write to `stream` and call replace_commit. A file that is there keeps its permissions. An
 * SQLite database is refused.
 */
[[nodiscard]] bool replace_begin(Replacement *file, const char *path, Error *error);

/* Closes the stream. If any write failed, the old file stays as it was. */
[[nodiscard]] bool replace_commit(Replacement *file, Error *error);
