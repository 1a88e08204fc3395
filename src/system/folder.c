#include "system/folder.h"

#include "base/text.h"
#include "model/record.h"
#include "system/recorder.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LINKS_FOLLOWED_MAX 40 /* as in the kernel */

Folder folder_root(const char *root)
{
    Folder folder = {};
    if (strcmp(root, "/") != 0)
        snprintf(folder.path, sizeof folder.path, "%s", root);
    folder.root_length = strlen(folder.path);
    return folder;
}

bool folder_is_live(const Folder *folder)
{
    return folder->root_length == 0;
}

static bool descend(Folder *folder, const char *name, size_t length)
{
    size_t used = strlen(folder->path);
    if (used + 1 + length >= sizeof folder->path)
        return false;
    snprintf(folder->path + used, sizeof folder->path - used, "/%.*s", (int)length, name);
    return true;
}

static void ascend(Folder *folder)
{
    char *slash = strrchr(folder->path + folder->root_length, '/');
    if (slash)
        *slash = '\0';
}

/* Goes down one name at a time, resolving links itself, so that the path that results holds none. */
static bool walk(Folder *folder, const char *way, int *links_left)
{
    for (size_t length = 0; *way; way += length + (way[length] == '/')) {
        length = strcspn(way, "/");
        if (length <= 2 && strspn(way, ".") == length) {
            if (length == 2)
                ascend(folder);
            continue;
        }
        if (!descend(folder, way, length))
            return false;
        char target[sizeof folder->path];
        ssize_t target_length = readlink(folder->path, target, sizeof target - 1);
        if (target_length < 0)
            continue;
        target[target_length] = '\0';
        ascend(folder);
        if (target[0] == '/')
            folder->path[folder->root_length] = '\0';
        if (--*links_left < 0 || !walk(folder, target, links_left))
            return false;
    }
    return true;
}

Folder folder_enter(const Folder *parent, const char *format, ...)
{
    char way[sizeof parent->path];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(way, sizeof way, format, arguments);
    va_end(arguments);

    Folder child = *parent;
    int links_left = LINKS_FOLLOWED_MAX;
    if (folder_is_live(parent) ? descend(&child, way, strlen(way)) : walk(&child, way, &links_left))
        return child;
    /* A name too long for any file system, with no room left to add to it. */
    memset(child.path + child.root_length, '-', sizeof child.path - 1 - child.root_length);
    child.path[sizeof child.path - 1] = '\0';
    return child;
}

Folder folder_follow(const Folder *parent, const char *name)
{
    Folder link = folder_enter(parent, "%s", name);
    char real[PATH_MAX];
    if (!folder_is_live(parent) || !realpath(link.path, real) || strcmp(real, link.path) == 0)
        return link;
    recorder_add_link(parent->recorder, link.path, real);
    TEXT_SET(link.path, real);
    return link;
}

bool folder_link_name(const Folder *folder, const char *name, char *text, size_t size)
{
    Folder link = *folder;
    char target[sizeof link.path] = "/";
    if (!descend(&link, name, strlen(name)) || readlink(link.path, target + 1, sizeof target - 2) < 0)
        return false;
    const char *last = strrchr(target, '/');
    if (folder->recorder) {
        /* A link that leads nowhere would trip up tools that copy the capture. */
        char real[PATH_MAX];
        if (!realpath(link.path, real) || strcmp(strrchr(real, '/'), last) != 0)
            snprintf(real, sizeof real, "/" CAPTURE_NOTES "/names%s", last);
        recorder_add_folder(folder->recorder, real);
        recorder_add_link(folder->recorder, link.path, real);
    }
    text_format(text, size, "%s", last + 1);
    return true;
}

static bool read_bytes(const Folder *file, char *text, size_t size)
{
    struct stat status;
    text[0] = '\0';
    if (!folder_is_live(file) && stat(file->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        errno = EINVAL;
        return false;
    }
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    size_t used = 0;
    ssize_t got = 0;
    while (used < size - 1 && (got = read(descriptor, text + used, size - 1 - used)) > 0)
        used += (size_t)got;
    int cause = errno;
    close(descriptor);
    text[used] = '\0';
    errno = cause;
    return got >= 0;
}

static bool read_text(const Folder *file, char *text, size_t size, bool *terminated)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (!read_bytes(file, text, size))
        return false;
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        memmove(text, text + strlen(byte_order_mark), strlen(text) - strlen(byte_order_mark) + 1);
    *terminated = text[0] && text[strlen(text) - 1] == '\n';
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--)
        text[end - 1] = '\0';
    if (strncmp(text, UNREADABLE_MARK, strlen(UNREADABLE_MARK)) != 0)
        return true;
    errno = (int)strtol(text + strlen(UNREADABLE_MARK), nullptr, 10);
    text[0] = '\0';
    return false;
}

bool folder_read_ended(const Folder *folder, const char *name, char *text, size_t size, bool *terminated)
{
    Folder file = folder_enter(folder, "%s", name);
    if (read_text(&file, text, size, terminated)) {
        recorder_add_file(folder->recorder, file.path, text);
        return true;
    }
    int cause = errno;
    if (folder->recorder && cause != ENOENT && cause != ENOTDIR) {
        Phrase mark;
        TEXT_FORMAT(mark.text, UNREADABLE_MARK "%d", cause);
        recorder_add_file(folder->recorder, file.path, mark.text);
    }
    errno = cause;
    return false;
}

bool folder_read(const Folder *folder, const char *name, char *text, size_t size)
{
    bool terminated = false;
    return folder_read_ended(folder, name, text, size, &terminated);
}

bool folder_read_lines(const Folder *folder, const char *name, const char *last_key, char *text, size_t size,
                       bool *flawed)
{
    bool terminated = true;
    bool read = folder_read_ended(folder, name, text, size, &terminated);
    char *last = strrchr(text, '\n');
    last = last ? last + 1 : text;
    *flawed = read && !terminated && strncmp(last, last_key, strlen(last_key)) != 0;
    if (*flawed)
        *last = '\0';
    *flawed |= !keyed_lines_are_sound(text);
    return read;
}

bool folder_read_only(const Folder *folder, const char *name, const char *const *prefixes, char separator,
                      char *text, size_t size)
{
    Folder file = folder_enter(folder, "%s", name);
    char whole[ATTRIBUTE_SIZE];
    const char separators[] = {separator, '\0'};
    text[0] = '\0';
    bool terminated = false;
    if (!read_text(&file, whole, sizeof whole, &terminated))
        return false;
    char *rest = whole;
    for (const char *part; (part = strsep(&rest, separators));)
        for (const char *const *prefix = prefixes; *prefix; prefix++)
            if (strncmp(part, *prefix, strlen(*prefix)) == 0)
                text_append(text, size, "%s%s", text[0] ? separators : "", part);
    recorder_add_file(folder->recorder, file.path, text);
    return true;
}

int64_t folder_number(const Folder *folder, const char *name)
{
    char text[64];
    uint64_t value = 0;
    bool known = folder_read(folder, name, text, sizeof text) && leading_number(text, &value);
    return known && value <= INT64_MAX ? (int64_t)value : UNKNOWN;
}

int folder_int(const Folder *folder, const char *name)
{
    int64_t value = folder_number(folder, name);
    return value <= INT_MAX ? (int)value : UNKNOWN;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

bool folder_list(const Folder *folder, Listing *listing)
{
    *listing = (Listing){};
    DIR *entries = opendir(folder->path);
    if (!entries)
        return false;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            *APPEND(listing->names, listing->count) = text_copy(entry->d_name);
    closedir(entries);
    if (listing->count > 1)
        qsort((void *)listing->names, (size_t)listing->count, sizeof *listing->names, compare_names);
    recorder_add_folder(folder->recorder, folder->path);
    return true;
}

void listing_free(Listing *listing)
{
    for (int i = 0; i < listing->count; i++)
        free(listing->names[i]);
    free((void *)listing->names);
    *listing = (Listing){};
}

static void probe_live(const char *device, char *text, size_t size)
{
    int descriptor = open(device, O_RDWR | O_CLOEXEC);
    text_format(text, size, "errno %d", descriptor < 0 ? errno : 0);
    struct stat status;
    if (descriptor >= 0) {
        close(descriptor);
    } else if (stat(device, &status) == 0) {
        const struct group *owner = getgrgid(status.st_gid);
        if (owner)
            text_append(text, size, "\ngroup %s", owner->gr_name);
        else
            text_append(text, size, "\ngroup %u", (unsigned)status.st_gid);
    }
}

int folder_probe_device(const Folder *root, const char *device, char *group, size_t size)
{
    char text[128];
    Phrase note;
    TEXT_FORMAT(note.text, "/" CAPTURE_NOTES "%s", device);
    if (folder_is_live(root)) {
        probe_live(device, text, sizeof text);
        recorder_add_file(root->recorder, note.text, text);
    } else {
        folder_read(root, note.text, text, sizeof text);
    }
    const char *owner = strstr(text, "group ");
    text_format(group, size, "%s", owner ? owner + strlen("group ") : "");
    return keyed_int(text, "errno");
}
