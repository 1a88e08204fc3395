/* Where words go: the report to stdout or --output, and everything else to stderr. */
#pragma once

#include "cli/options.h"
#include "judge/judge.h"

/* One line on stderr, after the program's name. Control characters are spelt out. */
[[gnu::format(printf, 1, 2)]]
void output_message(const char *format, ...);

/* A report that says which command made it, and how that was typed. */
void output_begin_report(Report *report, const Options *options, const char *command);

/* Whether --output could be written, so that a long run does not end with nowhere to go. */
[[nodiscard]] bool output_check(const Options *options, Error *error);

/*
 * Prints the report as the options ask, then output_remarks for what a person has not seen in it. Returns
 * `code`, or EXIT_UNTESTED in place of a lesser one if the report could not be written.
 */
ExitCode output_report(const Options *options, const Report *report, ExitCode code);

/* The obstacle and the notes on stderr, and if asked the findings. */
void output_remarks(const Report *report, bool findings);

/* For a command that prints for itself: flushes stdout, and returns as output_report does. */
ExitCode output_flush(ExitCode code);
