/*
 * The worker's side of the stream. It is this same program, started with WORKER_FLAG alone and the stream as
 * its standard input.
 *
 *   to the worker                     from it
 *   {"open": BACKEND, "lanes": N}     {"report": REPORT, "error": TEXT or null}
 *   {"expect": PLAN}                  nothing; these are the rounds to size buffers for
 *   {"run": ROUND}                    {"results": [RESULT...], "broken": BOOL}; if broken, it then exits
 *   {"survey": true}                  {"survey": NVML_SURVEY, "error": TEXT or null}; needs no "open"
 *
 * Before a call that might never return, it sends {"allow_ns": N}: silence for longer than that is a hang.
 * When a GPU faults, it sends {"alarm": TEXT, "outcome": N} at once: silence after that is the fault's doing.
 */
#pragma once

#define WORKER_FLAG "--internal-worker"
