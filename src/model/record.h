/*
 * The JSON form of plain structs. A struct lists its fields once; writing, reading and "all unknown" follow.
 *
 * Unknown is UNKNOWN in a signed integer or an enum, NAN in a double and "" in text. It is null in JSON.
 */
#pragma once

#include "base/error.h"
#include "base/memory.h"

#include <jansson.h>

#define UNKNOWN (-1)

/* The sum of two counts, or whichever is known. It stops at INT64_MAX, since a counter may be garbage. */
int64_t sum_of_known(int64_t a, int64_t b);

/* The words for an enum's values, or for the bits of a set. Ends with nullptr. */
typedef const char *const Names[];

/* Ignores letter case. UNKNOWN if the word is not there. */
int names_find(Names names, const char *word);

typedef enum FieldType {
    FIELD_BOOL,
    FIELD_INT,
    FIELD_INT64,
    FIELD_COUNT, /* uint64_t, never unknown */
    FIELD_DOUBLE,
    FIELD_TEXT,   /* char array */
    FIELD_HEX,    /* uint64_t whose every bit matters, so a string; 0 is null */
    FIELD_ENUM,   /* a word */
    FIELD_FLAGS,  /* unsigned; an array of words */
    FIELD_OBJECT, /* a struct */
    FIELD_INLINE, /* a struct whose fields stand among its parent's */
    FIELD_ARRAY, /* a fixed array of structs, or of ints if there is no record, and an int that counts them */
    FIELD_LIST,  /* the same on the heap */
} FieldType;

typedef struct Record Record;

typedef struct Field {
    const char *name;
    FieldType type;
    size_t offset;
    size_t size;
    const char *const *names;
    const Record *record;
    size_t count_offset;
    bool required; /* reading fails where it is absent or null */
    bool rare;     /* few commands set it, so it is left out where it is null or empty */
} Field;

struct Record {
    const Field *fields;
    size_t field_count;
    size_t size;
};

#define FIELD_AS(Type, member, kind, ...)                                                                    \
    {.name = #member,                                                                                        \
     .type = (kind),                                                                                         \
     .offset = offsetof(Type, member),                                                                       \
     .size = sizeof(typeof(((Type *)0)->member)),                                                            \
     __VA_ARGS__}
#define FIELD_TYPE_OF(Type, member)                                                                          \
    _Generic(((Type *)0)->member,                                                                            \
        bool: FIELD_BOOL,                                                                                    \
        int: FIELD_INT,                                                                                      \
        int64_t: FIELD_INT64,                                                                                \
        uint64_t: FIELD_COUNT,                                                                               \
        double: FIELD_DOUBLE,                                                                                \
        char *: FIELD_TEXT)

#define FIELD(Type, member) FIELD_AS(Type, member, FIELD_TYPE_OF(Type, member))
#define REQUIRED(Type, member) FIELD_AS(Type, member, FIELD_TYPE_OF(Type, member), .required = true)
#define RARE(Type, member) FIELD_AS(Type, member, FIELD_TYPE_OF(Type, member), .rare = true)
#define HEX(Type, member) FIELD_AS(Type, member, FIELD_HEX)
/* Enums are reached through an int pointer, so only an `enum : int` compiles. */
#define ENUM_TYPE_OF(Type, member) _Generic(((Type *)0)->member, int: FIELD_ENUM)
/* An ENUM is always known. An OPTIONAL_ENUM has a member that equals UNKNOWN. */
#define ENUM(Type, member, words)                                                                            \
    FIELD_AS(Type, member, ENUM_TYPE_OF(Type, member), .names = (words), .required = true)
#define OPTIONAL_ENUM(Type, member, words)                                                                   \
    FIELD_AS(Type, member, ENUM_TYPE_OF(Type, member), .names = (words))
#define FLAGS(Type, member, words) FIELD_AS(Type, member, FIELD_FLAGS, .names = (words))
#define OBJECT(Type, member, of) FIELD_AS(Type, member, FIELD_OBJECT, .record = (of))
#define INLINED(Type, member, of) FIELD_AS(Type, member, FIELD_INLINE, .record = (of))
#define ARRAY(Type, member, count, of)                                                                       \
    FIELD_AS(Type, member, FIELD_ARRAY, .record = (of), .count_offset = offsetof(Type, count))
#define LIST(Type, member, count, of)                                                                        \
    FIELD_AS(Type, member, FIELD_LIST, .record = (of), .count_offset = offsetof(Type, count))
#define RARE_LIST(Type, member, count, of)                                                                   \
    FIELD_AS(Type, member, FIELD_LIST, .record = (of), .count_offset = offsetof(Type, count), .rare = true)

#define RECORD(Type, field_array) {(field_array), COUNT_OF(field_array), sizeof(Type)}

/* Makes every field that can be unknown so, and the rest zero. */
void record_init(const Record *record, void *data);

/* Frees the lists. */
void record_free(const Record *record, void *data);

json_t *record_to_json(const Record *record, const void *data);

/* Takes 4.0 for 4, as some tools write it. Negative if the value is, or is no whole number. */
json_int_t record_whole_number(const json_t *json);

/* Absent fields are unknown, and other keys are ignored. On failure nothing is left to free. */
[[nodiscard]] bool record_from_json(const Record *record, const json_t *json, void *data, Error *error);
