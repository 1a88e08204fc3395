/* What the daemon is told, and what it borrows from the command line's code. */
#pragma once

#include "measure/supervisor.h"

#include <limits.h>

#define DAEMON_LISTEN "127.0.0.1:9476"
#define DAEMON_INTERVAL_S 600

/* Text is empty where nothing was given. */
typedef struct DaemonSettings {
    char listen[320];
    char db[PATH_MAX];
    char textfile[PATH_MAX];
    char gpus[4096];
    int64_t interval_ns;
    BackendKind backend;
    bool peers;
} DaemonSettings;

typedef struct DaemonHooks {
    const void *context;
    /* From the flags and the file. Called at the start, and on SIGHUP. */
    bool (*read_settings)(const void *context, DaemonSettings *settings, Error *error);
    /* As selection_resolve. */
    bool (*choose)(const Machine *machine, const char *list, bool *chosen, Error *error);
    /* One line of the log. */
    [[gnu::format(printf, 1, 2)]]
    void (*say)(const char *format, ...);
} DaemonHooks;
