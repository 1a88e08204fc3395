/* Many machines against each other: the odd hosts, and their odd links. */
#pragma once

#include "judge/compare/drops.h"
#include "judge/compare/facts.h"

/* All that is kept of one host's report: 10 to 25 KiB for eight GPUs. */
typedef struct Member {
    Source source;
    Digest digest;
    char *facts[FACT_ADDRESS];
    uint64_t family; /* the GPUs' names and how they are divided, which a log tells too */
    uint64_t breed;  /* their PCI IDs and partition modes; 0 from a log */
    Finding *own;    /* why its own report failed or could not test; may be nullptr */

    /* Set while the fleet is judged. */
    uint64_t group;
    Drops drops;
} Member;

/* A member whose file could not be read is all zeros but for its source. */
Member member_make(const Report *report, const char *file);
void member_free(Member *member);

/* Adds the sources, the differences and the findings to an empty report, in the order of the members. */
void fleet_judge(Member *members, int count, Report *report);
