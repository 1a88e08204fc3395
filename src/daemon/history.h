/* What the daemon and `check --record` have seen on this host. Each function is one transaction. */
#pragma once

#include "daemon/roster.h"

/* Start it with history_init. */
typedef struct History {
    int64_t probes;  /* how many were ever stored */
    int64_t good_at; /* when one last passed; may be UNKNOWN */
    Report latest;   /* the newest result of every link, and the findings that still stand */
    Roster roster;
} History;

void history_init(History *history);
void history_free(History *history);

/* On failure the history is empty. */
[[nodiscard]] bool history_read(Database *database, History *history, Error *error);

/* Whether the report says anything of a link: it ran to its end and tried one, or it found a fault. */
bool history_wants(const Report *report);

/*
 * Stores a judged report as of `now`, and gives its number. Its results get their time and baseline, and it
 * gets a finding for each regression.
 */
[[nodiscard]] bool history_record(Database *database, Report *report, int64_t now, int64_t *number,
                                  Error *error);

/* Where the report could not be stored: takes it over, and changes the copy in memory as storing would. */
void history_pretend(History *history, Report *report, int64_t now);
