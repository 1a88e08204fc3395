/* The pieces of rocm_bandwidth_test 2.6.0's report that its modes share. Programs parse every space of it. */
#pragma once

#include "display/parts.h"
#include "display/view.h"

#define CLASSIC_MARGIN "          "
#define CLASSIC_LINK_WIDTH 10
#define CLASSIC_RATE_WIDTH 12
#define CLASSIC_TABLE_WIDTH 15

/* Lines for text to print exactly, beginning with a blank one. nullptr in any other format. */
Block *classic_lines(Page *page);
void classic_blank(Block *lines);

/* The dots, the version and the launch line. */
void classic_head(Page *page);

/* The devices that took part in a copy. */
void classic_devices(Page *page);

void classic_link_matrix(Page *page, const char *title, void (*add_cell)(Block *, const Link *));
void classic_access(Page *page);
void classic_distances(Page *page);

/* Whether there is room for more than RBT would print: anywhere but in piped text. */
bool classic_may_explain(const Page *page);

/* Says, where there is room, how to read the rate of a copy within one memory. */
void classic_explain_local(Page *page);

/* A rate as these tables give it: a copy within one memory counts its read and its write. */
double classic_rate(const Result *result, double gb_s);

/* "512 Bytes", "4 KB", "1024 MB": binary units, the largest that divides the size. */
Phrase classic_size(uint64_t bytes);

/* "0c:0.0", after the domain if that is not 0. */
Phrase classic_bdf(const Device *device);
const char *classic_uuid(const Device *device);
