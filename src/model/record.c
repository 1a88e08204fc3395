#include "model/record.h"

#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The type of an item in an array that names no record. */
static const Field int_item = {.name = "item", .type = FIELD_INT, .size = sizeof(int), .required = true};

int64_t sum_of_known(int64_t a, int64_t b)
{
    if (a == UNKNOWN || b == UNKNOWN)
        return MAX(a, b);
    int64_t sum;
    return ckd_add(&sum, a, b) ? INT64_MAX : sum;
}

int names_find(Names names, const char *word)
{
    for (int i = 0; word && names[i]; i++)
        if (strcasecmp(names[i], word) == 0)
            return i;
    return UNKNOWN;
}

static Field item_of(const Field *array)
{
    if (!array->record)
        return int_item;
    return (Field){
        .type = FIELD_OBJECT, .size = array->record->size, .record = array->record, .required = true};
}

void record_init(const Record *record, void *data)
{
    memset(data, 0, record->size);
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        void *value = (char *)data + field->offset;
        if (field->type == FIELD_INT || (field->type == FIELD_ENUM && !field->required))
            *(int *)value = UNKNOWN;
        else if (field->type == FIELD_INT64)
            *(int64_t *)value = UNKNOWN;
        else if (field->type == FIELD_DOUBLE)
            *(double *)value = NAN;
        else if (field->type == FIELD_OBJECT || field->type == FIELD_INLINE)
            record_init(field->record, value);
    }
}

void record_free(const Record *record, void *data)
{
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        void *value = (char *)data + field->offset;
        if (field->type == FIELD_OBJECT || field->type == FIELD_INLINE)
            record_free(field->record, value);
        if (field->type != FIELD_LIST)
            continue;
        char **items = (char **)value;
        int *count = (int *)((char *)data + field->count_offset);
        for (int i = 0; field->record && i < *count; i++)
            record_free(field->record, *items + (size_t)i * field->record->size);
        free(*items);
        *items = nullptr;
        *count = 0;
    }
}

static json_t *write_field(const Field *field, const char *data);

static json_t *write_items(const Field *field, const char *items, int count)
{
    Field item = item_of(field);
    json_t *array = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(array, write_field(&item, items + (size_t)i * item.size));
    return array;
}

static json_t *write_flags(const Field *field, unsigned flags)
{
    json_t *array = json_array();
    for (unsigned bit = 0; field->names[bit]; bit++)
        if (flags >> bit & 1)
            json_array_append_new(array, json_string(field->names[bit]));
    return array;
}

static json_t *write_integer(int64_t value)
{
    return value == UNKNOWN ? json_null() : json_integer(value);
}

static json_t *write_field(const Field *field, const char *data)
{
    const void *value = data + field->offset;
    const int *count = (const int *)(data + field->count_offset);
    switch (field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case FIELD_INT:
        return write_integer(*(const int *)value);
    case FIELD_INT64:
    case FIELD_COUNT:
        return write_integer(*(const int64_t *)value);
    case FIELD_DOUBLE:
        return isfinite(*(const double *)value) ? json_real(*(const double *)value) : json_null();
    case FIELD_TEXT:
        return *(const char *)value ? json_string(value) : json_null();
    case FIELD_HEX:
        return *(const uint64_t *)value ? json_sprintf("%016" PRIx64, *(const uint64_t *)value) : json_null();
    case FIELD_ENUM:
        return *(const int *)value == UNKNOWN ? json_null() : json_string(field->names[*(const int *)value]);
    case FIELD_FLAGS:
        return write_flags(field, *(const unsigned *)value);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return record_to_json(field->record, value);
    case FIELD_ARRAY:
        return write_items(field, value, *count);
    case FIELD_LIST:
        return write_items(field, *(const char *const *)value, *count);
    }
    return json_null();
}

json_t *record_to_json(const Record *record, const void *data)
{
    json_t *object = json_object();
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        json_t *value = write_field(field, data);
        if (field->type == FIELD_INLINE)
            json_object_update(object, value);
        else if (!field->rare || !(json_is_null(value) || (json_is_array(value) && !json_array_size(value))))
            json_object_set_nocheck(object, field->name, value);
        json_decref(value);
    }
    return object;
}

static bool read_field(const Field *field, const json_t *json, char *data, Error *error);

static bool read_items(const Field *field, const json_t *json, char *data, Error *error)
{
    Field item = item_of(field);
    size_t most = field->type == FIELD_ARRAY ? field->size / item.size : INT_MAX;
    if (!json_is_array(json) || json_array_size(json) > most)
        return error_set(error, "expected a list of at most %zu", most);
    int *count = (int *)(data + field->count_offset);
    char *items = data + field->offset;
    for (size_t i = 0; i < json_array_size(json); i++) {
        if (field->type == FIELD_LIST) {
            char **list = (char **)(data + field->offset);
            items = *list = grow(*list, i, item.size);
        }
        if (!read_field(&item, json_array_get(json, i), items + i * item.size, error))
            return error_set(error, "item %zu: %s", i, error->message);
        ++*count;
    }
    return true;
}

static bool read_word(const Field *field, const json_t *json, int *index, Error *error)
{
    if (!json_is_string(json))
        return error_set(error, "expected a word");
    *index = names_find(field->names, json_string_value(json));
    return *index != UNKNOWN || error_set(error, "unknown word \"%.40s\"", json_string_value(json));
}

static bool read_flags(const Field *field, const json_t *json, unsigned *flags, Error *error)
{
    if (!json_is_array(json))
        return error_set(error, "expected a list of words");
    for (size_t i = 0; i < json_array_size(json); i++) {
        int bit = 0;
        if (!read_word(field, json_array_get(json, i), &bit, error))
            return false;
        *flags |= 1U << bit;
    }
    return true;
}

json_int_t record_whole_number(const json_t *json)
{
    double real = json_is_real(json) ? json_real_value(json) : NAN;
    if (real >= 0 && real < (double)INT64_MAX && real == floor(real))
        return (json_int_t)real;
    return json_is_integer(json) ? json_integer_value(json) : UNKNOWN;
}

static bool read_integer(const Field *field, const json_t *json, void *value, Error *error)
{
    json_int_t number = record_whole_number(json);
    if (number < 0 || (field->type == FIELD_INT && number > INT_MAX))
        return error_set(error, "expected a whole number, not negative and not too large");
    if (field->type == FIELD_INT)
        *(int *)value = (int)number;
    else
        *(int64_t *)value = number;
    return true;
}

static bool read_hex(const json_t *json, uint64_t *value, Error *error)
{
    const char *text = json_is_string(json) ? json_string_value(json) : "";
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (digits == 0 || digits > 16 || digits != strlen(text))
        return error_set(error, "expected up to 16 hexadecimal digits");
    *value = strtoull(text, nullptr, 16);
    return true;
}

static bool read_field(const Field *field, const json_t *json, char *data, Error *error)
{
    void *value = data + field->offset;
    if (!json || json_is_null(json))
        return !field->required || error_set(error, "missing");
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)value = json_is_true(json);
        return json_is_boolean(json) || error_set(error, "expected true or false");
    case FIELD_INT:
    case FIELD_INT64:
    case FIELD_COUNT:
        return read_integer(field, json, value, error);
    case FIELD_DOUBLE:
        *(double *)value = json_number_value(json);
        return json_is_number(json) || error_set(error, "expected a number");
    case FIELD_TEXT:
        if (!json_is_string(json))
            return error_set(error, "expected text");
        text_format(value, field->size, "%s", json_string_value(json));
        return true;
    case FIELD_HEX:
        return read_hex(json, value, error);
    case FIELD_ENUM:
        return read_word(field, json, value, error);
    case FIELD_FLAGS:
        return read_flags(field, json, value, error);
    case FIELD_OBJECT:
    case FIELD_INLINE:
        return record_from_json(field->record, json, value, error);
    case FIELD_ARRAY:
    case FIELD_LIST:
        return read_items(field, json, data, error);
    }
    return false;
}

bool record_from_json(const Record *record, const json_t *json, void *data, Error *error)
{
    record_init(record, data);
    if (!json_is_object(json))
        return error_set(error, "expected an object");
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++) {
        bool inlined = field->type == FIELD_INLINE;
        if (read_field(field, inlined ? json : json_object_get(json, field->name), data, error))
            continue;
        record_free(record, data);
        return inlined ? false : error_set(error, "%s: %s", field->name, error->message);
    }
    return true;
}
