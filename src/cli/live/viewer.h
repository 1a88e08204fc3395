/* Runs the live view on the terminal: serves its keys, and redraws it as a supervisor reports progress. */
#pragma once

#include "cli/live/slate.h"
#include "cli/options.h"
#include "display/live/live.h"
#include "measure/supervisor.h"

/* How long `top` keeps a worker, and with it the GPUs, while nothing is being measured. */
#define LINGER_NS (3 * NS_PER_S)

/* It holds pointers into itself, so it is never copied. */
typedef struct Viewer {
    Slate slate;
    Live live;
    const Report *run;   /* the supervisor's, once its machine has been adopted; else nullptr */
    int64_t deadline_ns; /* a pause ends there; 0 for never */

    Wish wish; /* the last one that is the caller's to carry out; the caller resets it */
    Selection wished_for;
    bool quitting;
    bool interruptible; /* a wish cuts short what the supervisor is doing */
    bool confirming;    /* low figures are being measured again */

    bool unjudged;
    bool undrawn;
    int64_t next_drawing_ns;
    int64_t activity_began_ns;
} Viewer;

/* Shows the machine as sysfs or --from has it. On failure there is nothing to close. */
[[nodiscard]] bool viewer_open(Viewer *viewer, const Options *options, const char *command, LiveMode mode,
                               Error *error);

/* Gives the terminal back. The caller frees the slate. */
void viewer_close(Viewer *viewer);

Watcher viewer_watcher(Viewer *viewer);

/* Says what is being done; "" for nothing. */
void viewer_say(Viewer *viewer, const char *activity);

/* From now on, shows what happens in this report, which a worker has just filled in. */
void viewer_follow(Viewer *viewer, const Report *run);

/* Brings the slate up to date with the report that is followed, and judges it. */
void viewer_judge(Viewer *viewer);

/* Draws what has changed, and answers a key if one comes within the time. */
void viewer_serve(Viewer *viewer, int wait_ms);
