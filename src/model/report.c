#include "model/report.h"

#include <string.h>
#include <time.h>

Names backend_kind_names = {"hsa", "cuda", "host", nullptr};

static const Field setting_fields[] = {REQUIRED(Setting, name), FIELD(Setting, value)};
static const Record setting_record = RECORD(Setting, setting_fields);

static const Field environment_fields[] = {
    FIELD(Environment, version),
    RARE(Environment, log_version),
    FIELD(Environment, kernel),
    FIELD(Environment, driver),
    FIELD(Environment, missing_options),
    OPTIONAL_ENUM(Environment, backend, backend_kind_names),
    FIELD(Environment, runtime_version),
    FIELD(Environment, runtime_file),
    LIST(Environment, settings, setting_count, &setting_record),
};
static const Record environment_record = RECORD(Environment, environment_fields);

static const Field note_fields[] = {REQUIRED(Note, text), FIELD(Note, derived)};
static const Record note_record = RECORD(Note, note_fields);

static const Field choice_fields[] = {LIST(Choice, devices, device_count, nullptr), FIELD(Choice, command)};
static const Record choice_record = RECORD(Choice, choice_fields);

static const Field report_fields[] = {
    REQUIRED(Report, schema),
    FIELD(Report, time),
    FIELD(Report, command),
    FIELD(Report, command_line),
    FIELD(Report, iterations),
    FIELD(Report, cut_short),
    FIELD(Report, by_partition),
    FIELD(Report, obstacle),
    OBJECT(Report, environment, &environment_record),
    OBJECT(Report, machine, &machine_record),
    LIST(Report, results, result_count, &result_record),
    LIST(Report, findings, finding_count, &finding_record),
    LIST(Report, notes, note_count, &note_record),
    OBJECT(Report, best, &choice_record),
    RARE_LIST(Report, curves, curve_count, &curve_record),
    RARE_LIST(Report, sources, source_count, &source_record),
    RARE_LIST(Report, changes, change_count, &change_record),
};
const Record report_record = RECORD(Report, report_fields);

ResultVerdict severity_verdict(Severity severity)
{
    return severity == SEVERITY_FAIL ? VERDICT_FAIL : severity == SEVERITY_WARN ? VERDICT_WARN : VERDICT_PASS;
}

Phrase environment_program(const Environment *environment)
{
    Phrase program;
    if (environment->version[0] || !environment->log_version[0])
        TEXT_FORMAT(program.text, "rocm-bw %s", environment->version);
    else
        TEXT_FORMAT(program.text, "rocm-bandwidth-test %s", environment->log_version);
    return program;
}

void report_init(Report *report)
{
    record_init(&report_record, report);
    report->schema = REPORT_SCHEMA;
    TEXT_SET(report->environment.version, ROCM_BW_VERSION);
    TEXT_SET(report->time, text_time(time(nullptr)).text);
}

void report_free(Report *report)
{
    record_free(&report_record, report);
}

json_t *report_to_json(const Report *report)
{
    return record_to_json(&report_record, report);
}

static bool validate_indices(const Report *report, Error *error)
{
    int count = report->machine.device_count;
    for (int i = 0; i < report->result_count; i++) {
        const Result *result = &report->results[i];
        int highest = MAX(MAX(result->transfer.src, result->transfer.dst), result->transfer.via);
        for (int way = 0; way < result->direction_count; way++)
            highest = MAX(highest, MAX(result->directions[way].src, result->directions[way].dst));
        if (highest >= count)
            return error_set(error, "result %d names device %d, which is not listed", i, highest);
    }
    /* A fleet has no machine of its own, and each finding counts the devices of its host. */
    bool is_fleet = count == 0 && strcmp(report->command, "compare") == 0;
    for (int i = 0; i < report->finding_count && !is_fleet; i++)
        for (int k = 0; k < report->findings[i].device_count; k++)
            if (report->findings[i].devices[k] >= count)
                return error_set(error, "finding %d names a device that is not listed", i);
    return true;
}

bool report_from_json(const json_t *json, Report *report, Error *error)
{
    record_init(&report_record, report);
    json_int_t schema = record_whole_number(json_object_get(json, "schema"));
    if (schema < 1)
        return error_set(error, "not a rocm-bw result: it has no schema number");
    if (schema > REPORT_SCHEMA)
        return error_set(error, "schema %lld is newer than this rocm-bw reads (%d); upgrade it",
                         (long long)schema, REPORT_SCHEMA);
    if (!json_is_object(json_object_get(json, "machine")))
        return error_set(error, "not a rocm-bw result: it has no machine");
    if (!record_from_json(&report_record, json, report, error))
        return false;
    if (machine_validate(&report->machine, error) && validate_indices(report, error))
        return true;
    report_free(report);
    return false;
}

void report_take_machine(Report *report, Report *other)
{
    TEXT_SET(report->time, other->time);
    SWAP(report->environment, other->environment);
    SWAP(report->machine, other->machine);
    SWAP(report->findings, other->findings);
    SWAP(report->finding_count, other->finding_count);
    SWAP(report->notes, other->notes);
    SWAP(report->note_count, other->note_count);
}

Finding *report_add_finding(Report *report, FindingKind kind, Severity severity, const char *format, ...)
{
    Finding *finding = APPEND(report->findings, report->finding_count);
    *finding = (Finding){.kind = kind, .severity = severity};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    return finding;
}

const Finding *report_gravest_finding(const Report *report)
{
    const Finding *gravest = nullptr;
    for (int i = 0; i < report->finding_count; i++)
        if (report->findings[i].severity > (gravest ? gravest->severity : SEVERITY_INFO))
            gravest = &report->findings[i];
    return gravest;
}

void report_keep_findings(Report *report, unsigned kinds)
{
    int kept = 0;
    for (int i = 0; i < report->finding_count; i++)
        if (kinds >> report->findings[i].kind & 1)
            report->findings[kept++] = report->findings[i];
        else
            record_free(&finding_record, &report->findings[i]);
    report->finding_count = kept;
}

void report_add_note(Report *report, const char *format, ...)
{
    Note note = {};
    va_list arguments;
    va_start(arguments, format);
    text_vformat(note.text, sizeof note.text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < report->note_count; i++)
        if (strcmp(report->notes[i].text, note.text) == 0)
            return;
    *APPEND(report->notes, report->note_count) = note;
}
