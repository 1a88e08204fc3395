#include "daemon/watch.h"

#include "base/clock.h"
#include "base/replace.h"
#include "daemon/keeper.h"
#include "daemon/pages.h"
#include "daemon/probe.h"
#include "daemon/reading.h"

#include <malloc.h>
#include <stdlib.h>

#define READING_NS (5 * NS_PER_S)

bool watch_open(Watch *watch, Board *board, const DaemonHooks *hooks, Error *error)
{
    *watch = (Watch){.board = board, .hooks = hooks, .settings = board->settings};
    if (!keeper_open(watch, error))
        return false;
    reading_take(watch);
    return true;
}

static void write_textfile(Watch *watch)
{
    Board *board = watch->board;
    Replacement file;
    Error error;
    bool written = !watch->settings.textfile[0];
    if (!written && replace_begin(&file, watch->settings.textfile, &error)) {
        page_metrics(file.stream, board, &watch->settings);
        written = replace_commit(&file, &error);
    }
    if (!written && !board->textfile_failing)
        watch->hooks->say("%s", error.message);
    WITH_BOARD(board, board->textfile_failing = !written);
}

/* Returns early for new settings, or to stop. */
static void rest(Watch *watch)
{
    Board *board = watch->board;
    schedule_read_clocks(&watch->schedule);
    pthread_mutex_lock(&board->lock);
    int64_t left_ns = schedule_due_ns(&watch->schedule, board->settings.interval_ns) - watch->schedule.now_ns;
    int64_t until_ns = clock_deadline_ns() + MIN(MAX(left_ns, 0), READING_NS);
    if (!board->stopping)
        pthread_cond_timedwait(&board->wake, &board->lock,
                               &(struct timespec){until_ns / NS_PER_S, until_ns % NS_PER_S});
    watch->settings = board->settings;
    pthread_mutex_unlock(&board->lock);
}

/* Otherwise a daemon that starts at boot would be silent for a whole interval, as if it were broken. */
static void announce_first_probe(Watch *watch)
{
    schedule_read_clocks(&watch->schedule);
    int64_t left_ns = schedule_due_ns(&watch->schedule, watch->settings.interval_ns) - watch->schedule.now_ns;
    if (left_ns > 0)
        watch->hooks->say("the first probe is due in %lld s, one interval after the boot",
                          (long long)howmany(left_ns, NS_PER_S));
}

void *watch_run(void *context)
{
    Watch *watch = context;
    Schedule *schedule = &watch->schedule;
    announce_first_probe(watch);
    while (board_beat(watch->board)) {
        keeper_refresh(watch);
        reading_take(watch);
        schedule_read_clocks(schedule);
        if (schedule->now_ns >= schedule_due_ns(schedule, watch->settings.interval_ns)) {
            bool probed = probe_what_is_idle(watch);
            schedule_read_clocks(schedule);
            *(probed ? &schedule->probed_ns : &schedule->held_ns) = schedule->now_ns;
            reading_take(watch);
            malloc_trim(0); /* a probe's documents are far larger than what is kept of them */
        }
        write_textfile(watch);
        rest(watch);
    }
    return nullptr;
}

void watch_close(Watch *watch)
{
    database_close(&watch->database);
    record_free(&nvml_survey_record, &watch->sentry.survey);
}
