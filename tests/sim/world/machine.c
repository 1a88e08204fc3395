#include "world/machine.h"

const Card *machine_card(const SimMachine *machine, int node)
{
    return machine->nodes[node].card == NONE ? nullptr : &machine->cards[machine->nodes[node].card];
}

int machine_gpu(const SimMachine *machine, uint32_t gpu_id)
{
    for (int node = machine->cpu_count; node < machine->node_count; node++)
        if (machine->nodes[node].gpu_id == gpu_id)
            return node;
    return NONE;
}

int machine_render_minor(const SimMachine *machine, int node)
{
    return 128 + node - machine->cpu_count;
}

bool machine_same_hive(const SimMachine *machine, int a, int b)
{
    const Card *first = machine_card(machine, a);
    const Card *second = machine_card(machine, b);
    return first && second && (first == second || (first->hive && first->hive == second->hive));
}

int machine_xgmi_hops(const SimMachine *machine, int from, int to, int *next)
{
    /* Breadth first from the far end, so that each card learns its next step towards it. */
    int hops[CARDS_MAX] = {};
    int order[CARDS_MAX] = {to};
    for (int done = 0, found = 1; done < found; done++) {
        int near = order[done];
        for (int card = 0; card < machine->card_count; card++) {
            if (card == to || hops[card] || !machine->cards[near].xgmi_links[card])
                continue;
            hops[card] = hops[near] + 1;
            order[found++] = card;
            if (card == from) {
                *next = near;
                return hops[card];
            }
        }
    }
    return NONE;
}

int card_xgmi_engines(const Card *card)
{
    int share = (card->model.host_engines + card->model.xgmi_engines) / card->partitions;
    return MAX(share - card->model.host_engines, 0);
}

Phrase card_address(const Card *card)
{
    Phrase address;
    TEXT_FORMAT(address.text, "%04x:%02x:00.0", card->domain, card->bus);
    return address;
}

bool card_needs_new_runtime(const Card *card)
{
    int version = card->model.gfx_version;
    return version > 100305 || (version > GFX90A && version < 100000);
}

double pcie_gt_s(int generation)
{
    static const double gt_s[] = {2.5, 5, 8, 16, 32};
    return gt_s[generation - 1];
}

double pcie_raw_gb_s(PcieLink link)
{
    double encoding = link.generation < 3 ? 8.0 / 10 : 128.0 / 130;
    return pcie_gt_s(link.generation) * encoding * link.width / 8;
}
