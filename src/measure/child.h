/* The worker as a process: starting it, ending it, and saying how it died. */
#pragma once

#include "base/error.h"
#include "measure/channel.h"

#include <sys/types.h>

typedef struct Child {
    pid_t pid; /* 0 while there is none */
    Channel channel;
    int log_fd; /* what it and its runtime printed */
    bool exited;
    int status;
} Child;

[[nodiscard]] bool child_start(Child *child, Error *error);

/* Never blocks. */
bool child_has_exited(Child *child);

/* "killed by signal 6 (Aborted): " and the last line that it printed. */
void child_describe_exit(const Child *child, Error *description);

/* Lets go of it, whether or not it has exited. */
void child_forget(Child *child);
