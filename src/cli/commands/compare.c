/* compare: before against after, or the odd hosts of a fleet. */
#include "cli/command.h"
#include "cli/hosts.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "judge/compare/fleet.h"
#include "judge/compare/match.h"
#include "judge/compare/regression.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct Reader {
    const Paths *paths;
    Member *members;
    atomic_int next;
} Reader;

/* Frees the report. */
static Member take_member(const char *path, bool loaded, Report *report, const Error *error)
{
    Member member = {};
    if (loaded) {
        member = member_make(report, path);
        report_free(report);
    } else {
        record_init(&source_record, &member.source);
        TEXT_SET(member.source.file, path);
        TEXT_SET(member.source.error, error->message);
    }
    return member;
}

static void *read_members(void *context)
{
    Reader *reader = context;
    for (int i; (i = reader->next++) < reader->paths->count;) {
        Report report;
        Error error;
        const char *path = reader->paths->items[i];
        reader->members[i] = take_member(path, saved_load_measured(path, &report, &error), &report, &error);
    }
    return nullptr;
}

/* Parsing is nearly all of the time. More threads would multiply the memory that a large file takes. */
static void read_on_two_threads(const Paths *paths, Member *members)
{
    Reader reader = {paths, members, 0};
    pthread_t second;
    json_object_seed(0);
    bool started = pthread_create(&second, nullptr, read_members, &reader) == 0;
    read_members(&reader);
    if (started)
        pthread_join(second, nullptr);
}

/* The later report's machine and figures, with only the verdicts and findings of the comparison. */
static void compare_times(const Paths *paths, Report *before, Report *after, Report *report)
{
    const Finding *failure = own_failure(after);
    if (failure)
        report_add_note(report, "%s has a fault of its own: %s: %s", paths->items[1],
                        finding_kind_names[failure->kind], failure->message);
    if (before->time[0] && after->time[0] && strcmp(before->time, after->time) > 0)
        report_add_note(report, "%s is the newer, but is taken as before, since it was named first.",
                        paths->items[0]);
    if (after->cut_short)
        report_add_note(report, "The run in %s was cut short.", paths->items[1]);
    report->cut_short = after->cut_short;
    if (after->obstacle[0])
        TEXT_FORMAT(report->obstacle, "%s: %s", paths->items[1], after->obstacle);
    SWAP(report->environment, after->environment);
    SWAP(report->machine, after->machine);
    SWAP(report->results, after->results);
    SWAP(report->result_count, after->result_count);
    for (Result *result = report->results; result < report->results + report->result_count; result++) {
        result->verdict = VERDICT_NONE;
        result->basis = BASIS_NONE;
        result->expected_gb_s = result->baseline_gb_s = NAN;
    }
    TEXT_SET(report->time, after->time);
    regression_judge(before, paths->items[0], report, paths->items[1], false);
}

/* Each is read once: it may be a pipe. False, with the members filled in, unless they are of one machine. */
static bool compare_two(const Paths *paths, Member *members, Report *report)
{
    Report reports[2];
    Error errors[2];
    bool loaded[2];
    for (int i = 0; i < 2; i++)
        loaded[i] = saved_load_measured(paths->items[i], &reports[i], &errors[i]);
    bool one_machine =
        loaded[0] && loaded[1] && match_is_one_machine(&reports[0].machine, &reports[1].machine);
    if (one_machine)
        compare_times(paths, &reports[0], &reports[1], report);
    for (int i = 0; i < 2; i++)
        if (one_machine)
            report_free(&reports[i]);
        else
            members[i] = take_member(paths->items[i], loaded[i], &reports[i], &errors[i]);
    return one_machine;
}

static ExitCode compare(const Options *options, const Paths *paths, const Hosts *hosts)
{
    Report report;
    output_begin_report(&report, options, "compare");
    Member *members = allocate((size_t)paths->count, sizeof *members);
    bool two = paths->count == 2 && !paths->from_folder && !options->expect_hosts;
    if (!two)
        read_on_two_threads(paths, members);
    if (!two || !compare_two(paths, members, &report)) {
        fleet_judge(members, paths->count, &report);
        hosts_judge(hosts, &report);
    }
    ExitCode code = judge_exit_code(&report, options->strict);
    for (int i = 0; i < paths->count; i++) {
        if (members[i].source.error[0]) {
            output_message("%s: %s", paths->items[i], members[i].source.error);
            code = EXIT_USAGE;
        }
        member_free(&members[i]);
    }
    free(members);
    code = output_report(options, &report, code == EXIT_BUSY ? EXIT_SOUND : code);
    report_free(&report);
    return code;
}

static ExitCode run_compare(const Options *options)
{
    Hosts hosts = {};
    Paths paths = {};
    Error error;
    ExitCode code = EXIT_USAGE;
    if (options->expect_hosts && !hosts_read(options->expect_hosts, &hosts, &error))
        output_message("--expect-hosts: %s", error.message);
    else if (!saved_list(options->operands, options->operand_count, &paths, &error))
        output_message("%s", error.message);
    else if (paths.count == 1 && !paths.from_folder && !options->expect_hosts)
        output_message("compare needs two files or more, or a folder; to print %s, use show", paths.items[0]);
    else
        code = compare(options, &paths, &hosts);
    saved_free_paths(&paths);
    free(hosts.names);
    return code;
}

const Command compare_command = {
    .name = "compare",
    .scope = FOR_COMPARE,
    .summary = "Compare saved results: before with after, or the hosts of a fleet.",
    .details = "Two files from one host are before and after. More, or a folder, are a fleet.\n"
               "It reads our JSON and logs of rocm-bandwidth-test.\n",
    .operands = "FILE...",
    .run = run_compare,
};
