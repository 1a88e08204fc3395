/* One direction of a transfer, laid out in memory. A round is a list of flows, each on a lane of its own. */
#pragma once

#include "measure/footprint.h"

/* A slot holds its payload a page in, plus the transfer's offset, with a guard band on either side. */
#define PAYLOAD_OFFSET PAGE_BYTES
#define GUARD_BYTES KIB

/* A slot's tallies. The head is what lies before the payload's first whole cache line, if it has an offset.
 */
enum { TALLY_PAYLOAD, TALLY_AROUND, TALLY_HEAD, TALLIES_PER_SLOT };

/* The longest chain of samples. Half of GATED_WORK_MAX, which leaves a back end room for its markers. */
#define CHAIN_MAX 8

/* The ring of pinned chunks that ENGINE_STAGED passes data through. */
#define STAGED_CHUNKS 4
#define STAGED_CHUNK_BYTES (8 * MIB)

typedef struct Flow {
    Transfer transfer; /* one way. During the warm-up its size is less than the slots were made for */
    int position;      /* of the transfer in its round */
    int lane;
    int executor;
    int checker; /* the device that tallies what arrived */
    Pattern pattern;
    unsigned groups_per_unit; /* of the timed kernel */
    uint64_t chase_cell;      /* where the next burst of a chase begins */

    Area src;      /* one slot */
    Area dst;      /* a slot for each sample of a chain */
    Area tallies;  /* in the checker's memory, if that is a GPU's */
    Area mirror;   /* the tallies in host memory */
    Area readback; /* host memory through which a GPU that has no kernels is written and checked */
    Area ring;
} Flow;

/* Every area of a flow, used or not, by number. */
#define FLOW_AREAS 6
const Area *flow_area(const Flow *flow, size_t number);

typedef struct Flows {
    Flow *items;
    int count;
    Footprint footprint;
} Flows;

Flows flows_make(const Machine *machine, const Round *round);
void flows_free(Flows *flows);

/* The payload as rows, with the pitch at each end. Rows with no gaps at either end are one row. */
typedef struct Rows {
    uint64_t width;
    uint64_t count;
    uint64_t src_pitch;
    uint64_t dst_pitch;
} Rows;

Rows transfer_rows(const Transfer *transfer);

/* Each sample of a chase begins where the last one ended, or it would find its links in a cache. */
uint64_t flow_chase_start(const Flow *flow, int slot);

/* Cuts the payload to whole rows of about `bytes` in all, and at least one. */
void transfer_shrink(Transfer *transfer, uint64_t bytes);

/* Whether data in this area must be written and checked from the host. */
bool area_needs_readback(const Machine *machine, const Area *area);
