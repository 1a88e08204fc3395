#include "world/tree.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int root_fd = -1;
static Error first_error;

static void check(bool succeeded, const char *path)
{
    if (!succeeded && !first_error.message[0])
        error_set(&first_error, "cannot write the simulated machine's %s: %s", path, strerror(errno));
}

void tree_open(const char *root)
{
    first_error.message[0] = '\0';
    root_fd = open(root, O_DIRECTORY | O_CLOEXEC);
    check(root_fd >= 0, root);
}

bool tree_close(Error *error)
{
    close(root_fd);
    *error = first_error;
    return !first_error.message[0];
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

void tree_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static Folder inside(const Folder *folder, const char *name)
{
    Folder entry;
    TEXT_FORMAT(entry.path, "%s%s%s", folder ? folder->path : "", folder ? "/" : "", name);
    return entry;
}

Folder folder_make(const Folder *parent, const char *format, ...)
{
    Folder name;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(name.path, sizeof name.path, format, arguments);
    va_end(arguments);

    Folder folder = inside(parent, name.path);
    char *slash = folder.path + (parent ? strlen(parent->path) : 0);
    while ((slash = strchr(slash + 1, '/'))) {
        *slash = '\0';
        mkdirat(root_fd, folder.path, 0755);
        *slash = '/';
    }
    check(mkdirat(root_fd, folder.path, 0755) == 0 || errno == EEXIST, folder.path);
    return folder;
}

void folder_write(const Folder *folder, const char *name, const char *format, ...)
{
    Folder file = inside(folder, name);
    int fd = openat(root_fd, file.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0644);
    va_list arguments;
    va_start(arguments, format);
    int bytes = fd >= 0 ? vdprintf(fd, format, arguments) : -1;
    check(bytes >= 0 && ftruncate(fd, bytes) == 0, file.path);
    va_end(arguments);
    if (fd >= 0)
        close(fd);
}

void folder_link(const Folder *folder, const char *name, const Folder *target)
{
    /* Both are under sys/, so the link climbs no higher than that. */
    Folder relative = {""};
    for (const char *slash = folder->path; (slash = strchr(slash + 1, '/'));)
        TEXT_APPEND(relative.path, "../");
    TEXT_APPEND(relative.path, "%s", target->path + strlen("sys/"));
    check(symlinkat(relative.path, root_fd, inside(folder, name).path) == 0, name);
}

void folder_device(const Folder *folder, const char *name)
{
    check(symlinkat("/dev/null", root_fd, inside(folder, name).path) == 0, name);
}

const char *folder_name(const Folder *folder)
{
    return strrchr(folder->path, '/') + 1;
}

void folder_write_vram(const Folder *process, uint32_t gpu_id, uint64_t bytes)
{
    Phrase name;
    TEXT_FORMAT(name.text, "vram_%u", gpu_id);
    folder_write(process, name.text, "%" PRIu64 "\n", bytes);
}

void folder_write_queue(const Folder *process, uint32_t gpu_id, uint32_t id)
{
    Folder queue = folder_make(process, "queues/%u", id);
    folder_write(&queue, "gpuid", "%u", gpu_id);
}

void folder_write_corrected_errors(const Folder *function, unsigned count)
{
    folder_write(function, "aer_dev_correctable",
                 "RxErr 0\nBadTLP %u\nBadDLLP 0\nRollover 0\nTimeout 0\nNonFatalErr 0\nCorrIntErr 0\n"
                 "HeaderOF 0\nTOTAL_ERR_COR %u\n",
                 count, count);
}
