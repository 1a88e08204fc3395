/* Which paths belong to the simulated machine, and where their files really are. */
#pragma once

#include <limits.h>

typedef struct PathBuffer {
    char text[PATH_MAX];
} PathBuffer;

/* The path to use in place of `path`, which is taken from the folder `at`. Most are returned as they came. */
const char *redirect(int at, const char *path, PathBuffer *buffer);

/* The reverse, in place. Takes nullptr. */
char *redirect_undo(char *path);

/* Why the user may not open `path`, as an errno, or 0. */
int redirect_refusal(const char *path);
