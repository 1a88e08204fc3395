#include "cli/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for an operand, and for the first row's long name. */
#define CODE_OPERAND 1
#define CODE_FIRST_ROW 256

typedef struct Parser {
    Options *options;
    Scope scope;
    const char *command;
    bool *seen; /* for each row */
} Parser;

static void *member_of(Options *options, const Option *option)
{
    return (char *)options + option->offset;
}

void options_init(Options *options)
{
    *options = (Options){};
    for (int i = 0; i < option_count; i++)
        if (option_table[i].words)
            *(int *)member_of(options, &option_table[i]) = UNKNOWN;
}

void options_free(Options *options)
{
    for (int i = 0; i < option_count; i++) {
        const Option *option = &option_table[i];
        if (option->parse == parse_sizes || option->parse == parse_numbers) {
            NumberList *list = member_of(options, option);
            free(list->items);
            *list = (NumberList){};
        }
    }
    free(options->operands);
}

const Option *option_find(Scope scope, const char *name)
{
    for (int i = 0; i < option_count; i++)
        if (option_table[i].scope & scope && strcmp(option_table[i].name, name) == 0)
            return &option_table[i];
    return nullptr;
}

static const Option *find_letter(Scope scope, int letter)
{
    for (int i = 0; i < option_count; i++)
        if (option_table[i].scope & scope && option_table[i].letter == letter)
            return &option_table[i];
    return nullptr;
}

bool option_apply(const Option *option, const char *text, Options *options, Error *error)
{
    return option->parse(option, text, member_of(options, option), error);
}

Phrase option_argument(const Option *option)
{
    Phrase phrase = {""};
    for (int i = 0; option->words && option->words[i]; i++)
        TEXT_APPEND(phrase.text, "%s%s", i > 0 ? "|" : "", option->words[i]);
    if (!option->words && option->argument)
        TEXT_SET(phrase.text, option->argument);
    return phrase;
}

static bool refuse(const Parser *parser, const char *typed, Error *error)
{
    bool is_long = typed[1] == '-';
    if (is_long ? option_find(FOR_EVERY, typed + 2) : find_letter(FOR_EVERY, typed[1]))
        return parser->command ? error_set(error, "%s is not an option of %s; see rocm-bw %s --help", typed,
                                           parser->command, parser->command)
                               : error_set(error, "%s needs a command before it; see rocm-bw --help", typed);
    const char **names = allocate((size_t)option_count, sizeof *names);
    int count = 0;
    for (int i = 0; i < option_count; i++)
        if (option_table[i].scope & parser->scope)
            names[count++] = option_table[i].name;
    const char *nearest = is_long ? value_nearest(typed + 2, names, count) : nullptr;
    free(names);
    return nearest ? error_set(error, "unknown option %s; did you mean --%s?", typed, nearest)
                   : error_set(error, "unknown option %s; see --help", typed);
}

/* Takes what getopt_long made of `word`. Names are matched in full, so that new options break no script. */
static bool take(Parser *parser, int code, const char *word, Error *error)
{
    Options *options = parser->options;
    if (code == CODE_OPERAND) {
        *APPEND(options->operands, options->operand_count) = word;
        return true;
    }
    bool is_long = word[1] == '-';
    int letter = code == '?' || code == ':' ? optopt : code;
    Phrase typed;
    if (is_long)
        TEXT_FORMAT(typed.text, "%.*s", (int)strcspn(word, "="), word);
    else
        TEXT_FORMAT(typed.text, "-%c", letter);
    const Option *option =
        is_long ? option_find(parser->scope, typed.text + 2) : find_letter(parser->scope, letter);
    if (!option)
        return refuse(parser, typed.text, error);
    /* "--output --json" has lost a value; it does not name a file. */
    bool took_option = option->argument && optarg && strncmp(optarg, "--", 2) == 0 && !strchr(word, '=');
    if (code == ':' || took_option)
        return error_set(error, "%s needs a value: %s", typed.text, option_argument(option).text);
    if (code == '?')
        return error_set(error, "%s takes no value", typed.text);
    bool *seen = &parser->seen[option - option_table];
    if (*seen && option->once)
        return error_set(error, "%s is given twice", typed.text);
    *seen = true;
    return option_apply(option, option->argument ? optarg : nullptr, options, error) ||
           error_set(error, "%s: %s", typed.text, error->message);
}

/* Fills in getopt_long's two tables. Its leading "-:" keeps operands in place, and getopt_long silent. */
static void describe(Scope scope, char *letters, struct option *names)
{
    letters = stpcpy(letters, "-:");
    for (int i = 0; i < option_count; i++) {
        const Option *option = &option_table[i];
        if (!(option->scope & scope))
            continue;
        *names++ = (struct option){option->name, option->argument ? required_argument : no_argument, nullptr,
                                   CODE_FIRST_ROW + i};
        if (option->letter)
            *letters++ = option->letter;
        if (option->letter && option->argument)
            *letters++ = ':';
    }
}

bool options_parse(Options *options, Scope scope, const char *command, int argc, char **argv, Error *error)
{
    options_init(options);
    options->argc = argc;
    options->argv = argv;
    const char *program = basename(argv[0]);
    options->classic_name =
        strcmp(program, "rocm-bandwidth-test") == 0 || strcmp(program, "rocm_bandwidth_test") == 0;
    if (command)
        argc--, argv++;

    size_t rows = (size_t)option_count;
    Parser parser = {options, scope, command, allocate(rows, sizeof(bool))};
    char *letters = allocate(2 * rows + sizeof "-:", 1);
    struct option *names = allocate(rows + 1, sizeof *names);
    describe(scope, letters, names);

    bool sound = true;
    Error later;
    optind = 0; /* starts getopt afresh */
    for (int at = 1, code; (code = getopt_long(argc, argv, letters, names, nullptr)) != -1; at = optind)
        sound &= take(&parser, code, argv[at], sound ? error : &later);
    for (int at = optind; at < argc; at++)
        take(&parser, CODE_OPERAND, argv[at], &later);
    free(names);
    free(letters);
    free(parser.seen);
    return sound || options->help;
}
