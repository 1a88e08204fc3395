/* Lanes and the gate, as in backend.h: which signal each piece of work waits for, and its stamps. */
#pragma once

#include "hsa/state.h"

/* Makes the gate, open. */
[[nodiscard]] bool lanes_start(Rocr *rocr, Error *error);
void lanes_destroy(Rocr *rocr);

/* The work is supported. */
[[nodiscard]] bool lanes_submit(Rocr *rocr, int index, const Work *work, Error *error);

void lanes_close_gate(Backend *backend);
void lanes_open_gate(Backend *backend);
[[nodiscard]] Outcome lanes_wait(Backend *backend, int index, int64_t deadline_ns, double *stamps_ns,
                                 Error *error);
