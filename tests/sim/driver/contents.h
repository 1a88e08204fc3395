/*
 * What buffers hold. Eight GPUs' worth of large buffers would not fit the host, so a large span of VRAM that
 * is known to hold one of the product's patterns is kept as that pattern alone, and written out when
 * something needs its bytes. Every span given here has been found in a buffer.
 */
#pragma once

#include "driver/memory.h"

/* The span's real bytes, to read or write. */
void *contents_bytes(Span span);

/* The same, or nullptr if the GPU may not touch the span. */
void *contents_reach(int gpu, Span span);

/* Whether the span is kept as one pattern, and if so which. */
bool contents_pattern(Span span, Pattern *pattern);

/* Keeps the span as the pattern, whatever it held. False, and no change, if it cannot be kept so. */
bool contents_keep_as(Span span, Pattern pattern);

void contents_copy(uint64_t dst, Span src);

/* The CPU may now read the buffer at any time, so it keeps real bytes from here on. */
void contents_grant_to_cpu(Buffer *buffer);
