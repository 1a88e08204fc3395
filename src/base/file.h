/* A text file that a user names, read whole. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/*
 * The text on the heap, less any byte order mark; nullptr if it is larger than `most`, an archive, UTF-16 or
 * not text. The error does not name the file.
 */
char *file_read_text(const char *path, size_t most, Error *error);
