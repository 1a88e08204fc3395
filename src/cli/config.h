/* The daemon's settings: the defaults, then the file that --config names, then the flags. */
#pragma once

#include "cli/options.h"
#include "daemon/settings.h"

/* An error in the file names its line. */
[[nodiscard]] bool config_read(const Options *flags, DaemonSettings *settings, Error *error);
