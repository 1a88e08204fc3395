/* Numbers, sizes, durations and lists. */
#include "unit.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/values.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t size_of(const char *text)
{
    uint64_t bytes = 0;
    Error error;
    if (!value_size(text, &bytes, &error))
        fail_msg("%s", error.message);
    return bytes;
}

static void sizes_in_any_spelling_are_exact_or_too_large(void **)
{
    static const char *const endings[] = {"", "B", "iB", "i"};
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t number = 1 + random_below(&seed, UINT64_C(1) << (1 + random_below(&seed, 40)));
        unsigned power = 1 + (unsigned)random_below(&seed, 6);
        Phrase typed;
        TEXT_FORMAT(typed.text, "%" PRIu64 "%s%c%s", number, random_below(&seed, 2) ? " " : "",
                    "KMGTPE"[power - 1], endings[random_below(&seed, COUNT_OF(endings))]);
        for (char *at = typed.text; *at; at++)
            *at = (char)(random_below(&seed, 2) ? tolower(*at) : toupper(*at));
        uint64_t bytes;
        Error error;
        if (number <= (uint64_t)INT64_MAX >> (10 * power)) {
            assert_int_equal(size_of(typed.text), number << (10 * power));
        } else {
            assert_false(value_size(typed.text, &bytes, &error));
            assert_non_null(strstr(error.message, "too large"));
        }
    }
}

static void sizes_at_the_edges(void **)
{
    assert_int_equal(size_of("1"), 1);
    assert_int_equal(size_of("17b"), 17);
    assert_int_equal(size_of("1.5G"), 3 * GIB / 2);
    assert_int_equal(size_of("9223372036854775807"), INT64_MAX);
    static const char *const refused[] = {
        "",
        "0",
        "0K",
        "-1",
        "+1",
        "K",
        "1.5",
        "0.1K",
        "1.",
        ".",
        "1e3",
        "4KK",
        "4X",
        "4 ",
        "0x10",
        "1..2",
        "4KiBs",
        "8E",
        "9223372036854775808",
        "18446744073709551617",
        "340282366920938463463374607431768211457",
    };
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        uint64_t bytes;
        Error error;
        if (value_size(refused[i], &bytes, &error))
            fail_msg("'%s' was read as %" PRIu64, refused[i], bytes);
        assert_non_null(strstr(error.message, refused[i]));
    }
}

static void mebibytes_never_wrap(void **)
{
    uint64_t bytes;
    Error error;
    assert_true(value_mebibytes("5120", &bytes, &error));
    assert_int_equal(bytes, 5 * GIB);
    static const char *const refused[] = {"0", "-1", "1.5", "4K", "17592186044417"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(value_mebibytes(refused[i], &bytes, &error));
}

static void durations(void **)
{
    static const struct {
        const char *text;
        int64_t ms; /* 0 if it is refused */
    } cases[] = {
        {"2", 2000}, {"0.25", 250}, {"500ms", 500}, {"10M", 600000}, {"1.5h", 5400000},  {"0", 0},
        {"-1", 0},   {"nan", 0},    {"2x", 0},      {"", 0},         {"99999999999", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ns = 0;
        Error error;
        assert_int_equal(value_duration(cases[i].text, &ns, &error), cases[i].ms > 0);
        assert_int_equal(ns, cases[i].ms * NS_PER_MS);
    }
}

/* Random text is taken exactly when it is digits joined by single commas, and then prints back the same. */
static void lists_are_digits_and_single_commas(void **)
{
    static const char alphabet[] = "123456789,,,- .x";
    uint64_t seed = 2;
    int taken = 0;
    for (int i = 0; i < 20000; i++) {
        char text[9] = "";
        size_t length = random_below(&seed, sizeof text);
        for (size_t k = 0; k < length; k++)
            text[k] = alphabet[random_below(&seed, sizeof alphabet - 1)];
        bool sound = length > 0 && !strpbrk(text, "- .x") && !strstr(text, ",,") && text[0] != ',' &&
                     text[length - 1] != ',';
        NumberList list = {};
        Error error;
        assert_int_equal(value_list(text, value_count, &list, &error), sound);
        Phrase printed = {""};
        for (int k = 0; k < list.count; k++)
            TEXT_APPEND(printed.text, "%s%" PRIu64, k > 0 ? "," : "", list.items[k]);
        if (sound)
            assert_string_equal(printed.text, text);
        else
            assert_non_null(strstr(error.message, text));
        taken += sound;
        free(list.items);
    }
    assert_true(taken > 1000);
}

static void a_list_has_a_limit(void **)
{
    NumberList list = {};
    Error error;
    for (int i = 0; i < LIST_ITEMS_MAX; i++)
        assert_true(value_list("1", value_count, &list, &error));
    assert_false(value_list("1", value_count, &list, &error));
    free(list.items);
}

static void slips_find_the_nearest_word(void **)
{
    static const char *const words[] = {"top", "topo", "check", "sweep", "compare"};
    static const char *const cases[][2] = {
        {"chekc", "check"}, {"CHECK", "check"}, {"topology", "topo"}, {"swep", "sweep"}, {"comp", "compare"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(value_nearest(cases[i][0], words, COUNT_OF(words)), cases[i][1]);
    assert_null(value_nearest("xyzzy", words, COUNT_OF(words)));
    assert_null(value_nearest("", words, COUNT_OF(words)));
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_in_any_spelling_are_exact_or_too_large),
        cmocka_unit_test(sizes_at_the_edges),
        cmocka_unit_test(mebibytes_never_wrap),
        cmocka_unit_test(durations),
        cmocka_unit_test(lists_are_digits_and_single_commas),
        cmocka_unit_test(a_list_has_a_limit),
        cmocka_unit_test(slips_find_the_nearest_word),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
