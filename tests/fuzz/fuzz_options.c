/* A command line, one word a line, as far as it is understood without a machine. No command is run. */
#include "fuzz.h"

#include "../unit/machines.h"
#include "cli/classic/planner.h"
#include "cli/command.h"
#include "cli/selection.h"

#include <stdlib.h>
#include <string.h>

#define WORDS_MAX 16
#define NODES 2
#define GPUS 4

static void plan_on_a_machine(const Command *command, const Options *options)
{
    Error error;
    Request request = {};
    Plan plan = {};
    bool chosen[NODES + GPUS];
    Run run = {.options = options, .context = &request, .chosen = chosen};
    report_init(&run.report);
    run.report.machine = machine_from((Blueprint){NODES, GPUS / 2, 2, 2, 1});
    for (int i = 0; i < GPUS; i++) {
        Device *gpu = &run.report.machine.devices[NODES + i];
        gpu->runtime_index = i;
        TEXT_FORMAT(gpu->bdf, "0000:%02x:00.0", 3 + i / 2);
        TEXT_FORMAT(gpu->uuid, "GPU-abc%d", i);
    }
    if (selection_resolve(&run.report.machine, options->gpus, chosen, &error) && !command->name &&
        request_read(&request, options, &error) && request_measures(&request) && request.sizes.count < 100)
        (void)classic_plan(&run, &plan, &error);
    plan_free(&plan);
    request_free(&request);
    report_free(&run.report);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Each word has its own allocation, so that reading past its end is seen. */
    char *argv[WORDS_MAX + 1] = {"rocm-bw"};
    int argc = 1;
    char *text = fuzz_text(data, size);
    for (char *rest = text; rest && argc < WORDS_MAX;)
        argv[argc++] = strdup(strsep(&rest, "\n"));
    const Command *command = command_find(argv[1]);
    command = command ? command : &classic_command;

    Options options;
    Error error = {""};
    if (options_parse(&options, command->scope, command->name, argc, argv, &error))
        plan_on_a_machine(command, &options);
    else
        fuzz_require(error.message[0], "an option was refused without a reason");
    options_free(&options);
    while (argc > 1)
        free(argv[--argc]);
    free(text);
    return 0;
}
