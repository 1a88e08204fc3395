/* The machine as a tree. Below a NUMA node, each line is one physical link and what is at its far end. */
#include "display/views/topo.h"
#include "display/wiring.h"

#define INDENT_SIZE 256
#define LINE_SIZE 1024

typedef struct Tree {
    const Page *page;
    const Machine *machine;
    Wiring wiring;
    Block *lines;
    bool any_slowed;
} Tree;

static Style describe_gpu(const Tree *tree, const Piece *piece, char line[LINE_SIZE])
{
    const Device *gpu = &tree->machine->devices[piece->item];
    text_append(line, LINE_SIZE, "%s  %s  %s", piece->name, gpu->bdf, gpu->name);
    if (tree->page->report->by_partition && gpu->partition != UNKNOWN)
        text_append(line, LINE_SIZE, ", partition %d", gpu->partition);
    if (gpu->hive)
        text_append(line, LINE_SIZE, ", hive %s", topo_hive_name(tree->machine, gpu->hive).text);
    text_append(line, LINE_SIZE, "%s%s%s%s", gpu->integrated ? ", APU" : "",
                gpu->display ? ", drives a display" : "", gpu->busy ? ", in use" : "",
                gpu->suspended ? ", asleep" : "");
    return STYLE_STRONG;
}

static Style describe_node(const Device *cpu, char line[LINE_SIZE])
{
    text_append(line, LINE_SIZE, "CPU %d", cpu->index);
    if (cpu->numa_node != UNKNOWN)
        text_append(line, LINE_SIZE, "  NUMA node %d", cpu->numa_node);
    if (cpu->cpus[0])
        text_append(line, LINE_SIZE, ", CPUs %s", cpu->cpus);
    if (cpu->memory_bytes != UNKNOWN)
        text_append(line, LINE_SIZE, ", %s",
                    cpu->memory_bytes ? text_bytes((uint64_t)cpu->memory_bytes).text : "no memory: skipped");
    return cpu->memory_bytes == 0 ? STYLE_FAINT : STYLE_PLAIN;
}

static Style describe(const Tree *tree, const Piece *piece, char line[LINE_SIZE])
{
    const Machine *machine = tree->machine;
    switch (piece->kind) {
    case PIECE_SOCKET: {
        const char *model = piece->item == UNKNOWN ? "" : machine->devices[piece->item].name;
        text_append(line, LINE_SIZE, "%s%s%s", piece->name, model[0] ? "  " : "", model);
        return STYLE_STRONG;
    }
    case PIECE_CPU:
        return describe_node(&machine->devices[piece->item], line);
    case PIECE_GPU:
        return describe_gpu(tree, piece, line);
    case PIECE_ABSENT_GPU: {
        const AbsentGpu *gpu = &machine->absent_gpus[piece->item];
        text_append(line, LINE_SIZE, "GPU -  %s  %s, %s", gpu->bdf, gpu->name, gpu->reason);
        return STYLE_FAINT;
    }
    case PIECE_NIC: {
        const Nic *nic = &machine->nics[piece->item];
        text_append(line, LINE_SIZE, "NIC    %s%s%s%s", nic->bdf, nic->name[0] ? "  " : "", nic->name,
                    nic->rdma ? ", RDMA" : "");
        return STYLE_PLAIN;
    }
    default:
        text_append(line, LINE_SIZE, "Switch %s", piece->bdf);
        return STYLE_PLAIN;
    }
}

static void append_uplink(const Tree *tree, const Piece *piece, char line[LINE_SIZE])
{
    const char *dash = tree->page->options->unicode ? "─" : "-";
    const Wire *wire = &piece->uplink;
    if (piece->pci && piece->upper == 0 && piece->pci->hop_count > 1)
        text_append(line, LINE_SIZE, "Root port %s %s ", piece->pci->hops[0].bdf, dash);
    if (wire->slowed)
        text_append(line, LINE_SIZE, "%s (can do %s) %s ", wire->label, pcie_label(wire->capable).text, dash);
    else if (wire->label[0])
        text_append(line, LINE_SIZE, "%s %s ", wire->label, dash);
}

static void draw(Tree *tree, int index, const char *indent)
{
    const Piece *pieces = tree->wiring.pieces;
    const Piece *piece = &pieces[index];
    bool unicode = tree->page->options->unicode;
    char line[LINE_SIZE] = "";
    char inner[INDENT_SIZE] = "";
    if (piece->parent != UNKNOWN) {
        bool last = piece->end == pieces[piece->parent].end;
        TEXT_FORMAT(line, "%s%s ", indent, last ? (unicode ? "└─" : "`-") : (unicode ? "├─" : "|-"));
        TEXT_FORMAT(inner, "%s%s  ", indent, last ? " " : unicode ? "│" : "|");
    }
    append_uplink(tree, piece, line);
    Style style = describe(tree, piece, line);
    block_add(tree->lines, piece->uplink.slowed ? STYLE_WARN : style, "%s", line);
    tree->any_slowed |= piece->uplink.slowed;
    for (int child = index + 1; child < piece->end; child = pieces[child].end)
        draw(tree, child, inner);
}

void topo_tree(Page *page)
{
    const Machine *machine = &page->report->machine;
    if (machine->device_count + machine->absent_gpu_count == 0)
        return;
    Tree tree = {page, machine, wiring_make(page->report),
                 .lines = document_add(&page->document, BLOCK_LINES, nullptr)};
    for (int i = 0; i < tree.wiring.piece_count; i = tree.wiring.pieces[i].end)
        draw(&tree, i, "");
    if (tree.any_slowed)
        document_paragraph(&page->document, STYLE_PLAIN,
                           "An idle link may slow down to save power; rocm-bw check reads it under load.");
    wiring_free(&tree.wiring);
}
