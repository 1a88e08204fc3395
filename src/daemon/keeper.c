#include "daemon/keeper.h"

#include "daemon/trends.h"

#include <string.h>
#include <time.h>

static void note_failure(Watch *watch, const Error *error)
{
    Board *board = watch->board;
    if (!board->history_error.message[0])
        watch->hooks->say("the history is failing: %s", error->message);
    WITH_BOARD(board, board->history_error = *error);
}

static bool end_write(Watch *watch)
{
    Error error;
    watch->data_version = UNKNOWN; /* SQLite counts only the changes of others */
    bool written = database_end(&watch->database, &error);
    if (!written)
        note_failure(watch, &error);
    return written;
}

static bool open_database(Watch *watch, Error *error)
{
    Database *database = &watch->database;
    if (database_open(database, watch->settings.db[0] ? watch->settings.db : nullptr, PURPOSE_DAEMON, error))
        return true;
    database_close(database);
    return false;
}

static bool has_strangers(const Board *board)
{
    const Machine *machine = &board->reading.machine;
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && !roster_find(&board->history.roster, &machine->devices[i]))
            return true;
    return false;
}

static void write_what_is_owed(Watch *watch)
{
    database_begin(&watch->database, true);
    if (watch->unsettled)
        roster_settle(&watch->database, watch->quarantine);
    roster_learn(&watch->database, &watch->board->reading.machine);
    if (end_write(watch))
        watch->unsettled = false;
}

/* A disk that is nearly full takes small writes, so only a stored probe shows that all is well again. */
static void show(Watch *watch, History *history, Report *trends)
{
    Board *board = watch->board;
    bool failing = board->history_error.message[0];
    bool keeps_unstored = failing && history->probes <= board->history.probes;
    if (failing && !keeps_unstored)
        watch->hooks->say("the history is being kept again");
    pthread_mutex_lock(&board->lock);
    SWAP(board->trends, *trends);
    if (keeps_unstored) {
        SWAP(board->history.roster, history->roster);
    } else {
        SWAP(board->history, *history);
        board->history_error.message[0] = '\0';
    }
    pthread_mutex_unlock(&board->lock);
}

static bool load(Watch *watch, Error *error)
{
    Database *database = &watch->database;
    database_begin(database, false);
    int64_t version = DATABASE_RUN(database, "PRAGMA data_version", "");
    if (!database_end(database, error))
        return false;
    if (version == watch->data_version)
        return true;
    History history;
    Report trends;
    report_init(&trends);
    bool loaded = history_read(database, &history, error) && trends_read(database, &trends, error);
    if (loaded) {
        show(watch, &history, &trends);
        watch->data_version = version;
    }
    history_free(&history);
    report_free(&trends);
    return loaded;
}

bool keeper_open(Watch *watch, Error *error)
{
    watch->data_version = UNKNOWN;
    watch->unsettled = true;
    TEXT_SET(watch->quarantine, ROSTER_UNFINISHED);
    if (open_database(watch, error) && load(watch, error))
        return true;
    if (!watch->database.refused)
        note_failure(watch, error);
    return !watch->database.refused;
}

void keeper_refresh(Watch *watch)
{
    Error error;
    if (!watch->database.handle && (watch->database.refused || !open_database(watch, &error)))
        return;
    if (watch->unsettled || has_strangers(watch->board))
        write_what_is_owed(watch);
    /* The intent of a probe that ended well would read as a quarantine. */
    if ((!watch->unsettled || watch->quarantine[0]) && !load(watch, &error))
        note_failure(watch, &error);
}

bool keeper_intend(Watch *watch, const bool *chosen)
{
    if (!watch->database.handle || watch->unsettled)
        return false;
    database_begin(&watch->database, true);
    roster_intend(&watch->database, &watch->board->reading.machine, chosen);
    watch->unsettled = true; /* even a commit that failed may have reached the disk */
    watch->quarantine[0] = '\0';
    return end_write(watch);
}

void keeper_settle(Watch *watch, const char *quarantine)
{
    TEXT_SET(watch->quarantine, quarantine);
    write_what_is_owed(watch);
}

int64_t keeper_store(Watch *watch, Report *report)
{
    Board *board = watch->board;
    Error error;
    int64_t number = UNKNOWN;
    int64_t now = time(nullptr);
    if (watch->database.handle && history_record(&watch->database, report, now, &number, &error)) {
        watch->data_version = UNKNOWN;
        return number;
    }
    if (watch->database.handle)
        note_failure(watch, &error);
    WITH_BOARD(board, history_pretend(&board->history, report, now));
    return UNKNOWN;
}
