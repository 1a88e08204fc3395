/* Finds a capture from the folder that a user named: people wrap them, and name folders inside them. */
#pragma once

#include "system/folder.h"

#define NO_GPU_FILES "no GPU files in it"

/* False if the folder cannot be read, or if something better can be said than that it holds no GPU files. */
[[nodiscard]] bool locate_capture(const char *path, Folder *capture, Error *error);
