/*
 * Channels: an AQL queue, and room for a lane's kernel arguments. A lane borrows one from its GPU between two
 * waits. A queue needs room to save every wave (about 180 MB on an MI300X), so a GPU has only as many as ever
 * had to run side by side.
 */
#pragma once

#include "hsa/state.h"

typedef struct Channel {
    hsa_queue_t *queue;
    char *arguments; /* LANE_WORK_MAX slots */
    bool borrowed;
    bool takes_turns;
} Channel;

/*
 * nullptr on failure. The borrower clears `borrowed` when all its packets have ended. One that `takes_turns`
 * gets the GPU's first queue; each of the others gets its own, until they run out.
 */
Channel *channel_borrow(Rocr *rocr, int gpu, bool takes_turns, Error *error);

void channel_destroy_all(Rocr *rocr, int gpu);
