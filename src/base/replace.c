#include "base/replace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool cannot_write(const char *path, int cause, Error *error)
{
    return error_set(error, "cannot write %s: %s", path, strerror(cause));
}

static mode_t new_file_mode()
{
    mode_t mask = umask(0);
    umask(mask);
    return DEFFILEMODE & ~mask;
}

/* The name is hidden and has no suffix, so whatever collects *.json or *.prom there passes it by. */
static bool open_temporary(Replacement *file, mode_t mode)
{
    int folder_length = (int)(basename(file->path) - file->path);
    if (snprintf(file->temporary, PATH_MAX, "%.*s.rocm-bw-XXXXXX", folder_length, file->path) >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    int descriptor = mkostemp(file->temporary, O_CLOEXEC);
    if (descriptor < 0)
        return false;
    fchmod(descriptor, mode); /* some file systems have no permissions to set */
    file->stream = fdopen(descriptor, "w");
    if (!file->stream) {
        close(descriptor);
        unlink(file->temporary);
    }
    return file->stream;
}

/* /dev/stdout may lead to a regular file, but that one is open elsewhere, and must not be renamed over. */
static bool is_stream(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISDIR(status.st_mode) &&
           (!S_ISREG(status.st_mode) || strncmp(path, "/dev/std", strlen("/dev/std")) == 0 ||
            strncmp(path, "/dev/fd/", strlen("/dev/fd/")) == 0);
}

/* Nothing that is written here is one, so it can only be a history, named by a slip. */
static bool is_database(const char *path)
{
    static const char mark[] = "SQLite format 3";
    char start[sizeof mark] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    bool marked =
        read(descriptor, start, sizeof start) == sizeof start && memcmp(start, mark, sizeof mark) == 0;
    close(descriptor);
    return marked;
}

bool replace_begin(Replacement *file, const char *path, Error *error)
{
    *file = (Replacement){};
    bool stream = is_stream(path);
    if (stream || !realpath(path, file->path))
        snprintf(file->path, sizeof file->path, "%s", path);
    if (stream) {
        file->stream = fopen(path, "ae");
        return file->stream || cannot_write(path, errno, error);
    }
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return cannot_write(path, errno, error);
    if (exists && S_ISDIR(status.st_mode))
        return cannot_write(path, EISDIR, error);
    if (exists && is_database(path))
        return error_set(error, "cannot write %s: it is a database, such as a history, and would be lost",
                         path);
    return open_temporary(file, exists ? status.st_mode & ACCESSPERMS : new_file_mode()) ||
           cannot_write(path, errno, error);
}

bool replace_check(const char *path, Error *error)
{
    if (is_stream(path)) /* opening a pipe and closing it would end its reader */
        return access(path, W_OK) == 0 || cannot_write(path, errno, error);
    Replacement file;
    if (!replace_begin(&file, path, error))
        return false;
    fclose(file.stream);
    unlink(file.temporary);
    return true;
}

bool replace_commit(Replacement *file, Error *error)
{
    bool renames = file->temporary[0];
    bool written =
        fflush(file->stream) == 0 && !ferror(file->stream) && (!renames || fsync(fileno(file->stream)) == 0);
    int cause = errno;
    bool closed = fclose(file->stream) == 0;
    if (written && closed && (!renames || rename(file->temporary, file->path) == 0))
        return true;
    cannot_write(file->path, written ? errno : cause, error);
    if (renames)
        unlink(file->temporary);
    return false;
}
