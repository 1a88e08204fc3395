/* Saves what `topo` reads, by reading it again through a root that records. */
#include "system/system.h"
#include "system/topology.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <ftw.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDERS_MAX 16

bool system_can_capture(const char *folder, Error *error)
{
    if (fnmatch("*.@(tar|tar.??|tar.zst|tgz|zip)", folder, FNM_EXTMATCH) == 0)
        return error_set(error, "%s: a capture is a folder, not an archive; name a folder, then pack it",
                         folder);
    DIR *entries = opendir(folder);
    if (!entries && errno == ENOENT && folder[0]) {
        char parent[PATH_MAX];
        snprintf(parent, sizeof parent, "%s", folder);
        return access(dirname(parent), W_OK) == 0 ||
               error_set(error, "cannot make %s: %s", folder, strerror(errno));
    }
    if (!entries)
        return error_set(error, "%s: %s", folder, strerror(errno));
    bool empty = true;
    for (const struct dirent *entry; empty && (entry = readdir(entries));)
        empty = strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0;
    closedir(entries);
    if (empty && access(folder, W_OK) != 0)
        return error_set(error, "cannot write in %s: %s", folder, strerror(errno));
    return empty || error_set(error, "%s is not empty; name a new or an empty folder", folder);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    remove(path);
    return 0;
}

/* Only what a capture is made of, in case something else has arrived meanwhile. */
static void remove_capture(const char *folder)
{
    static const char *const tops[] = {"sys", "proc", CAPTURE_NOTES};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s", folder, tops[i]);
        nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
    }
}

static void record(Recorder *recorder, const Report *report)
{
    json_t *json = report_to_json(report);
    json_object_set_new(json, "command_line", json_null());
    json_object_set_new(json_object_get(json, "machine"), "hostname", json_null());
    char *text = json_dumps(json, JSON_COMPACT);
    recorder_add_file(recorder, "/" CAPTURE_REPORT, text ? text : "");
    free(text);

    Folder root = folder_root("/");
    root.recorder = recorder;
    Report copy;
    Error error;
    if ((!report_from_json(json, &copy, &error) || !topology_read(&root, &copy, &error)) && !recorder->failed)
        *recorder = (Recorder){.failed = true, .error = error};
    report_free(&copy);
    json_decref(json);
}

bool system_capture(const char *folder, const Report *report, Error *error)
{
    bool made = mkdir(folder, 0777) == 0;
    if (!made && errno != EEXIST)
        return error_set(error, "cannot make %s: %s", folder, strerror(errno));
    if (!system_can_capture(folder, error))
        return false;
    Recorder recorder = {.destination = folder};
    record(&recorder, report);
    if (!recorder.failed)
        return true;
    remove_capture(folder);
    if (made)
        rmdir(folder);
    *error = recorder.error;
    return false;
}
