/* The host as a whole: its name, kernel and driver, whether it is virtual, and the runtime's variables. */
#pragma once

#include "model/report.h"
#include "system/folder.h"

void host_describe(const Folder *root, Report *report);

/* Sets missing_options from the config in /boot, if it is there and the driver came with the kernel. */
void host_read_peer_options(const Folder *root, Environment *environment);

/* nullptr if the variable was not set. */
const char *host_setting(const Report *report, const char *name);
