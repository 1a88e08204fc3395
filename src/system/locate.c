#include "system/locate.h"

#include "base/text.h"
#include "model/record.h"
#include "system/recorder.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define WRAPPERS_MAX 8

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool is_capture(const Folder *folder)
{
    static Names tops = {"sys", "proc", "kfd", "topology", "nodes", CAPTURE_NOTES, nullptr};
    Listing listing;
    bool found = false;
    folder_list(folder, &listing);
    for (int i = 0; i < listing.count; i++)
        found |= names_find(tops, listing.names[i]) != UNKNOWN ||
                 numbered_name(listing.names[i], "card") != UNKNOWN;
    listing_free(&listing);
    return found;
}

static bool names_an_archive(const char *name)
{
    return strstr(name, ".tar") || ends_with(name, ".tgz") || ends_with(name, ".zip");
}

/* Steps into the only folder inside, whatever files lie beside it. Otherwise it may leave a hint. */
static bool unwrap(Folder *folder, Error *hint)
{
    Listing listing;
    Folder only = *folder;
    int count = 0;
    folder_list(folder, &listing);
    for (int i = listing.count - 1; i >= 0; i--) {
        const char *name = listing.names[i];
        Folder entry = folder_enter(folder, "%s", name);
        struct stat status;
        if (stat(entry.path, &status) == 0 && S_ISDIR(status.st_mode) && strcmp(name, "__MACOSX") != 0) {
            only = entry;
            count++;
            if (is_capture(&entry))
                error_set(hint, NO_GPU_FILES ", but in folders below; name one, such as %s", entry.path);
        } else if (names_an_archive(name) && !hint->message[0]) {
            error_set(hint, NO_GPU_FILES ", only the archive %s; unpack that first (tar xf)", name);
        }
    }
    listing_free(&listing);
    if (count == 1)
        *folder = folder_root(only.path);
    return count == 1;
}

bool locate_capture(const char *path, Folder *capture, Error *error)
{
    char real[PATH_MAX];
    if (!realpath(path, real))
        return error_set(error, "%s", strerror(errno));
    if (strlen(real) > sizeof capture->path / 2)
        return error_set(error, "the path is too long");
    *capture = folder_root(real);
    if (folder_is_live(capture))
        return true;
    Listing listing;
    if (!folder_list(capture, &listing))
        return error_set(error, "%s", strerror(errno));
    listing_free(&listing);
    if (!is_capture(capture) && (ends_with(real, "/sys") || ends_with(real, "/nodes"))) {
        *strrchr(real, '/') = '\0';
        *capture = folder_root(real);
    }
    for (int depth = 0; depth < WRAPPERS_MAX && !is_capture(capture); depth++) {
        error->message[0] = '\0';
        if (!unwrap(capture, error))
            return !error->message[0];
    }
    return true;
}
