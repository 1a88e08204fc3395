/* The series of sizes that sweep takes. */
#pragma once

#include "base/memory.h"
#include "cli/values.h"

#define SERIES_QUICK_BYTES (32 * MIB)

/* Adds the sizes of "quick", "shmoo", "START:END:STEP" or a list joined by commas. */
[[nodiscard]] bool series_read(const char *text, NumberList *sizes, Error *error);
