#include "cli/output.h"

#include "base/replace.h"
#include "cli/terminal.h"
#include "display/escape.h"
#include "display/parts.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

void output_message(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    char *safe = escape_controls(text);
    fprintf(stderr, "rocm-bw: %s\n", safe);
    free(safe);
}

void output_begin_report(Report *report, const Options *options, const char *command)
{
    report_init(report);
    TEXT_SET(report->command, command);
    for (int i = 0; i < options->argc; i++)
        TEXT_APPEND(report->command_line, "%s%s", i > 0 ? " " : "", options->argv[i]);
    report->iterations = options->iterations;
}

static bool to_file(const Options *options)
{
    return options->output && strcmp(options->output, "-") != 0;
}

/* %h is the host name, and %% a percent sign. */
static bool expand_path(const char *pattern, char path[static PATH_MAX], Error *error)
{
    struct utsname system;
    uname(&system);
    size_t used = 0;
    for (const char *at = pattern; *at; at++) {
        bool host = at[0] == '%' && at[1] == 'h';
        size_t length = host ? strlen(system.nodename) : 1;
        if (used + length >= PATH_MAX)
            return error_set(error, "the path is too long");
        memcpy(path + used, host ? system.nodename : at, length);
        used += length;
        at += host || (at[0] == '%' && at[1] == '%');
    }
    path[used] = '\0';
    return true;
}

bool output_check(const Options *options, Error *error)
{
    char path[PATH_MAX];
    return !to_file(options) || (expand_path(options->output, path, error) && replace_check(path, error)) ||
           error_set(error, "--output: %s", error->message);
}

static ExitCode write_failed(ExitCode code, const char *why)
{
    output_message("%s", why);
    return code == EXIT_SOUND || code == EXIT_BUSY ? EXIT_UNTESTED : code;
}

ExitCode output_flush(ExitCode code)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return code;
    Error error;
    error_set(&error, "cannot write to standard output: %s", strerror(errno));
    return write_failed(code, error.message);
}

static bool write_file(const char *pattern, const Report *report, const ViewOptions *view, Error *error)
{
    char path[PATH_MAX];
    Replacement file;
    if (!expand_path(pattern, path, error) || !replace_begin(&file, path, error))
        return false;
    display_report(file.stream, report, view);
    return replace_commit(&file, error);
}

void output_remarks(const Report *report, bool findings)
{
    if (report->obstacle[0])
        output_message("%s", report->obstacle);
    for (int i = 0; i < report->note_count; i++)
        output_message("%s", report->notes[i].text);
    for (int i = 0; findings && i < report->finding_count; i++) {
        const Finding *finding = &report->findings[i];
        if (finding->derived && finding->severity == SEVERITY_INFO)
            continue; /* a success without caveats is silent */
        if (finding->severity != SEVERITY_FAIL && strstr(report->obstacle, finding->message))
            continue;
        char line[sizeof *finding];
        part_finding_line(finding, line, sizeof line);
        output_message("%s%s%s", line, finding->remedy[0] ? " Remedy: " : "", finding->remedy);
    }
}

ExitCode output_report(const Options *options, const Report *report, ExitCode code)
{
    ViewOptions view = to_file(options) ? (ViewOptions){} : terminal_view(STDOUT_FILENO);
    view.format = options->format == UNKNOWN ? FORMAT_TEXT : (Format)options->format;
    view.mean = options->mean;
    view.quiet = options->quiet;
    Error error;
    if (view.format == FORMAT_TEXT && !view.quiet && report->obstacle[0] && report->result_count == 0) {
        output_remarks(report,
                       true); /* a program gets a document even so, but a person needs only the cause */
        return code;
    }
    if (!to_file(options)) {
        display_report(stdout, report, &view);
        code = output_flush(code);
    } else if (!write_file(options->output, report, &view, &error)) {
        code = write_failed(code, error.message);
    }
    if (!options->quiet)
        output_remarks(report, to_file(options) || !display_shows_findings(report, &view));
    return code;
}
