/* The option table, and command lines made from it. */
#include "unit.h"

#include "cli/options.h"

#include <string.h>

#define WORDS_MAX 8

static void no_command_has_two_options_of_one_name_or_letter(void **)
{
    for (int i = 0; i < option_count; i++) {
        const Option *option = &option_table[i];
        assert_true(option->scope && option->help[0] && option->parse);
        for (int k = 0; k < i; k++) {
            const Option *other = &option_table[k];
            bool same =
                strcmp(option->name, other->name) == 0 || (option->letter && option->letter == other->letter);
            if (same && option->scope & other->scope)
                fail_msg("--%s clashes with --%s", option->name, other->name);
        }
    }
}

static void each_option_is_refused_by_name_where_it_does_not_belong(void **)
{
    for (unsigned scope = 1; scope <= FOR_EVERY; scope <<= 1)
        for (int i = 0; i < option_count; i++) {
            if (option_find((Scope)scope, option_table[i].name))
                continue;
            Phrase typed;
            TEXT_FORMAT(typed.text, "--%s", option_table[i].name);
            char *argv[] = {"rocm-bw", "some", typed.text, "1", nullptr};
            Options options;
            Error error;
            assert_false(options_parse(&options, (Scope)scope, "some", 4, argv, &error));
            assert_non_null(strstr(error.message, typed.text));
            assert_non_null(strstr(error.message, "not an option of some"));
            options_free(&options);
        }
}

static void clusters_attached_values_and_operands_in_any_order(void **)
{
    char *argv[] = {"/opt/rocm/bin/rocm_bandwidth_test",
                    "-avm64",
                    "stray",
                    "--sizes=4k",
                    "--engine",
                    "KERNEL",
                    "-m",
                    "1,2",
                    "--",
                    "-x",
                    nullptr};
    Options options;
    Error error;
    assert_true(options_parse(&options, FOR_CLASSIC, nullptr, COUNT_OF(argv) - 1, argv, &error));
    assert_true(options.classic_name && options.classic.one_way && options.classic.validate);
    assert_int_equal(options.engine, ENGINE_KERNEL);
    assert_int_equal(options.backend, UNKNOWN);
    const uint64_t sizes[] = {64 * MIB, 4 * KIB, MIB, 2 * MIB};
    assert_int_equal(options.sizes.count, COUNT_OF(sizes));
    assert_memory_equal(options.sizes.items, sizes, sizeof sizes);
    assert_int_equal(options.operand_count, 2);
    assert_string_equal(options.operands[1], "-x");
    options_free(&options);
}

static Phrase random_word(uint64_t *seed)
{
    static const char *const values[] = {"1",   "0,1", "4K",  "json", "",    "-",   "-1",
                                         "--x", "-Z",  "-aZ", ",",    "--=", "\xff"};
    const Option *option = &option_table[random_below(seed, (uint64_t)option_count)];
    const char *value = values[random_below(seed, COUNT_OF(values))];
    Phrase word;
    uint64_t form = random_below(seed, 4);
    if (form == 0 && option->letter)
        TEXT_FORMAT(word.text, "-%c%s", option->letter, value);
    else if (form == 1)
        TEXT_FORMAT(word.text, "--%s=%s", option->name, value);
    else if (form == 2)
        TEXT_FORMAT(word.text, "--%s", option->name);
    else
        TEXT_SET(word.text, value);
    return word;
}

static void any_line_parses_or_names_an_option_and_help_always_wins(void **)
{
    uint64_t seed = 3;
    int outcomes[2] = {};
    for (int i = 0; i < 5000; i++) {
        Phrase words[WORDS_MAX];
        char *argv[WORDS_MAX + 1] = {"rocm-bw", "--json"};
        int argc = 2 + (int)random_below(&seed, WORDS_MAX - 1);
        for (int k = 2; k < argc; k++) {
            words[k] = random_word(&seed);
            argv[k] = words[k].text;
        }
        Options options;
        Error error = {""};
        bool parsed = options_parse(&options, FOR_CLASSIC, nullptr, argc, argv, &error);
        assert_true(parsed || strchr(error.message, '-'));
        outcomes[parsed]++;
        options_free(&options);

        argv[1] = "-h";
        assert_true(options_parse(&options, FOR_CLASSIC, nullptr, argc, argv, &error) && options.help);
        options_free(&options);
    }
    assert_true(outcomes[false] > 500 && outcomes[true] > 500);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_command_has_two_options_of_one_name_or_letter),
        cmocka_unit_test(each_option_is_refused_by_name_where_it_does_not_belong),
        cmocka_unit_test(clusters_attached_values_and_operands_in_any_order),
        cmocka_unit_test(any_line_parses_or_names_an_option_and_help_always_wins),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
