/* Prints docs/result.schema.json, the JSON Schema of a report, from the field tables in src/model. */
#include "model/report.h"

#include <stdio.h>

static json_t *describe_record(const Record *record);

static json_t *list_words(const Field *field, bool or_null)
{
    json_t *words = json_array();
    for (const char *const *name = field->names; *name; name++)
        json_array_append_new(words, json_string(*name));
    if (or_null)
        json_array_append_new(words, json_null());
    return json_pack("{so}", "enum", words);
}

static json_t *of_type(const char *type, bool or_null)
{
    return or_null ? json_pack("{s[ss]}", "type", type, "null") : json_pack("{ss}", "type", type);
}

static json_t *with(json_t *schema, const char *keyword, json_t *value)
{
    json_object_set_new(schema, keyword, value);
    return schema;
}

static json_t *whole_number(bool or_null)
{
    return with(of_type("integer", or_null), "minimum", json_integer(0));
}

static json_t *describe_field(const Field *field)
{
    bool or_null = !field->required;
    switch (field->type) {
    case FIELD_BOOL:
        return of_type("boolean", false);
    case FIELD_INT:
    case FIELD_INT64:
    case FIELD_COUNT:
        return whole_number(or_null && field->type != FIELD_COUNT);
    case FIELD_DOUBLE:
        return of_type("number", or_null);
    case FIELD_TEXT:
        return of_type("string", or_null);
    case FIELD_HEX:
        return with(of_type("string", true), "pattern", json_string("^[0-9a-f]{16}$"));
    case FIELD_ENUM:
        return list_words(field, or_null);
    case FIELD_FLAGS:
        return with(of_type("array", false), "items", list_words(field, false));
    case FIELD_ARRAY:
    case FIELD_LIST:
        return with(of_type("array", false), "items",
                    field->record ? describe_record(field->record) : whole_number(false));
    default:
        return describe_record(field->record);
    }
}

static void add_fields(const Record *record, json_t *properties, json_t *required)
{
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        if (field->type == FIELD_INLINE)
            add_fields(field->record, properties, required);
        else
            json_object_set_new(properties, field->name, describe_field(field));
        if (field->required)
            json_array_append_new(required, json_string(field->name));
    }
}

/* Other properties are allowed, since later versions add fields without a new schema number. */
static json_t *describe_record(const Record *record)
{
    json_t *properties = json_object();
    json_t *required = json_array();
    add_fields(record, properties, required);
    return json_pack("{sssoso}", "type", "object", "required", required, "properties", properties);
}

/* A property to a line, unless it has properties of its own. */
static void print(const json_t *json, int depth)
{
    const json_t *items = json_object_get(json, "items");
    bool is_leaf = !json_is_object(json) ||
                   ((json_object_get(json, "enum") || json_is_string(json_object_get(json, "type")) ||
                     json_is_array(json_object_get(json, "type"))) &&
                    !json_object_get(items ? items : json, "properties"));
    if (is_leaf) {
        json_dumpf(json, stdout, JSON_ENCODE_ANY);
        return;
    }
    const char *separator = "{";
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)json, key, value) {
        printf("%s\n%*s\"%s\": ", separator, 2 * depth + 2, "", key);
        print(value, depth + 1);
        separator = ",";
    }
    printf("\n%*s}", 2 * depth, "");
}

int main()
{
    json_t *schema = json_pack("{ssss}", "$schema", "http://json-schema.org/draft-07/schema#", "title",
                               "A result of rocm-bw; formats.md describes each field");
    json_t *report = describe_record(&report_record);
    json_array_append_new(json_object_get(report, "required"), json_string("machine"));
    json_object_set_new(json_object_get(report, "properties"), "schema",
                        json_pack("{s[i]}", "enum", REPORT_SCHEMA));
    json_object_update(schema, report);
    print(schema, 0);
    putchar('\n');
    json_decref(report);
    json_decref(schema);
    return 0;
}
