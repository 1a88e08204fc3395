/* Learns the topology for the commands that show or save it. */
#pragma once

#include "cli/options.h"

/*
 * Fills a report that has been begun: from --from, or else from this machine, whose runtime is asked but need
 * not start. False, with the cause, if --from names nothing that holds a machine.
 */
[[nodiscard]] bool topology_learn(const Options *options, Report *report, Error *error);

/* The part of that which reads a capture's folder or a saved result. */
[[nodiscard]] bool topology_load(const char *path, Report *report, Error *error);
