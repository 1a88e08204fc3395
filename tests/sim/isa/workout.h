/*
 * A kernel that makes the compiler use as much of the integer instruction set as plain C reaches, so that the
 * interpreter is tested beyond what today's product kernels need. It is built for gfx90a and for the host.
 * Like them, it is not C23 (see kernels.c).
 */
#pragma once

#include "kernels/kernels.h"

#define WORKOUT_INPUTS 3     /* 64-bit words at src for each item */
#define WORKOUT_RESULTS 1024 /* room for this many at dst for each item */

/* The host build. Every item also updates the words at tally. */
void workout_on_host(const KernelArgs *args, uint32_t item);
