#include "cli/command.h"

#include "cli/help.h"
#include "cli/output.h"

#include <string.h>

const Command *const command_table[] = {
    /* Workloads */
    &batch_command,
    &sweep_command,
    &fill_command,
    &strided_command,
    &latency_command,
    &all_command,

    /* The machine and its health */
    &topo_command,
    &capture_command,
    &check_command,

    /* Saved results */
    &show_command,
    &compare_command,

    /* Watching */
    &top_command,
    &daemon_command,
    &history_command,

    nullptr,
};

const Command *command_find(const char *name)
{
    for (const Command *const *command = command_table; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    return nullptr;
}

static ExitCode refuse_command(const char *typed)
{
    const char *names[COUNT_OF(command_table)];
    int count = 0;
    for (; command_table[count]; count++)
        names[count] = command_table[count]->name;
    const char *nearest = value_nearest(typed, names, count);
    if (nearest)
        output_message("unknown command '%s'; did you mean '%s'?", typed, nearest);
    else
        output_message("unknown command '%s'; see rocm-bw --help", typed);
    return EXIT_USAGE;
}

static bool check_operands(const Command *command, const Options *options, Error *error)
{
    int count = options->operand_count;
    if (!command->name) {
        /* Scripts pass rocm_bandwidth_test stray words, and it ignores them. */
        for (int i = 0; i < count; i++)
            if (command_find(options->operands[i]))
                return error_set(error, "the command '%s' must come before its options",
                                 options->operands[i]);
        return true;
    }
    if (command->operands && count == 0)
        return error_set(error, "%s needs %s", command->name, command->operands);
    int most = !command->operands ? 0 : strstr(command->operands, "...") ? count : 1;
    return count <= most || error_set(error, "%s: unexpected '%s'", command->name, options->operands[most]);
}

ExitCode command_main(int argc, char **argv)
{
    const Command *command = &classic_command;
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        command = argc > 2 ? command_find(argv[2]) : command;
        return command ? help_print(command) : refuse_command(argv[2]);
    }
    if (argc > 1 && argv[1][0] != '-')
        command = command_find(argv[1]);
    if (!command)
        return refuse_command(argv[1]);

    Options options;
    Error error;
    ExitCode code = EXIT_USAGE;
    bool parsed = options_parse(&options, command->scope, command->name, argc, argv, &error);
    if (options.help)
        code = help_print(command);
    else if (parsed && check_operands(command, &options, &error) && output_check(&options, &error))
        code = command->run(&options);
    else
        output_message("%s", error.message);
    options_free(&options);
    return code;
}
