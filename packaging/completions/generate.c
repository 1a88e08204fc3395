/* Prints the completions for bash, zsh or fish, from the tables of commands and options. Run by the build. */
#include "cli/command.h"

#include <stdlib.h>
#include <string.h>

typedef enum Value { VALUE_NONE, VALUE_OTHER, VALUE_WORD, VALUE_WORDS, VALUE_FILE, VALUE_FOLDER } Value;

static Value value_named(const char *name)
{
    if (!name)
        return VALUE_NONE;
    return strstr(name, "FILE") ? VALUE_FILE : strstr(name, "DIR") ? VALUE_FOLDER : VALUE_OTHER;
}

static Value value_of(const Option *option)
{
    if (!option->words)
        return value_named(option->argument);
    return option->parse == parse_words ? VALUE_WORDS : VALUE_WORD;
}

/* The command's first option from `option` on, or nullptr. */
static const Option *next_option(const Command *command, const Option *option)
{
    while (option < option_table + option_count && !(option->scope & command->scope))
        option++;
    return option < option_table + option_count ? option : nullptr;
}

#define FOR_EACH_OPTION(command)                                                                             \
    for (const Option *option = next_option(command, option_table); option;                                  \
         option = next_option(command, option + 1))

static void print_words(const Option *option)
{
    for (int i = 0; option->words[i]; i++)
        printf("%s%s", i > 0 ? " " : "", option->words[i]);
}

/* For use between single quotes. Each character of `special` gets a backslash. */
static void print_escaped(const char *text, const char *special)
{
    for (; *text; text++)
        if (*text == '\'')
            printf("'\\''");
        else
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
}

static void bash_command(const Command *command)
{
    static const char *const kinds[] = {"", "other", "word", "words", "file", "folder"};
    printf("    %s)\n        operands=%s options='", command->name ? command->name : "*",
           kinds[value_named(command->operands)]);
    FOR_EACH_OPTION (command)
        printf(option->letter ? " --%s -%c" : " --%s", option->name, option->letter);
    printf("'\n        case $previous in\n");
    FOR_EACH_OPTION (command) {
        if (!option->argument)
            continue;
        printf(option->letter ? "        --%s | -%c" : "        --%s", option->name, option->letter);
        printf(") kind=%s words='", kinds[value_of(option)]);
        if (option->words)
            print_words(option);
        printf("' ;;\n");
    }
    printf("        esac\n        ;;\n");
}

static void print_bash()
{
    printf("_rocm_bw() {\n"
           "    local current=$2 previous=$3 kind='' words operands options commands='");
    for (const Command *const *command = command_table; *command; command++)
        printf(" %s", (*command)->name);
    printf("'\n"
           "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
           "    case ${COMP_WORDS[1]} in\n");
    for (const Command *const *command = command_table; *command; command++)
        bash_command(*command);
    bash_command(&classic_command);
    printf("    esac\n"
           "    if [[ $kind ]]; then\n"
           "        :\n"
           "    elif [[ $current != -* ]] && [[ $COMP_CWORD == 1 || ${COMP_WORDS[1]} == help ]]; then\n"
           "        kind=word words=$commands\n"
           "    elif [[ $current != -* && $operands ]]; then\n"
           "        kind=$operands\n"
           "    else\n"
           "        kind=word words=$options\n"
           "    fi\n"
           "    case $kind in\n"
           "    word) mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\") ;;\n"
           "    words) mapfile -t COMPREPLY < <(compgen -P \"${current%%\"${current##*,}\"}\" -W \"$words\" "
           "-- \"${current##*,}\") ;;\n"
           "    file) compopt -o default ;;\n"
           "    folder) compopt -o dirnames ;;\n"
           "    esac\n"
           "}\n"
           "complete -F _rocm_bw rocm-bw\n");
}

static const char *zsh_action(Value value)
{
    return value == VALUE_FILE ? "_files" : value == VALUE_FOLDER ? "_path_files -/" : " ";
}

static void zsh_option(const Option *option, const char *name)
{
    printf(" \\\n        '%s%s[", option->once ? "" : "*", name);
    print_escaped(option->help, "[]:\\");
    printf("]");
    if (option->argument) {
        printf(":");
        print_escaped(option->argument, ":");
    }
    if (option->words) {
        printf(value_of(option) == VALUE_WORDS ? ":_sequence compadd - " : ":compadd - ");
        print_words(option);
    } else if (option->argument) {
        printf(":%s", zsh_action(value_of(option)));
    }
    printf("'");
}

static void zsh_command(const Command *command)
{
    if (command->name)
        printf("%s)\n    shift words\n    ((CURRENT--))\n", command->name);
    else
        printf("*)\n");
    printf("    _arguments -s");
    FOR_EACH_OPTION (command) {
        Phrase name;
        TEXT_FORMAT(name.text, "--%s%s", option->name, option->argument ? "=" : "");
        zsh_option(option, name.text);
        TEXT_FORMAT(name.text, "-%c%s", option->letter, option->argument ? "+" : "");
        if (option->letter)
            zsh_option(option, name.text);
    }
    if (command->operands)
        printf(" \\\n        '%s:%s:%s'", strstr(command->operands, "...") ? "*" : "", command->operands,
               zsh_action(value_named(command->operands)));
    printf("\n    ;;\n");
}

static void print_zsh()
{
    printf("#compdef rocm-bw\n"
           "if [[ $PREFIX != -* ]] && [[ $CURRENT == 2 || $words[2] == help ]]; then\n"
           "    local -a names=(\n");
    for (const Command *const *command = command_table; *command; command++) {
        printf("        '%s:", (*command)->name);
        print_escaped((*command)->summary, "");
        printf("'\n");
    }
    printf("    )\n    _describe command names\n    return\nfi\ncase $words[2] in\n");
    for (const Command *const *command = command_table; *command; command++)
        zsh_command(*command);
    zsh_command(&classic_command);
    printf("esac\n");
}

static void fish_value(Value value, const Option *option)
{
    if (value == VALUE_FILE)
        printf(" -F");
    if (value == VALUE_FOLDER)
        printf(" -a '(__fish_complete_directories)'");
    if (option && option->words) {
        printf(value == VALUE_WORDS ? " -a '(__fish_append , " : " -a '");
        print_words(option);
        printf(value == VALUE_WORDS ? ")'" : "'");
    }
}

static void fish_description(const char *text)
{
    printf(" -d '");
    print_escaped(text, "\\");
    printf("'\n");
}

static void fish_command(const Command *command)
{
    Phrase start = {"complete -c rocm-bw -n __rocm_bw_has_no_command"};
    if (command->name) {
        printf("complete -c rocm-bw -n __rocm_bw_wants_command -a %s", command->name);
        fish_description(command->summary);
        TEXT_FORMAT(start.text, "complete -c rocm-bw -n '__rocm_bw_runs %s'", command->name);
    }
    if (command->operands) {
        printf("%s", start.text);
        fish_value(value_named(command->operands), nullptr);
        printf("\n");
    }
    FOR_EACH_OPTION (command) {
        printf(option->letter ? "%s -l %s -s %c" : "%s -l %s", start.text, option->name, option->letter);
        if (option->argument)
            printf(value_of(option) == VALUE_FILE ? " -r" : " -x");
        fish_value(value_of(option), option);
        fish_description(option->help);
    }
}

static void print_fish()
{
    printf("function __rocm_bw_runs\n    contains -- $argv (commandline -opc)[2]\nend\n"
           "function __rocm_bw_wants_command\n"
           "    test (count (commandline -opc)) = 1; or __rocm_bw_runs help\nend\n"
           "function __rocm_bw_has_no_command\n"
           "    not string match -qr -- '^[^-]' (commandline -opc)[2] ''\nend\n"
           "complete -c rocm-bw -f\n");
    fish_command(&classic_command);
    for (const Command *const *command = command_table; *command; command++)
        fish_command(*command);
}

int main(int argc, char **argv)
{
    static Names shells = {"bash", "zsh", "fish", nullptr};
    static void (*const printers[])() = {print_bash, print_zsh, print_fish};
    int shell = argc == 2 ? names_find(shells, argv[1]) : UNKNOWN;
    if (shell == UNKNOWN) {
        fprintf(stderr, "usage: %s bash|zsh|fish\n", argv[0]);
        return EXIT_FAILURE;
    }
    printers[shell]();
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
