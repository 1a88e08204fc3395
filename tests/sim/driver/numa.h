/* Where threads and pages are on the simulated NUMA nodes. Bindings are remembered, but never applied. */
#pragma once

#include <stdint.h>

/* The first CPU that the calling thread is bound to. */
int numa_current_cpu();

/* The node of the page at a CPU address; `otherwise` if it was never bound. */
int numa_page_node(uint64_t address, int otherwise);

void numa_forget_pages(uint64_t address, uint64_t bytes);
