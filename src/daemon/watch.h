/* The daemon's second thread: it reads, probes when it may, keeps the history, and updates the board. */
#pragma once

#include "daemon/board.h"
#include "daemon/schedule.h"
#include "daemon/sentry.h"

typedef struct Watch {
    Board *board;
    const DaemonHooks *hooks;
    DaemonSettings settings; /* as they were when this turn of the loop began */
    Schedule schedule;

    /* reading.c */
    Sentry sentry;
    int64_t census;
    int64_t surveyed_ns;
    int64_t read_ns;

    /* keeper.c */
    Database database;
    int64_t data_version; /* of the history that the board shows */
    bool unsettled;       /* an intent is still to be ended, with this reason for a quarantine or none */
    char quarantine[256];
} Watch;

/* Opens the history and takes the first reading. False if the history is not ours to use. */
[[nodiscard]] bool watch_open(Watch *watch, Board *board, const DaemonHooks *hooks, Error *error);

/* Runs until the board says to stop. Fits pthread_create. */
void *watch_run(void *context);

void watch_close(Watch *watch);
