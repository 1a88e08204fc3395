/* Faults and resets, which the runtime reports on its own threads. With no handler it aborts the process. */
#pragma once

#include "hsa/state.h"

[[nodiscard]] bool events_watch(Rocr *rocr, Error *error);

/* The callback of every queue; `data` is the back end. */
void events_queue_failed(hsa_status_t status, hsa_queue_t *queue, void *data);

/* OUTCOME_DONE until there has been an event; from then on what it was. */
[[nodiscard]] Outcome events_outcome(const Rocr *rocr, Error *error);
