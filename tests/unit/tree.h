/* A folder that stands for "/", made from a list of files. */
#pragma once

#include "base/text.h"
#include "unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* `files` holds a path and its text, then the next, and ends with nullptr. */
static inline void tree_write(const char *root, const char *const *files)
{
    for (; *files; files += 2) {
        char path[256];
        TEXT_FORMAT(path, "%s/%s", root, files[0]);
        for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
            *slash = '\0';
            mkdir(path, 0700);
        }
        FILE *file = fopen(path, "w");
        assert_true(file && fputs(files[1], file) >= 0 && fclose(file) == 0);
    }
}

#define TREE_WRITE(root, ...) tree_write((root), (const char *const[]){__VA_ARGS__, nullptr})

static inline Phrase tree_make()
{
    Phrase root = {"/tmp/rocm-bw-tree-XXXXXX"};
    assert_non_null(mkdtemp(root.text));
    return root;
}

static inline int tree_remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

static inline void tree_remove(const char *root)
{
    nftw(root, tree_remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
