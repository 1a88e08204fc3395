#include "world/world.h"

Fault *world_fault(World *world, FaultKind kind, int src, int dst)
{
    for (Fault *fault = world->faults; fault < world->faults + world->fault_count; fault++)
        if (fault->kind == kind && fault->src == src && fault->dst == dst)
            return fault;
    return nullptr;
}

Fault *world_card_fault(World *world, FaultKind kind, int card)
{
    for (Fault *fault = world->faults; fault < world->faults + world->fault_count; fault++)
        if (fault->kind == kind && world->machine.nodes[fault->src].card == card)
            return fault;
    return nullptr;
}

static bool same_card(const World *world, int a, int b)
{
    int card = world->machine.nodes[a].card;
    return a == b || (card != NONE && card == world->machine.nodes[b].card);
}

/* The partitions of a card share its links to the rest of the machine. */
static bool shares_path(const World *world, const Fault *fault, int src, int dst)
{
    if (same_card(world, src, dst))
        return fault->src == src && fault->dst == dst;
    return same_card(world, fault->src, src) && same_card(world, fault->dst, dst);
}

double world_slowdown(World *world, int src, int dst)
{
    for (const Fault *fault = world->faults; fault < world->faults + world->fault_count; fault++)
        if ((fault->kind == FAULT_SLOW || fault->kind == FAULT_FAST) && shares_path(world, fault, src, dst))
            return 100.0 / fault->values[0];
    return 1;
}

Phrase world_gpu_name(const World *world, const Card *card)
{
    Phrase name;
    TEXT_FORMAT(name.text, "%s (simulated)", world->gpu_name[0] ? world->gpu_name : card->model.name);
    return name;
}

double random_fraction(uint64_t *state)
{
    /* Knuth's MMIX generator, with a multiply and shift that part the sequences of neighbouring seeds. */
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    uint64_t mixed = (*state ^ (*state >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
    return (double)(mixed >> 11) / (double)(UINT64_C(1) << 53);
}
