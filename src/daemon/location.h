/* Where the history is kept unless --db says otherwise. */
#pragma once

#include "base/error.h"

#include <limits.h>

/*
 * HOST.db in the first of: systemd's STATE_DIRECTORY; the system service's folder, if that file is there and
 * we may use it; the user's state directory. Folders are made only when `writing`.
 */
[[nodiscard]] bool location_default(char path[static PATH_MAX], bool writing, Error *error);
