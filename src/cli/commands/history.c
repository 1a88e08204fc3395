/* history: what the daemon and check --record have seen, and the two ways to amend it. */
#include "daemon/history.h"
#include "cli/command.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "daemon/series.h"
#include "daemon/trends.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The roster as a machine, so that addresses are read as --gpus reads them. It has no indices. */
static bool choose_known(const Roster *roster, const char *list, bool *chosen, Error *error)
{
    Machine machine = {};
    char addresses[400] = "";
    for (int i = 0; i < roster->count; i++) {
        Device *gpu = machine_add_device(&machine, DEVICE_GPU);
        TEXT_SET(gpu->bdf, roster->gpus[i].bdf);
        TEXT_SET(gpu->uuid, roster->gpus[i].uuid);
        TEXT_APPEND(addresses, " %s", gpu->bdf);
    }
    bool resolved = selection_resolve(&machine, list, chosen, error);
    free(machine.devices);
    return resolved || error_set(error, "'%s' is not among the history's GPUs:%s", list,
                                 roster->count ? addresses : " it has none");
}

static int amend_one(Database *database, const Options *options, const char *bdf)
{
    if (options->clear_quarantine)
        return roster_release(database, bdf);
    series_forget_baselines(database, bdf);
    return roster_forget(database, bdf);
}

static bool amend(Database *database, const Options *options, Error *error)
{
    const char *list = options->forget ? options->forget : options->gpus;
    bool all = !list || strcasecmp(list, "all") == 0;
    History history; /* read whole, so that nothing is written to a file that cannot be */
    bool readable = history_read(database, &history, error);
    Roster roster = history.roster;
    report_free(&history.latest);
    if (!readable)
        return false;
    database_begin(database, true);
    bool *chosen = allocate((size_t)roster.count, sizeof *chosen);
    bool named = all || choose_known(&roster, list, chosen, error);
    int count = all ? amend_one(database, options, nullptr) : 0;
    for (int i = 0; named && i < roster.count; i++)
        count += chosen[i] ? amend_one(database, options, roster.gpus[i].bdf) : 0;
    free(chosen);
    roster_free(&roster);
    if (!database_end(database, error) || !named)
        return false;
    if (options->clear_quarantine)
        printf("Cleared the quarantine of %d GPU%s.\n", count, count == 1 ? "" : "s");
    else
        printf("Reset the baselines, and forgot %d GPU%s. The samples stay.\n", count, count == 1 ? "" : "s");
    return true;
}

static bool read_report(Database *database, Report *report, Error *error)
{
    Roster roster;
    if (!trends_read(database, report, error))
        return false;
    database_begin(database, false);
    roster_read(database, &roster);
    roster_report_quarantines(&roster, report);
    roster_free(&roster);
    return database_end(database, error);
}

static bool accept_options(const Options *options, Error *error)
{
    if (options->clear_quarantine && options->forget)
        return error_set(error, "--clear-quarantine and --forget exclude each other");
    return options->clear_quarantine || !options->gpus ||
           error_set(error, "--gpus: history takes it only with --clear-quarantine");
}

static ExitCode run_history(const Options *options)
{
    bool amending = options->clear_quarantine || options->forget;
    Database database = {};
    Report report;
    Error error;
    output_begin_report(&report, options, "history");
    bool done = accept_options(options, &error) &&
                database_open(&database, options->db, amending ? PURPOSE_AMEND : PURPOSE_READ, &error) &&
                (amending ? amend(&database, options, &error) : read_report(&database, &report, &error));
    database_close(&database); /* before printing, which can block */
    ExitCode code = EXIT_USAGE;
    if (done)
        code = amending ? output_flush(EXIT_SOUND) : output_report(options, &report, EXIT_SOUND);
    else
        output_message("%s", error.message);
    report_free(&report);
    return code;
}

const Command history_command = {
    .name = "history",
    .scope = FOR_HISTORY,
    .summary = "Show each link's trend, from what the daemon and check --record saw.",
    .details = "It works while the daemon runs. It judges nothing, so it exits 0 whatever it lists.\n",
    .run = run_history,
};
