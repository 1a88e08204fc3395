#include "model/report_file.h"

#include "base/file.h"
#include "model/log/log.h"

#include <stdlib.h>
#include <string.h>

/* Jansson's JSON_PARSER_MAX_DEPTH. */
#define NESTING_MAX 2048

/* The first line that begins with a brace, since a prompt or a message may precede it; or nullptr. */
static const char *find_object(const char *text)
{
    for (const char *at = text; *at; at += strcspn(at, "\n")) {
        at += strspn(at, " \t\r\n");
        if (*at == '{')
            return at;
    }
    return nullptr;
}

static bool has_too_many_values(const char *text, size_t size)
{
    size_t count = 0;
    for (size_t i = 0; size > REPORT_FILE_VALUES_MAX && i < size; i++)
        count += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return count > REPORT_FILE_VALUES_MAX;
}

static bool explain_json(const json_error_t *cause, int lines_before, bool at_end, Error *error)
{
    int line = lines_before + cause->line;
    if (json_error_code(cause) == json_error_stack_overflow)
        return error_set(error, "nested more than %d deep, which is the limit", NESTING_MAX);
    if (json_error_code(cause) == json_error_premature_end_of_input || at_end)
        return error_set(error, "the file is cut short, at line %d", line);
    return error_set(error, "not a rocm-bw result in JSON: line %d: %s", line, cause->text);
}

static bool parse_json(const char *text, const char *start, Report *report, Error *error)
{
    size_t size = strlen(start);
    if (has_too_many_values(start, size))
        return error_set(error, "more than %d JSON values, which is the limit", REPORT_FILE_VALUES_MAX);
    json_error_t cause;
    json_t *json = json_loadb(start, size, JSON_DISABLE_EOF_CHECK, &cause);
    if (!json) {
        int lines_before = 0;
        for (const char *at = text; at < start; at++)
            lines_before += *at == '\n';
        return explain_json(&cause, lines_before, (size_t)cause.position >= size, error);
    }
    bool parsed = find_object(start + cause.position)
                      ? error_set(error, "more than one JSON document; keep each result in a file of its own")
                      : report_from_json(json, report, error);
    json_decref(json);
    return parsed;
}

static bool parse(const char *text, Report *report, Error *error)
{
    const char *first = text + strspn(text, " \t\r\n");
    const char *object = find_object(first);
    if (!*first)
        return error_set(error, "the file is empty");
    if (object && strstr(object, "\"schema\""))
        return parse_json(text, object, report, error);
    if (log_recognised(text))
        return log_read(text, report, error);
    if (*first == '{' || *first == '[')
        return parse_json(text, first, report, error);
    return error_set(error, "not a rocm-bw result in JSON, nor a log of rocm-bandwidth-test");
}

bool report_load(const char *path, Report *report, Error *error)
{
    char *text = file_read_text(path, REPORT_FILE_BYTES_MAX, error);
    bool loaded = text && parse(text, report, error);
    free(text);
    return loaded;
}
