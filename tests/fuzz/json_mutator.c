/*
 * A mutator for inputs whose lines are JSON. Changed bytes seldom get past Jansson to our own code, so this
 * mostly changes one value, and leaves the document well formed.
 */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

static const char odd_counts[] =
    "[null, 0, 1, 2, 3, 64, 255, 4096, 2147483647, 4294967296, 9223372036854775807]";
static const char odd_reals[] = "[null, 0.0, 0.5, -1.5, 1e-300, 1e19, 1e308, -1e308]";
static const char odd_others[] = "[true, false, -1, [], {}, [{}], [null], [0, 0], \"\", \" \", \"%s%n\","
                                 " \"\\u001b[2J\\n<b>|\\\"\", \"\\u6f22\\u0301\"]";

typedef struct Place {
    json_t *parent;
    const char *key; /* nullptr in an array */
    size_t index;
    json_t *value;
} Place;

typedef struct Places {
    Place *items;
    int count;
} Places;

static void collect(json_t *parent, Places *places)
{
    const char *key = nullptr;
    size_t index = 0;
    json_t *value = nullptr;
    json_object_foreach (parent, key, value) {
        *APPEND(places->items, places->count) = (Place){parent, key, 0, value};
        collect(value, places);
    }
    json_array_foreach (parent, index, value) {
        *APPEND(places->items, places->count) = (Place){parent, nullptr, index, value};
        collect(value, places);
    }
}

static json_t *one_of(const char *list, unsigned *seed)
{
    json_t *all = json_loads(list, 0, nullptr);
    json_t *one = json_incref(json_array_get(all, (size_t)rand_r(seed) % json_array_size(all)));
    json_decref(all);
    return one;
}

/* nullptr removes the value. */
static json_t *replacement(const Place *place, const Place *other, unsigned *seed)
{
    int choice = rand_r(seed) % 8;
    if (choice == 0)
        return nullptr;
    if (choice == 1)
        return json_deep_copy(other->value);
    if (choice == 2)
        return one_of(odd_others, seed);
    if (json_is_boolean(place->value))
        return json_boolean(json_is_false(place->value));
    if (!json_is_string(place->value))
        return one_of(json_is_real(place->value) ? odd_reals : odd_counts, seed);
    char text[2048];
    TEXT_SET(text, json_string_value(place->value));
    return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, strlen(text), sizeof text));
}

static void change_one(json_t *document, unsigned *seed)
{
    Places places = {};
    collect(document, &places);
    if (places.count == 0)
        return;
    const Place *place = &places.items[rand_r(seed) % places.count];
    json_t *value = replacement(place, &places.items[rand_r(seed) % places.count], seed);
    if (place->key)
        value ? json_object_set_new(place->parent, place->key, value)
              : json_object_del(place->parent, place->key);
    else if (rand_r(seed) % 2)
        json_array_append(place->parent, place->value), json_decref(value);
    else
        value ? json_array_set_new(place->parent, place->index, value)
              : json_array_remove(place->parent, place->index);
    free(places.items);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed)
{
    size_t start = size ? (size_t)rand_r(&seed) % size : 0;
    size_t end = start;
    while (start > 0 && data[start - 1] != '\n')
        start--;
    while (end < size && data[end] != '\n')
        end++;
    json_t *line = rand_r(&seed) % 8 ? json_loadb((char *)data + start, end - start, 0, nullptr) : nullptr;
    if (!line)
        return LLVMFuzzerMutate(data, size, capacity);
    for (int changes = 1 + rand_r(&seed) % 3; changes > 0; changes--)
        change_one(line, &seed);
    size_t length = json_dumpb(line, nullptr, 0, JSON_COMPACT);
    size_t new_size = size - (end - start) + length;
    if (new_size <= capacity) {
        memmove(data + start + length, data + end, size - end);
        json_dumpb(line, (char *)data + start, length, JSON_COMPACT);
        size = new_size;
    }
    json_decref(line);
    return size;
}
