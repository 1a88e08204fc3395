/* Completion signals: arming them, waiting for them, and turning the ticks that they hold into time. */
#pragma once

#include "hsa/state.h"

/* Learns the clock's rate, and has the runtime stamp its copies. */
[[nodiscard]] bool signals_start(Rocr *rocr, Error *error);

/* Sets the signal to 1, first creating it if its handle is 0. Nothing in flight may refer to it. */
[[nodiscard]] bool signals_arm(const Rocr *rocr, hsa_signal_t *signal, Error *error);

/* Does nothing to a signal that was never armed. */
void signals_destroy(const Rocr *rocr, hsa_signal_t signal);

/* Waits until the signal is 0, a GPU reports trouble, or clock_deadline_ns() reaches the deadline. */
[[nodiscard]] Outcome signals_await(const Rocr *rocr, hsa_signal_t signal, int64_t deadline_ns, Error *error);

double signals_ticks_to_ns(Rocr *rocr, uint64_t ticks);
