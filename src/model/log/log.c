#include "model/log/state.h"

#include <stdlib.h>
#include <string.h>

#define VERSION_LABEL "RocmBandwidthTest Version:"

/* Below this, a cache may hold much of a copy within one memory. */
#define UNCACHED_BYTES (256 * MIB)

bool log_refuse(Log *log, const char *format, ...)
{
    Error why;
    va_list arguments;
    va_start(arguments, format);
    text_vformat(why.message, sizeof why.message, format, arguments);
    va_end(arguments);
    return error_set(log->error, "line %d: %s", log->line.number, why.message);
}

bool log_at_heading(const Log *log)
{
    return line_after(&log->line, VERSION_LABEL) || matrix_begins(&log->line) || table_begins(&log->line);
}

Result *log_add_result(Log *log, int src, int dst, bool two_way, uint64_t bytes)
{
    Report *report = log->report;
    const Launch *launch = &log->launch;
    if (report->result_count == LOG_RESULTS_MAX) {
        log_refuse(log, "more than %d figures, which is the limit", LOG_RESULTS_MAX);
        return nullptr;
    }
    Transfer transfer = launch->model;
    transfer.src = src;
    transfer.dst = dst;
    transfer.two_way = two_way;
    transfer.bytes = bytes;
    transfer.fixed_size = launch->model.bytes != 0;
    transfer.caveats = src == dst && bytes > 0 && bytes < UNCACHED_BYTES ? CAVEAT_CACHED : 0;
    Result *result = APPEND(report->results, report->result_count);
    *result =
        result_make(&(Round){.transfers = &transfer, .transfer_count = 1, .timing.clock = launch->clock}, 0);
    result->samples = UNKNOWN;
    result->alone = !launch->concurrent;
    result->pattern = launch->concurrent ? TRAFFIC_CONCURRENT : result->pattern;
    result->round = launch->concurrent ? launch->round : log->rounds++;
    return result;
}

double log_rate(const Result *result, double printed_gb_s)
{
    return printed_gb_s / transfer_classic_factor(&result->transfer);
}

static bool end_run(Log *log)
{
    return !log->run_is_bare || log->launch.version_only ||
           log_refuse(log, "the log is cut short: a run ends before its figures");
}

/* "2.6.0", or from us "2.6.0 (rocm-bw 0.1.0)". */
static bool begin_run(Log *log, const char *version)
{
    Environment *environment = &log->report->environment;
    const char *ours = line_after(&log->line, "(rocm-bw");
    if (!end_run(log))
        return false;
    TEXT_FORMAT(environment->log_version, "%.*s", (int)strcspn(version, " "), version);
    if (ours)
        TEXT_FORMAT(environment->version, "%.*s", (int)strcspn(ours, ")"), ours);
    log->ours = ours;
    log->launch = launch_read("");
    log->run_is_bare = true;
    return true;
}

static bool read_blocks(Log *log)
{
    Line *line = &log->line;
    for (bool more = line_next(line); more;) {
        if (table_begins(line)) {
            if (!table_read(log, &more))
                return false;
            continue;
        }
        const char *version = line_after(line, VERSION_LABEL);
        const char *launch = line_after(line, "Launch Command is:");
        if (launch) {
            TEXT_SET(log->report->command_line, launch);
            log->launch = launch_read(launch);
            log->launch.round = log->rounds++;
        } else if (!(version               ? begin_run(log, version)
                     : matrix_begins(line) ? matrix_read(log)
                                           : devices_read(log))) {
            return false;
        }
        more = line_next(line);
    }
    return end_run(log);
}

/* A mixture has no view of its own, and is shown as one table. */
static const char *command_for(unsigned content)
{
    switch (content & ~(unsigned)(CONTENT_LISTING | CONTENT_LINKS)) {
    case 0:
        return content & CONTENT_LINKS ? "links" : content ? "devices" : "version";
    case CONTENT_ONE_WAY:
    case CONTENT_TWO_WAY:
        return content & CONTENT_LINKS ? "matrix" : "bare-matrix";
    case CONTENT_ONE_WAY | CONTENT_TWO_WAY:
        return content & CONTENT_LINKS ? "matrices" : "bare-matrix";
    case CONTENT_VALIDATION:
        return "validate";
    case CONTENT_TABLES:
        return "pairs";
    default:
        return "log";
    }
}

static void complete(Log *log)
{
    Report *report = log->report;
    Machine *machine = &report->machine;
    devices_complete(log);
    for (Result *result = report->results; result < report->results + report->result_count; result++) {
        Transfer *transfer = &result->transfer;
        if (!machine_is_gpu(machine, transfer_executor(machine, transfer)))
            transfer->engine = ENGINE_CPU;
        else if (transfer->op == OP_READ)
            transfer->engine = ENGINE_KERNEL;
        if (!(log->content & CONTENT_LINKS) && result->status == STATUS_OK)
            machine_link(machine, transfer->src, transfer->dst)->access = true;
    }
    TEXT_SET(report->command, command_for(log->content));
    if (!report->environment.log_version[0])
        TEXT_SET(report->environment.log_version, "unknown");
    if (log->content & CONTENT_TABLES && !(log->content & CONTENT_LISTING) && !log->ours)
        report_add_note(report,
                        "The log's tables number memory pools, which are taken for devices. Since ROCm 5.7 a "
                        "GPU may have two; the output of -e above the tables would tell them apart.");
}

static Log *log_open(const char *text)
{
    Log *log = allocate(1, sizeof *log);
    log->line.rest = text;
    log->launch = launch_read("");
    log->listed = UNKNOWN;
    return log;
}

bool log_recognised(const char *text)
{
    Log *log = log_open(text);
    bool found = false;
    while (!found && line_next(&log->line))
        found = log->line.word_count > 1 && log_at_heading(log);
    free(log);
    return found;
}

bool log_read(const char *text, Report *report, Error *error)
{
    Log *log = log_open(text);
    log->report = report;
    log->error = error;
    error->message[0] = '\0';
    record_init(&report_record, report);
    report->schema = REPORT_SCHEMA;
    bool read = read_blocks(log);
    if (read)
        complete(log);
    else
        report_free(report);
    free(log);
    return read;
}
