/* The two host clocks. */
#pragma once

#include <pthread.h>
#include <stdint.h>

constexpr int64_t NS_PER_US = 1000;
constexpr int64_t NS_PER_MS = 1000000;
constexpr int64_t NS_PER_S = 1000000000;

/* For figures: CLOCK_MONOTONIC_RAW, which NTP does not slew. */
int64_t clock_measure_ns();

/* For deadlines: CLOCK_MONOTONIC, which the kernel's timed waits use. */
int64_t clock_deadline_ns();

/* A condition whose timed waits take their deadline from that clock. */
void clock_init_condition(pthread_cond_t *condition);

void clock_sleep_ns(int64_t ns);
