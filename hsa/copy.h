/* The runtime's own copies and fills: which of them it can do, and the calls that do them. */
#pragma once

#include "hsa/state.h"

/* For WORK_COPY and WORK_FILL whose executor can reach both ends. */
Support copy_support(const Rocr *rocr, const Work *work, Error *why_not);

/* Whether the runtime offers this work only as a call that blocks. */
bool copy_blocks(const Work *work);
[[nodiscard]] bool copy_run_blocking(const Rocr *rocr, const Work *work, Error *error);

/* Starts a copy once each of the signals in `after` is 0. */
[[nodiscard]] bool copy_start(const Rocr *rocr, const Work *work, const hsa_signal_t *after,
                              uint32_t after_count, hsa_signal_t done, Error *error);

/* Whether the copy may be split over several engines, of which only the first stamps its end. */
bool copy_may_gang(const Rocr *rocr, const Work *work);
