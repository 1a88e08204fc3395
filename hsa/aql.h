/* AQL packets. Each waits for those ahead in its queue. A kernel sees and publishes memory system-wide. */
#pragma once

#include "hsa/channel.h"

/* Launches a kernel, whose code is loaded. Its arguments stay in the channel's `slot` until it is `done`. */
[[nodiscard]] bool aql_dispatch(const Rocr *rocr, const Channel *channel, int slot, const Work *work,
                                hsa_signal_t done, Error *error);

/* Holds the queue until `after` is 0. The handle of `done` may be 0. */
[[nodiscard]] bool aql_barrier(const Rocr *rocr, const Channel *channel, hsa_signal_t after,
                               hsa_signal_t done, Error *error);
