/* Telling systemd how the service is, by sd_notify(3)'s protocol. Without systemd it does nothing. */
#pragma once

#include <stdint.h>

void notify(const char *state);

/* How often the watchdog wants to hear from this process; 0 if there is none. */
int64_t notify_watchdog_ns();
