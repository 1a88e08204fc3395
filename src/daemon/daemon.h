/*
 * The daemon has two threads. The first runs libevent: HTTP, signals and the watchdog. The second (watch.h)
 * does all that can block: sysfs, probes and the history. They share the board.
 */
#pragma once

#include "daemon/settings.h"

/* Returns true after SIGTERM or SIGINT, and false if it could not start. */
[[nodiscard]] bool daemon_run(const DaemonHooks *hooks, Error *error);
