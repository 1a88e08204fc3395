/* What ends a run early: Ctrl-C, SIGTERM and --timeout. */
#pragma once

#include <stdint.h>

/* From now on SIGINT and SIGTERM are only noted. */
void interrupt_catch();
bool interrupt_pending();

/* The same for another signal. */
void interrupt_on(int number);

/*
 * Returns the time on clock_deadline_ns() at which measuring must stop for the run to end within the limit.
 * If the process is still there a second after the limit, as when its output blocks, it exits with 3.
 */
int64_t interrupt_after(int64_t limit_ns);
