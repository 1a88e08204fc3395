/* Reads a saved report from a file: our JSON, or a log in rocm_bandwidth_test's layout. */
#pragma once

#include "model/report.h"

#define REPORT_FILE_BYTES_MAX (64 * MIB)

/* A file of that size has three million. Each costs Jansson many times the bytes that spell it. */
#define REPORT_FILE_VALUES_MAX 4000000

/* Safe on several threads. The error does not name the file. On failure nothing is left to free. */
[[nodiscard]] bool report_load(const char *path, Report *report, Error *error);
