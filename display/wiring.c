#include "display/wiring.h"

#include "display/views/topo.h"
#include "model/gpu_model.h"
#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const Wire no_wire = {.type = LINK_NONE, .capable = {NAN, UNKNOWN}, .verdict = VERDICT_NONE};

/* A GPU or a NIC that has yet to be hung in the tree. */
typedef struct Leaf {
    PieceKind kind;
    int item;
    const PciPath *pci;
    const char *bdf;
    int cpu; /* the device that it hangs from, or UNKNOWN */
} Leaf;

typedef struct Builder {
    const Report *report;
    Wiring wiring;
    Leaf *leaves;
    int leaf_count;
} Builder;

static int cpu_of(const Machine *machine, int numa_node)
{
    for (int i = 0; i < machine->device_count; i++)
        if (!machine_is_gpu(machine, i) && machine->devices[i].numa_node == numa_node && numa_node != UNKNOWN)
            return i;
    bool lone = machine_count(machine, DEVICE_CPU) == 1 && !machine_is_gpu(machine, 0);
    return lone && numa_node == UNKNOWN ? 0 : UNKNOWN;
}

/* Leaves below one bridge come together, since a bridge's buses are one range. */
static int compare_leaves(const void *first, const void *second)
{
    const Leaf *a = first;
    const Leaf *b = second;
    int by_address = strcmp(a->bdf, b->bdf);
    if (a->cpu != b->cpu || by_address)
        return a->cpu != b->cpu ? a->cpu - b->cpu : by_address;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : a->item - b->item;
}

static void gather(Builder *builder)
{
    const Machine *machine = &builder->report->machine;
    for (int i = 0; i < machine->device_count; i++) {
        const Device *gpu = &machine->devices[i];
        int cpu = cpu_of(machine, gpu->numa_node);
        if (cpu == UNKNOWN && gpu->nearest_cpu != UNKNOWN && !machine_is_gpu(machine, gpu->nearest_cpu))
            cpu = gpu->nearest_cpu;
        if (machine_is_gpu(machine, i) && topo_is_shown(builder->report, i))
            *APPEND(builder->leaves, builder->leaf_count) = (Leaf){PIECE_GPU, i, &gpu->pci, gpu->bdf, cpu};
    }
    for (int i = 0; i < machine->absent_gpu_count; i++) {
        const AbsentGpu *gpu = &machine->absent_gpus[i];
        *APPEND(builder->leaves, builder->leaf_count) =
            (Leaf){PIECE_ABSENT_GPU, i, &gpu->pci, gpu->bdf, cpu_of(machine, gpu->numa_node)};
    }
    for (int i = 0; i < machine->nic_count; i++) {
        const Nic *nic = &machine->nics[i];
        *APPEND(builder->leaves, builder->leaf_count) =
            (Leaf){PIECE_NIC, i, &nic->pci, nic->bdf, cpu_of(machine, nic->numa_node)};
    }
    if (builder->leaves)
        qsort(builder->leaves, (size_t)builder->leaf_count, sizeof(Leaf), compare_leaves);
}

/* The pointer holds until the next piece is added. */
static Piece *add_piece(Builder *builder, PieceKind kind, int parent, int item, const char *name)
{
    Wiring *wiring = &builder->wiring;
    int depth = parent == UNKNOWN ? 0 : wiring->pieces[parent].depth + 1;
    Piece *piece = APPEND(wiring->pieces, wiring->piece_count);
    *piece = (Piece){kind, parent, .depth = depth, .item = item, .bdf = "", .uplink = no_wire, no_wire};
    TEXT_SET(piece->name, name);
    for (int i = wiring->piece_count - 1; i != UNKNOWN; i = wiring->pieces[i].parent)
        wiring->pieces[i].end = wiring->piece_count;
    if (kind != PIECE_CPU && kind != PIECE_GPU)
        return piece;
    TEXT_APPEND(piece->name, " %s", topo_numbers(builder->report, item, offsetof(Device, index)).text);
    for (int i = item; i < wiring->device_count; i++)
        if (topo_stands_for(builder->report, item, i))
            wiring->piece_of[i] = wiring->piece_count - 1;
    return piece;
}

static void describe_uplink(const Machine *machine, Piece *piece)
{
    Wire *wire = &piece->uplink;
    const PciPath *pci = piece->pci;
    bool integrated = piece->kind == PIECE_GPU && machine->devices[piece->item].integrated;
    if (integrated || (piece->kind == PIECE_GPU && topo_host_link_type(machine, piece->item) == LINK_XGMI)) {
        wire->type = integrated ? LINK_MEMORY : LINK_XGMI;
        TEXT_SET(wire->label, integrated ? "integrated" : "xGMI");
        return;
    }
    bool bridged = pci->source == SOURCE_BRIDGES && piece->upper < pci->hop_count;
    PcieLink now = bridged ? pci_link_current(pci, piece->upper) : pci->link;
    wire->type = LINK_PCIE;
    wire->capable = bridged ? pci_link_capable(pci, piece->upper) : pci->link;
    wire->slowed = pcie_gb_s(now) < pcie_gb_s(wire->capable);
    if (pcie_known(now))
        TEXT_SET(wire->label, pcie_label(now).text);
}

static void hang(Builder *builder, const Leaf *first, const Leaf *end, int parent, int upper)
{
    for (const Leaf *next; first < end; first = next) {
        const PciPath *pci = first->pci;
        bool to_switch = upper + 2 < pci_card_hop(pci);
        for (next = first + 1; to_switch && next < end && pci_shared_hops(pci, next->pci) > upper + 1;)
            next++;
        Piece *piece = to_switch ? add_piece(builder, PIECE_SWITCH, parent, UNKNOWN, "Switch")
                                 : add_piece(builder, first->kind, parent, first->item,
                                             first->kind == PIECE_NIC ? "NIC" : "GPU");
        piece->bdf = to_switch ? pci->hops[upper + 1].bdf : first->bdf;
        piece->pci = pci;
        piece->upper = upper;
        describe_uplink(&builder->report->machine, piece);
        if (to_switch)
            hang(builder, first, next, builder->wiring.piece_count - 1, upper + 2);
    }
}

static void hang_leaves_of(Builder *builder, int cpu)
{
    int first = 0;
    while (first < builder->leaf_count && builder->leaves[first].cpu != cpu)
        first++;
    int end = first;
    while (end < builder->leaf_count && builder->leaves[end].cpu == cpu)
        end++;
    if (first < end)
        hang(builder, builder->leaves + first, builder->leaves + end, builder->wiring.piece_count - 1, 0);
}

static void add_socket(Builder *builder, const Device *leader)
{
    const Machine *machine = &builder->report->machine;
    int socket = builder->wiring.piece_count;
    Phrase name = {"Host"};
    if (leader->package != UNKNOWN && leader->numa_node != UNKNOWN)
        TEXT_FORMAT(name.text, "Socket %d", leader->package);
    add_piece(builder, PIECE_SOCKET, UNKNOWN, leader->index, name.text);
    for (int i = leader->index; i < machine->device_count; i++)
        if (!machine_is_gpu(machine, i) && machine_package_leader(machine, i) == leader->index) {
            add_piece(builder, PIECE_CPU, socket, i, "CPU");
            hang_leaves_of(builder, i);
        }
}

static void add_pairing(Wiring *wiring, const Machine *machine, int a, int b)
{
    const Link *link = route_link(machine, &(Transfer){.src = a, .dst = b});
    const GpuModel *model = gpu_model_find(machine->devices[a].vendor_id, machine->devices[a].device_id);
    static Names labels = {[LINK_PCIE] = "PCIe", "xGMI", "NVLink", "CPU", "memory"};
    wiring->pairing_of[a * wiring->device_count + b] = wiring->pairing_count;
    wiring->pairing_of[b * wiring->device_count + a] = wiring->pairing_count;
    Pairing *pairing = APPEND(wiring->pairings, wiring->pairing_count);
    *pairing = (Pairing){wiring->piece_of[a], wiring->piece_of[b],
                         link_is_direct_xgmi(link) || link->type == LINK_NVLINK, no_wire};
    pairing->wire.type = link->type;
    TEXT_SET(pairing->wire.label, link->type == LINK_NONE ? "none" : labels[link->type]);
    if (link->type == LINK_XGMI && !pairing->direct && route_between(machine, a, b) == ROUTE_XGMI)
        TEXT_APPEND(pairing->wire.label, " via");
    else if (pairing->direct && model && model->xgmi_links > 1 &&
             link->nominal_gb_s > 1.5 * model->xgmi_link_gb_s)
        TEXT_APPEND(pairing->wire.label, " x%.0f", link->nominal_gb_s / model->xgmi_link_gb_s);
}

Pairing *wiring_pairing(const Wiring *wiring, int device, int other)
{
    int a = wiring->pieces[wiring->piece_of[device]].item;
    int b = wiring->pieces[wiring->piece_of[other]].item;
    int place = wiring->pairing_of[a * wiring->device_count + b];
    return place == UNKNOWN ? nullptr : &wiring->pairings[place];
}

bool result_is_more_telling(const Result *result, const Result *other)
{
    if (!other || result->verdict != other->verdict)
        return !other || result->verdict > other->verdict;
    if (result_failed(result) != result_failed(other))
        return result_failed(result);
    if (isnan(result->peak_gb_s) != isnan(other->peak_gb_s))
        return isnan(other->peak_gb_s);
    if (result->pattern != other->pattern)
        return result->pattern < other->pattern;
    if (result->transfer.bytes != other->transfer.bytes)
        return result->transfer.bytes > other->transfer.bytes;
    return result->peak_gb_s < other->peak_gb_s;
}

static void bear_on(Wire *wire, ResultVerdict verdict, const Result *result)
{
    if (verdict > wire->verdict)
        wire->verdict = verdict;
    if (result && result_is_more_telling(result, wire->worst))
        wire->worst = result;
}

/* A pass clears every link on the way. Anything else goes to the link that trained low, or the GPU's own. */
static void bear_on_path(Wiring *wiring, int gpu, ResultVerdict verdict, const Result *result)
{
    Piece *leaf = &wiring->pieces[wiring->piece_of[gpu]];
    Piece *blamed = leaf;
    for (Piece *piece = leaf; piece->pci; piece = &wiring->pieces[piece->parent]) {
        if (verdict == VERDICT_PASS && piece != leaf)
            bear_on(&piece->uplink, verdict, result);
        else if (piece->uplink.slowed && piece->upper == pci_degraded_hop(leaf->pci))
            blamed = piece;
    }
    bear_on(&leaf->uplink, verdict, result);
    bear_on(&blamed->uplink, verdict, result);
}

static void add_result(Wiring *wiring, const Machine *machine, const Result *result)
{
    int src = result->transfer.src;
    int dst = result->transfer.dst;
    Route route = route_between(machine, src, dst);
    Pairing *pairing = wiring_pairing(wiring, src, dst);
    /* A far node's figure is of the link between sockets, unless something went wrong. */
    if (!result_was_tried(result) || (route == ROUTE_FAR_HOST && result->verdict <= VERDICT_PASS))
        return;
    if (route_is_host(route))
        bear_on_path(wiring, machine_is_gpu(machine, src) ? src : dst, result->verdict, result);
    else
        bear_on(pairing ? &pairing->wire : &wiring->pieces[wiring->piece_of[src]].memory, result->verdict,
                result);
}

static void add_verdicts(Wiring *wiring, const Report *report)
{
    for (int i = 0; i < report->result_count; i++)
        add_result(wiring, &report->machine, &report->results[i]);
    for (int i = 0; i < report->finding_count; i++) {
        const Finding *finding = &report->findings[i];
        if ((finding->kind == FINDING_NARROW_LINK || finding->kind == FINDING_NOISY_LINK) &&
            finding->severity > SEVERITY_INFO && finding->device_count > 0)
            bear_on_path(wiring, finding->devices[0], severity_verdict(finding->severity), nullptr);
    }
}

Wiring wiring_make(const Report *report)
{
    const Machine *machine = &report->machine;
    int count = machine->device_count;
    Builder builder = {report, .wiring = {.pieces = allocate(1, sizeof(Piece)),
                                          .piece_of = allocate((size_t)count, sizeof(int)),
                                          .pairing_of = allocate((size_t)count * (size_t)count, sizeof(int)),
                                          .device_count = count}};
    gather(&builder);
    for (int i = 0; i < count; i++)
        if (!machine_is_gpu(machine, i) && machine_package_leader(machine, i) == i)
            add_socket(&builder, &machine->devices[i]);
    if (builder.leaf_count > 0 && builder.leaves[0].cpu == UNKNOWN) {
        add_piece(&builder, PIECE_SOCKET, UNKNOWN, UNKNOWN, "On no known NUMA node");
        hang_leaves_of(&builder, UNKNOWN);
    }
    free(builder.leaves);

    Wiring *wiring = &builder.wiring;
    for (int i = 0; i < count * count; i++)
        wiring->pairing_of[i] = UNKNOWN;
    for (int a = 0; a < count; a++)
        for (int b = a + 1; wiring->pieces[wiring->piece_of[a]].item == a && b < count; b++)
            if (machine->devices[a].kind == machine->devices[b].kind &&
                wiring->pieces[wiring->piece_of[b]].item == b)
                add_pairing(wiring, machine, a, b);
    add_verdicts(wiring, report);
    return *wiring;
}

void wiring_free(Wiring *wiring)
{
    free(wiring->pieces);
    free(wiring->piece_of);
    free(wiring->pairings);
    free(wiring->pairing_of);
    *wiring = (Wiring){};
}
