#include "measure/packer.h"

#include "measure/flow.h"
#include "measure/resources.h"

#include <stdlib.h>

/* A shorter copy saves little, and would feel its neighbours starting. */
#define SMALLEST_PACKED (16 * MIB)

typedef struct Candidate {
    Round *round;
    Resources resources;
    int urgency; /* the load on its busiest resource */
} Candidate;

typedef struct Bin {
    Round round;
    bool *taken;
} Bin;

static bool is_candidate(const Machine *machine, Round *round, Candidate *candidate)
{
    const Transfer *transfer = round->transfers;
    const Timing *timing = &round->timing;
    candidate->round = round;
    return round->transfer_count == 1 && transfer->op == OP_COPY && transfer->shape == SHAPE_LINEAR &&
           transfer->memory != MEMORY_PAGEABLE && transfer->bytes >= SMALLEST_PACKED &&
           timing->clock == CLOCK_BY_DEVICE && timing->repeats <= 1 && !timing->await_each &&
           !timing->pause_us && resources_of(machine, transfer, &candidate->resources);
}

static int most_urgent_first(const void *left, const void *right)
{
    const Candidate *a = left;
    const Candidate *b = right;
    return a->urgency != b->urgency ? b->urgency - a->urgency : (int)(a->round - b->round);
}

/* The busiest resource sets the least time that the plan can take, so its users get their places first. */
static void sort_by_urgency(const Machine *machine, Candidate *candidates, int count)
{
    int *load = allocate((size_t)resources_in(machine), sizeof(int));
    for (int i = 0; i < count; i++)
        for (int k = 0; k < candidates[i].resources.count; k++)
            load[candidates[i].resources.ids[k]]++;
    for (int i = 0; i < count; i++)
        for (int k = 0; k < candidates[i].resources.count; k++)
            candidates[i].urgency = MAX(candidates[i].urgency, load[candidates[i].resources.ids[k]]);
    free(load);
    qsort(candidates, (size_t)count, sizeof *candidates, most_urgent_first);
}

static bool try_bin(const Budget *budget, Bin *bin, const Candidate *candidate)
{
    const Resources *resources = &candidate->resources;
    const Transfer *transfer = candidate->round->transfers;
    for (int k = 0; k < resources->count; k++)
        if (bin->taken[resources->ids[k]])
            return false;
    bool is_first = bin->round.transfer_count == 0;
    if (!is_first && (bin->round.timing.samples != candidate->round->timing.samples ||
                      bin->round.transfers->bytes != transfer->bytes))
        return false;

    round_add(&bin->round, transfer);
    Flows flows = flows_make(budget->machine, &bin->round);
    bool fits = is_first || budget_can_spare(budget, &flows.footprint);
    flows_free(&flows);
    if (!fits) {
        bin->round.transfer_count--;
        return false;
    }
    for (int k = 0; k < resources->count; k++)
        bin->taken[resources->ids[k]] = true;
    return true;
}

void packer_pack(const Budget *budget, Plan *plan)
{
    Candidate *candidates = allocate((size_t)plan->round_count, sizeof(Candidate));
    int count = 0;
    for (int i = 0; i < plan->round_count; i++)
        count += is_candidate(budget->machine, &plan->rounds[i], &candidates[count]);
    sort_by_urgency(budget->machine, candidates, count);

    Bin *bins = allocate((size_t)count, sizeof(Bin));
    int *bin_of_round = allocate((size_t)plan->round_count, sizeof(int)); /* counted from 1 */
    int bin_count = 0;
    for (int i = 0; i < count; i++) {
        int chosen = 0;
        for (;; chosen++) {
            if (chosen == bin_count)
                bins[bin_count++] =
                    (Bin){{.timing = candidates[i].round->timing, .independent = true, .chain = 1},
                          allocate((size_t)resources_in(budget->machine), sizeof(bool))};
            if (try_bin(budget, &bins[chosen], &candidates[i]))
                break;
        }
        bin_of_round[candidates[i].round - plan->rounds] = chosen + 1;
    }

    /* A transfer that found no company keeps its own round. */
    Plan packed = {};
    for (int i = 0; i < plan->round_count; i++) {
        if (bin_of_round[i] && bins[bin_of_round[i] - 1].round.transfer_count > 1)
            free(plan->rounds[i].transfers);
        else
            *APPEND(packed.rounds, packed.round_count) = plan->rounds[i];
    }
    for (Bin *bin = bins; bin < bins + bin_count; bin++) {
        if (bin->round.transfer_count > 1)
            *APPEND(packed.rounds, packed.round_count) = bin->round;
        else
            free(bin->round.transfers);
        free(bin->taken);
    }
    free(plan->rounds);
    *plan = packed;
    free(bin_of_round);
    free(bins);
    free(candidates);
}
