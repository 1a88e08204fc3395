/* Which devices --gpus leaves in. */
#pragma once

#include "model/machine.h"

/*
 * Sets `chosen` for each device: every CPU node, and the GPUs that the list names, or all if it is nullptr.
 * An item is the runtime's index, a UUID, or a PCI address, which stands for all of a GPU's partitions.
 */
[[nodiscard]] bool selection_resolve(const Machine *machine, const char *list, bool *chosen, Error *error);
