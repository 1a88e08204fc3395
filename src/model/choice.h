/* Which GPUs a job should take. */
#pragma once

#include "model/report.h"

/*
 * Sets the report's `best` to the `count` best-connected packages, or devices if the report is by partition.
 * False if there are not so many.
 */
[[nodiscard]] bool choice_make(Report *report, int count, Error *error);
