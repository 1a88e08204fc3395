/*
 * The daemon's dealings with its history. A failure is put on the board and tried again later, so a full disk
 * stops neither the readings nor the metrics. Nothing here is called while a worker holds a GPU.
 */
#pragma once

#include "daemon/watch.h"

/* False only if the file is refused. An intent that an earlier daemon left becomes a quarantine. */
[[nodiscard]] bool keeper_open(Watch *watch, Error *error);

/* Writes what is still owed, and shows on the board what others have changed. */
void keeper_refresh(Watch *watch);

/* Stores that the reading's chosen GPUs are about to be probed. Unless it is stored, they must not be. */
bool keeper_intend(Watch *watch, const bool *chosen);

/* Ends that intent: in a quarantine, unless the reason is empty. */
void keeper_settle(Watch *watch, const char *quarantine);

/* Afterwards the report is only fit to free. Gives the probe's number, or UNKNOWN if it was not stored. */
int64_t keeper_store(Watch *watch, Report *report);
