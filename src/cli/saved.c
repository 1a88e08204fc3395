#include "cli/saved.h"

#include "judge/judge.h"
#include "model/report_file.h"

#include <errno.h>
#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool saved_load(const char *path, Report *report, Error *error)
{
    if (!report_load(strcmp(path, "-") == 0 ? "/dev/stdin" : path, report, error))
        return false;
    bool is_comparison = strcmp(report->command, "compare") == 0;
    if (report->environment.log_version[0] && !is_comparison)
        judge_report(report);
    return true;
}

bool saved_load_measured(const char *path, Report *report, Error *error)
{
    if (!saved_load(path, report, error))
        return false;
    if (strcmp(report->command, "compare") != 0)
        return true;
    report_free(report);
    return error_set(error, "this is a comparison; name the results that it was made from");
}

static bool add_path(Paths *paths, const char *path, Error *error)
{
    if (paths->count == SAVED_FILES_MAX)
        return error_set(error, "more than %d files, which is the limit", SAVED_FILES_MAX);
    *APPEND(paths->items, paths->count) = text_copy(path);
    return true;
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strverscmp((*a)->fts_name, (*b)->fts_name);
}

/* A page is most likely the last comparison of this very folder. */
static bool is_passed_over(const FTSENT *entry)
{
    return entry->fts_level > 0 && (entry->fts_name[0] == '.' ||
                                    (entry->fts_info == FTS_F && fnmatch("*.html", entry->fts_name, 0) == 0));
}

/* What cannot be examined is listed too, so that its reader says why. Links to folders are not followed. */
static bool add_folder(Paths *paths, const char *folder, Error *error)
{
    int before = paths->count;
    FTS *walk =
        fts_open((char *[]){(char *)folder, nullptr}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
    if (!walk)
        return error_set(error, "%s: %s", folder, strerror(errno));
    bool fits = true;
    for (FTSENT *entry; fits && (entry = fts_read(walk));) {
        struct stat status;
        if (is_passed_over(entry))
            fts_set(walk, entry, FTS_SKIP);
        else if (entry->fts_info == FTS_DNR || stat(entry->fts_path, &status) != 0 || S_ISREG(status.st_mode))
            fits = add_path(paths, entry->fts_path, error);
    }
    fts_close(walk);
    paths->from_folder = true;
    return fits && (paths->count > before || error_set(error, "%s: the folder has no files", folder));
}

bool saved_list(const char *const *operands, int count, Paths *paths, Error *error)
{
    *paths = (Paths){};
    for (int i = 0; i < count; i++) {
        struct stat status;
        bool is_folder = stat(operands[i], &status) == 0 && S_ISDIR(status.st_mode);
        if (!(is_folder ? add_folder : add_path)(paths, operands[i], error))
            return false;
    }
    return true;
}

void saved_free_paths(Paths *paths)
{
    for (int i = 0; i < paths->count; i++)
        free(paths->items[i]);
    free((void *)paths->items);
}
