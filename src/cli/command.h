/*
 * The commands. To add one: a file in commands/ that defines a Command, its declaration here and its row in
 * command.c. One that measures follows run.h; one that only prints calls output_report (output.h).
 */
#pragma once

#include "cli/options.h"
#include "judge/judge.h"

typedef struct Command {
    const char *name; /* nullptr for rocm_bandwidth_test's flags */
    Scope scope;
    const char *summary;  /* a line in the program's help */
    const char *details;  /* optional: lines for its own help, each ending in a line feed */
    const char *operands; /* "DIR" for exactly one, "FILE..." for one or more, nullptr for none */
    ExitCode (*run)(const Options *options);
} Command;

/* Those that have a name. Ends with nullptr. */
extern const Command *const command_table[];

const Command *command_find(const char *name);

/* The whole program, but for the worker. */
ExitCode command_main(int argc, char **argv);

extern const Command classic_command;

/* Workloads */
extern const Command batch_command;
extern const Command sweep_command;
extern const Command fill_command;
extern const Command strided_command;
extern const Command latency_command;
extern const Command all_command;

/* The machine and its health */
extern const Command topo_command;
extern const Command capture_command;
extern const Command check_command;

/* Saved results */
extern const Command show_command;
extern const Command compare_command;

/* Watching */
extern const Command top_command;
extern const Command daemon_command;
extern const Command history_command;
