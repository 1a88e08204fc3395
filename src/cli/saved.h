/* Saved results, as the user names them. */
#pragma once

#include "model/report.h"

/* "-" is standard input. A log has no verdicts, so it is judged. The error does not name the file. */
[[nodiscard]] bool saved_load(const char *path, Report *report, Error *error);

#define SAVED_FILES_MAX 100000

typedef struct Paths {
    char **items;
    int count;
    bool from_folder;
} Paths;

/* The operands in order, each folder replaced by the files in and below it that are not hidden, by name. */
[[nodiscard]] bool saved_list(const char *const *operands, int count, Paths *paths, Error *error);
void saved_free_paths(Paths *paths);

/* As saved_load, but refuses a comparison, which holds no measurements of its own. */
[[nodiscard]] bool saved_load_measured(const char *path, Report *report, Error *error);
