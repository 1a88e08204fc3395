/* libc's functions that take a path. Each has a twin with 64 in its name, the same on a 64-bit host. */
#include "driver/process.h"
#include "driver/redirect.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* For a function that needs only to be given the other path. */
/* NOLINTBEGIN(bugprone-macro-parentheses): the lists bring their own */
#define REDIRECT(type, name, at, parameters, arguments)                                                      \
    EXPORT type name parameters                                                                              \
    {                                                                                                        \
        PathBuffer buffer;                                                                                   \
        path = redirect(at, path, &buffer);                                                                  \
        return NEXT(name) arguments;                                                                         \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

typedef int Filter(const struct dirent *);
typedef int Order(const struct dirent **, const struct dirent **);

/* clang-format off */
REDIRECT(DIR *, opendir, AT_FDCWD, (const char *path), (path))
REDIRECT(int, chdir, AT_FDCWD, (const char *path), (path))
REDIRECT(int, stat, AT_FDCWD, (const char *path, struct stat *status), (path, status))
REDIRECT(int, lstat, AT_FDCWD, (const char *path, struct stat *status), (path, status))
REDIRECT(int, fstatat, at, (int at, const char *path, struct stat *status, int flags), (at, path, status, flags))
REDIRECT(int, statx, at, (int at, const char *path, int flags, unsigned mask, struct statx *status),
         (at, path, flags, mask, status))
REDIRECT(ssize_t, readlinkat, at, (int at, const char *path, char *text, size_t size), (at, path, text, size))
REDIRECT(int, scandir, AT_FDCWD, (const char *path, struct dirent ***list, Filter *filter, Order *order),
         (path, list, filter, order))
/* clang-format on */
ALSO_CALLED(stat64, stat);
ALSO_CALLED(lstat64, lstat);
ALSO_CALLED(fstatat64, fstatat);
ALSO_CALLED(scandir64, scandir);
ALSO_CALLED(__readlinkat_chk, readlinkat);

EXPORT ssize_t readlink(const char *path, char *text, size_t size)
{
    return readlinkat(AT_FDCWD, path, text, size);
}
ALSO_CALLED(__readlink_chk, readlink);

EXPORT char *realpath(const char *path, char *resolved)
{
    PathBuffer buffer;
    const char *other = redirect(AT_FDCWD, path, &buffer);
    char *found = NEXT(realpath)(other, resolved);
    return other == path ? found : redirect_undo(found);
}
ALSO_CALLED(__realpath_chk, realpath);

EXPORT char *canonicalize_file_name(const char *path)
{
    return realpath(path, nullptr);
}

EXPORT int glob(const char *pattern, int flags, int (*on_error)(const char *, int), glob_t *found)
{
    PathBuffer buffer;
    const char *other = redirect(AT_FDCWD, pattern, &buffer);
    int status = NEXT(glob)(other, flags, on_error, found);
    for (size_t i = 0; status == 0 && other != pattern && i < found->gl_pathc; i++)
        redirect_undo(found->gl_pathv[found->gl_offs + i]);
    return status;
}
ALSO_CALLED(glob64, glob);

static bool is_refused(const char *path)
{
    int refusal = redirect_refusal(path);
    if (refusal)
        errno = refusal;
    return refusal;
}

EXPORT int faccessat(int at, const char *path, int mode, int flags)
{
    PathBuffer buffer;
    return mode != F_OK && is_refused(path) ? -1
                                            : NEXT(faccessat)(at, redirect(at, path, &buffer), mode, flags);
}

EXPORT int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, path, mode, 0);
}

EXPORT int euidaccess(const char *path, int mode)
{
    return faccessat(AT_FDCWD, path, mode, AT_EACCESS);
}
ALSO_CALLED(eaccess, euidaccess);

static int open_file(int at, const char *path, int flags, va_list rest)
{
    mode_t mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    /* ROCr's loader tests a pointer by writing a byte from it to this device, which may be closed to us. */
    if ((flags & O_ACCMODE) == O_WRONLY && strcmp(path, "/dev/random") == 0)
        return memfd_create("pointer-test", MFD_CLOEXEC);
    PathBuffer buffer;
    return is_refused(path) ? -1 : NEXT(openat)(at, redirect(at, path, &buffer), flags, mode);
}

EXPORT int openat(int at, const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(at, path, flags, rest);
    va_end(rest);
    return fd;
}
ALSO_CALLED(openat64, openat);
ALSO_CALLED(__openat_2, openat);
ALSO_CALLED(__openat64_2, openat);

EXPORT int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    int fd = open_file(AT_FDCWD, path, flags, rest);
    va_end(rest);
    return fd;
}
ALSO_CALLED(open64, open);
ALSO_CALLED(__open_2, open);
ALSO_CALLED(__open64_2, open);

EXPORT FILE *fopen(const char *path, const char *mode)
{
    PathBuffer buffer;
    return is_refused(path) ? nullptr : NEXT(fopen)(redirect(AT_FDCWD, path, &buffer), mode);
}
ALSO_CALLED(fopen64, fopen);

/* The thunk of ROCm 5.2 would leave files in /dev/shm for its performance counters. It does without them. */
EXPORT sem_t *sem_open(const char *name, int flags, ...)
{
    if (strstr(name, "hsakmt")) {
        errno = EACCES;
        return SEM_FAILED;
    }
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    unsigned value = flags & O_CREAT ? va_arg(rest, unsigned) : 0;
    va_end(rest);
    return NEXT(sem_open)(name, flags, mode, value);
}
