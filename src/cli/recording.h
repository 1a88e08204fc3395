/* check --record. Without that option these do nothing. */
#pragma once

#include "cli/options.h"

/* Before measuring: refuses --db alone. */
[[nodiscard]] bool recording_check(const Options *options, Error *error);

/* Adds a judged report to the history, and any regression to the report. If that fails, it says why. */
bool recording_add(const Options *options, Report *report);
