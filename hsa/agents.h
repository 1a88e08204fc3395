/* The runtime's agents and their pools, as the machine's devices: CPU nodes first. */
#pragma once

#include "hsa/state.h"

/* Fails if there is no GPU, and then adds no device. */
[[nodiscard]] bool agents_discover(Rocr *rocr, Error *error);
