#include "check/steps.h"

#include "measure/sizes.h"
#include "model/route.h"

/* The least that takes the same route as a large copy. */
#define TRIAL_BYTES MIB

#define ON(route) (1U << (route))
#define HOSTS (ON(ROUTE_HOST) | ON(ROUTE_FAR_HOST))
#define PEERS (ON(ROUTE_XGMI) | ON(ROUTE_NVLINK) | ON(ROUTE_PCIE_PEER) | ON(ROUTE_PACKAGE))

typedef struct Step {
    const char *test;
    Depth depth; /* the least that has it */
    unsigned routes;
    By by;
    bool trial;
    bool
        copy_engine; /* on xGMI too, which is otherwise left to a kernel, since some engines cannot fill it */
    bool two_way;
    bool own_node; /* only the CPU node nearest to each GPU */
    bool joint;
    bool inward; /* for a joint step on host links */
} Step;

static const Step steps[] = {
    {TRIAL, DEPTH_QUICK, HOSTS, .trial = true},
    {TRIAL, DEPTH_QUICK, ON(ROUTE_LOCAL) | PEERS, .trial = true, .copy_engine = true},
    {TRIAL, DEPTH_QUICK, PEERS, BY_DST, .trial = true},
    {"link", DEPTH_QUICK, HOSTS | PEERS | ON(ROUTE_NODE), .by = BY_SRC},
    {"link", DEPTH_QUICK, PEERS, .by = BY_DST},
    {"link", DEPTH_USUAL, ON(ROUTE_BETWEEN_NODES), .by = BY_SRC},
    {"two-way", DEPTH_USUAL, ON(ROUTE_HOST), .two_way = true, .own_node = true},
    {"two-way", DEPTH_FULL, PEERS, .two_way = true},
    {"link", DEPTH_FULL, ON(ROUTE_XGMI) | ON(ROUTE_LOCAL), .copy_engine = true},
    {"host-to-all", DEPTH_FULL, ON(ROUTE_HOST), .own_node = true, .joint = true, .inward = true},
    {"all-to-host", DEPTH_FULL, ON(ROUTE_HOST), .own_node = true, .joint = true},
    {"all-to-all", DEPTH_FULL, ON(ROUTE_XGMI), .joint = true},
};

const int step_count = COUNT_OF(steps);

static bool is_first_of_package(const Subjects *subjects, int gpu)
{
    for (int other = 0; other < gpu; other++)
        if (subjects->tested[other] &&
            route_between(&subjects->tally->report->machine, other, gpu) == ROUTE_PACKAGE)
            return false;
    return true;
}

static bool joins_round(const Step *step, const Subjects *subjects, int src, int dst)
{
    const Machine *machine = &subjects->tally->report->machine;
    bool suits = route_between(machine, src, dst) == ROUTE_XGMI
                     ? link_is_direct_xgmi(machine_link(machine, src, dst))
                     : machine_is_gpu(machine, dst) == step->inward;
    return suits && is_first_of_package(subjects, src) && is_first_of_package(subjects, dst);
}

static bool wants_pair(const Step *step, const Subjects *subjects, int src, int dst)
{
    const Machine *machine = &subjects->tally->report->machine;
    Route route = route_between(machine, src, dst);
    if (!subjects->tested[src] || !subjects->tested[dst] || !(step->routes & ON(route)) ||
        (step->two_way && src > dst) || (route == ROUTE_PCIE_PEER && subjects->request->no_pcie_peers))
        return false;
    if (route == ROUTE_NODE || route == ROUTE_BETWEEN_NODES)
        return machine_count(machine, DEVICE_GPU) == 0;
    /* CPU nodes come first. */
    if (step->own_node && machine->devices[MAX(src, dst)].nearest_cpu != MIN(src, dst))
        return false;
    return !step->joint || joins_round(step, subjects, src, dst);
}

static Transfer transfer_for(const Step *step, const Subjects *subjects, int src, int dst)
{
    const Machine *machine = &subjects->tally->report->machine;
    uint64_t named_bytes = subjects->request->bytes;
    bool by_kernel = route_between(machine, src, dst) == ROUTE_XGMI && !step->copy_engine &&
                     machine->devices[src].has_kernels && machine->devices[dst].has_kernels;
    uint64_t bytes = named_bytes ? named_bytes : sizes_default(machine, src, dst);
    Transfer transfer = transfer_make(machine, OP_COPY, src, dst, by_kernel ? ENGINE_KERNEL : ENGINE_COPY,
                                      step->trial ? MIN(bytes, TRIAL_BYTES) : bytes);
    transfer.by = step->by;
    transfer.two_way = step->two_way;
    transfer.fixed_size = named_bytes && !step->trial;
    TEXT_SET(transfer.test, step->test);
    return transfer;
}

Plan step_plan(int position, const Subjects *subjects, bool first_pass)
{
    const Step *step = &steps[position];
    const Machine *machine = &subjects->tally->report->machine;
    Plan plan = {};
    if (step->depth > subjects->request->depth || (step->trial && !first_pass))
        return plan;
    for (int pair = 0; pair < machine->link_count; pair++) {
        const Link *link = &machine->links[pair];
        if (!wants_pair(step, subjects, link->src, link->dst))
            continue;
        Transfer transfer = transfer_for(step, subjects, link->src, link->dst);
        Error why;
        /* A pair with no path stays in once, so that the report can say so. */
        bool tells_of_no_path = step->trial && step->by == BY_SRC;
        if (tally_has_failed(subjects->tally, &transfer) ||
            !(tells_of_no_path || transfer_has_path(machine, &transfer, &why)))
            continue;
        if (!step->joint || plan.round_count == 0)
            plan_add_round(&plan, (Timing){.samples = step->trial});
        round_add(&plan.rounds[plan.round_count - 1], &transfer);
    }
    if (step->joint && plan_transfer_count(&plan) == 1) {
        plan_free(&plan);
        return (Plan){};
    }
    return plan;
}
