#include "cli/recording.h"

#include "cli/output.h"
#include "daemon/history.h"

#include <time.h>

bool recording_check(const Options *options, Error *error)
{
    return options->record || !options->db || error_set(error, "--db: check uses it only with --record");
}

bool recording_add(const Options *options, Report *report)
{
    if (!options->record || !history_wants(report))
        return true;
    Database database;
    Error error;
    int64_t number;
    bool stored = database_open(&database, options->db, PURPOSE_RECORD, &error) &&
                  history_record(&database, report, time(nullptr), &number, &error);
    database_close(&database);
    if (!stored)
        output_message("--record: %s", error.message);
    return stored;
}
