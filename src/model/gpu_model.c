#include "model/gpu_model.h"

#include "model/route.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define CARD(first, last, model, processor)                                                                  \
    {.first_id = (first), .last_id = (last), .name = (model), .gfx = (processor)}
#define APU(first, last, model, processor)                                                                   \
    {.first_id = (first), .last_id = (last), .name = (model), .gfx = (processor), .integrated = true}
#define XGMI(first, last, model, processor, ...)                                                             \
    {.first_id = (first), .last_id = (last), .name = (model), .gfx = (processor), __VA_ARGS__}

/*
 * Rates of healthy machines, in GB/s one way.
 *
 * MI100: about 70 both ways at once (ROCm issue 2499), and two-way copies get 95% of twice one way.
 * MI200: a kernel gets 38 from one link and 142 from four, and a copy engine stops near 50 (AMD's ROCm blog,
 *   "GPU-aware MPI with ROCm").
 * MI300, MI350: 47.9 to 49.2, and 57.3 to 57.6 (TransferBench's manual, the p2p preset).
 * Polaris: 70% to 72% of a Gen3 x4 link, where a Radeon VII beside it got 91% (ROCm issue 787).
 */
#define MI200 .xgmi_link_gb_s = 50, .xgmi_usable_gb_s = 38, .engine_gb_s = 50
#define MI300 .xgmi_link_gb_s = 64, .xgmi_links = 1, .xgmi_usable_gb_s = 48
#define MI350 .xgmi_link_gb_s = 76.8, .xgmi_links = 1, .xgmi_usable_gb_s = 57
#define POLARIS(first, last, model)                                                                          \
    {.first_id = (first), .last_id = (last), .name = (model), .gfx = "gfx803", .pcie_share = 0.71}

/*
 * The first row that matches counts. Device IDs are from the PCI ID list and Linux's amdgpu_drv.c.
 *
 * A link has 16 lanes. amdgpu_xgmi.c gives their top speed as 25 GT/s up to MI200 and 32 on MI300; MI100
 * normally runs at 23, but a limit must not be too low. MI350 runs at 38.4, by second-hand reports of AMD's
 * figures. Link counts are from ROCm's microarchitecture pages (MI100, MI250, MI300) and from press reports
 * (MI50, MI210).
 */
static const GpuModel models[] = {
    XGMI(0x66a0, 0x66a7, "AMD Instinct MI50/MI60 or Radeon Pro VII", "gfx906", .xgmi_link_gb_s = 50,
         .xgmi_links = 2),
    XGMI(0x7388, 0x7390, "AMD Instinct MI100", "gfx908", .xgmi_link_gb_s = 50, .xgmi_links = 3,
         .xgmi_mesh = true, .xgmi_usable_gb_s = 36),
    XGMI(0x7408, 0x7408, "AMD Instinct MI250X", "gfx90a", MI200, .xgmi_links = 4),
    XGMI(0x740c, 0x740c, "AMD Instinct MI250X/MI250", "gfx90a", MI200, .xgmi_links = 4),
    XGMI(0x740f, 0x7410, "AMD Instinct MI210", "gfx90a", MI200, .xgmi_links = 3, .xgmi_mesh = true),
    XGMI(0x74a1, 0x74a1, "AMD Instinct MI300X", "gfx942", MI300),
    XGMI(0x74a2, 0x74a2, "AMD Instinct MI308X", "gfx942", MI300),
    XGMI(0x74a5, 0x74a5, "AMD Instinct MI325X", "gfx942", MI300),
    XGMI(0x74a9, 0x74a9, "AMD Instinct MI300X HF", "gfx942", MI300),
    XGMI(0x74b5, 0x74b5, "AMD Instinct MI300X VF", "gfx942", MI300),
    XGMI(0x74b9, 0x74b9, "AMD Instinct MI325X VF", "gfx942", MI300),
    XGMI(0x74bd, 0x74bd, "AMD Instinct MI300X HF", "gfx942", MI300),
    XGMI(0x75a0, 0x75a0, "AMD Instinct MI350X", "gfx950", MI350),
    XGMI(0x75a3, 0x75a3, "AMD Instinct MI355X", "gfx950", MI350),
    APU(0x74a0, 0x74a0, "AMD Instinct MI300A", "gfx942"),

    CARD(0x67a0, 0x67be, "AMD Hawaii (Radeon R9 290/390)", "gfx701"),
    CARD(0x6920, 0x693b, "AMD Tonga (Radeon R9 285/380)", "gfx802"),
    CARD(0x7300, 0x730f, "AMD Fiji (Radeon R9 Fury)", "gfx803"),
    POLARIS(0x67c0, 0x67df, "AMD Polaris 10 (Radeon RX 470-590)"),
    POLARIS(0x67e0, 0x67ff, "AMD Polaris 11 (Radeon RX 460/560)"),
    POLARIS(0x6980, 0x699f, "AMD Polaris 12 (Radeon RX 550)"),
    CARD(0x6860, 0x6860, "AMD Instinct MI25", "gfx900"),
    CARD(0x6861, 0x687f, "AMD Vega 10 (Radeon RX Vega)", "gfx900"),
    CARD(0x66af, 0x66af, "AMD Radeon VII", "gfx906"),
    CARD(0x7310, 0x731f, "AMD Navi 10 (Radeon RX 5600/5700)", "gfx1010"),
    CARD(0x7360, 0x7362, "AMD Navi 12", "gfx1011"),
    CARD(0x7340, 0x734f, "AMD Navi 14 (Radeon RX 5500)", "gfx1012"),
    CARD(0x73a0, 0x73bf, "AMD Navi 21 (Radeon RX 6800/6900)", "gfx1030"),
    CARD(0x73c0, 0x73df, "AMD Navi 22 (Radeon RX 6700)", "gfx1031"),
    CARD(0x73f0, 0x73f0, "AMD Navi 33 (Radeon RX 7600)", "gfx1102"),
    CARD(0x73e0, 0x73ff, "AMD Navi 23 (Radeon RX 6600)", "gfx1032"),
    CARD(0x7420, 0x743f, "AMD Navi 24 (Radeon RX 6400/6500)", "gfx1034"),
    CARD(0x7448, 0x745e, "AMD Navi 31 (Radeon RX 7900)", "gfx1100"),
    CARD(0x7460, 0x747e, "AMD Navi 32 (Radeon RX 7700/7800)", "gfx1101"),
    CARD(0x7480, 0x749f, "AMD Navi 33 (Radeon RX 7600)", "gfx1102"),
    CARD(0x7590, 0x7590, "AMD Navi 44 (Radeon RX 9060)", "gfx1200"),
    CARD(0x7550, 0x7550, "AMD Navi 48 (Radeon RX 9070)", "gfx1201"),
    CARD(0x7551, 0x7551, "AMD Navi 48 (Radeon AI PRO R9700)", "gfx1201"),

    APU(0x15d8, 0x15d8, "AMD Picasso", "gfx902"),
    APU(0x15dd, 0x15dd, "AMD Raven", "gfx902"),
    APU(0x15e7, 0x15e7, "AMD Barcelo", "gfx90c"),
    APU(0x1636, 0x1636, "AMD Renoir", "gfx90c"),
    APU(0x1638, 0x1638, "AMD Cezanne", "gfx90c"),
    APU(0x164c, 0x164c, "AMD Lucienne", "gfx90c"),
    APU(0x163f, 0x163f, "AMD Van Gogh", "gfx1033"),
    APU(0x1435, 0x1435, "AMD Sephiroth", "gfx1033"),
    APU(0x13fe, 0x13fe, "AMD Cyan Skillfish", "gfx1013"),
    APU(0x164d, 0x164d, "AMD Rembrandt", "gfx1035"),
    APU(0x1681, 0x1681, "AMD Rembrandt", "gfx1035"),
    APU(0x164e, 0x164e, "AMD Raphael", "gfx1036"),
    APU(0x1506, 0x1506, "AMD Mendocino", "gfx1036"),
    APU(0x13c0, 0x13c0, "AMD Granite Ridge", "gfx1036"),
    APU(0x15bf, 0x15bf, "AMD Phoenix", "gfx1103"),
    APU(0x15c8, 0x15c8, "AMD Phoenix 2", "gfx1103"),
    APU(0x1900, 0x1901, "AMD Hawk Point", "gfx1103"),
    APU(0x150e, 0x150e, "AMD Strix Point", "gfx1150"),
    APU(0x1586, 0x1586, "AMD Strix Halo", "gfx1151"),
    APU(0x1114, 0x1114, "AMD Krackan", "gfx1152"),

    APU(0x1304, 0x131d, "AMD Kaveri", ""),
    APU(0x9830, 0x98e4, "AMD Kabini, Carrizo or Stoney", ""),
    CARD(0x6600, 0x666f, "AMD Oland, Bonaire or Hainan", ""),
    CARD(0x6780, 0x679f, "AMD Tahiti", ""),
    CARD(0x6800, 0x683f, "AMD Pitcairn or Cape Verde", ""),
    CARD(0x6900, 0x6907, "AMD Topaz", ""),
};

const GpuModel *gpu_model_find(int vendor_id, int device_id)
{
    for (size_t i = 0; vendor_id == PCI_VENDOR_AMD_GPU && i < COUNT_OF(models); i++)
        if (device_id >= models[i].first_id && device_id <= models[i].last_id)
            return &models[i];
    return nullptr;
}

int gpu_model_xgmi_links(const Device *gpu, const Link *link)
{
    const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
    if (!model || !model->xgmi_links || !link_is_direct_xgmi(link))
        return 1;
    return (int)fmin(fmax(round(link->nominal_gb_s / model->xgmi_link_gb_s), 1), model->xgmi_links);
}

/* From the processor table of LLVM's AMDGPUUsage. gfx942 is both an APU and a discrete GPU. */
bool gfx_is_integrated(const char *gfx)
{
    static Names apus = {"gfx700",  "gfx801",  "gfx810",  "gfx902",  "gfx909",  "gfx90c",
                         "gfx1013", "gfx1033", "gfx1035", "gfx1036", "gfx1103", "gfx1150",
                         "gfx1151", "gfx1152", "gfx1153", nullptr};
    return names_find(apus, gfx) != UNKNOWN;
}

/* From the table of processors in each release of ROCr (isa.cpp). */
const char *gfx_first_rocm(const char *gfx)
{
    static const char *const releases[][2] = {
        {"gfx1036", "5.3"}, {"gfx1100", "5.3"}, {"gfx1101", "5.5"}, {"gfx1102", "5.3"}, {"gfx1103", "5.3"},
        {"gfx1150", "6.1"}, {"gfx1152", "6.3"}, {"gfx1200", "6.2"}, {"gfx940", "5.7"},  {"gfx941", "5.7"},
        {"gfx942", "5.7"},  {"gfx1151", "6.1"}, {"gfx1201", "6.2"},
    };
    for (size_t i = 0; i < COUNT_OF(releases); i++)
        if (strcmp(releases[i][0], gfx) == 0)
            return releases[i][1];
    return nullptr;
}

/* Members that are hidden from us are not counted, which can only raise the limit. */
static double xgmi_limit_gb_s(const Machine *machine, const Device *gpu)
{
    const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
    if (!model || !model->xgmi_links || gpu->integrated)
        return NAN;
    int peers = 0;
    for (int i = 0; model->xgmi_mesh && gpu->hive && i < machine->device_count; i++)
        peers += machine->devices[i].hive == gpu->hive && i != gpu->index;
    int links = peers > 1 ? (model->xgmi_links + peers - 1) / peers : model->xgmi_links;
    return model->xgmi_link_gb_s * links;
}

/* A CPU or an integrated GPU is at the root, so only the other end's slot limits the link. */
static double pcie_limit_gb_s(const Device *a, const Device *b)
{
    bool a_in_slot = a->kind == DEVICE_GPU && !a->integrated;
    bool b_in_slot = b->kind == DEVICE_GPU && !b->integrated;
    if (!a_in_slot || !b_in_slot)
        return a_in_slot ? pci_limit_gb_s(&a->pci, 0) : b_in_slot ? pci_limit_gb_s(&b->pci, 0) : NAN;
    int shared = pci_shared_hops(&a->pci, &b->pci);
    double a_gb_s = pci_limit_gb_s(&a->pci, shared);
    double b_gb_s = pci_limit_gb_s(&b->pci, shared);
    return isnan(a_gb_s) || isnan(b_gb_s) ? NAN : fmin(a_gb_s, b_gb_s);
}

static void set_limits_from(Machine *machine, int src)
{
    const Device *from = &machine->devices[src];
    double xgmi_gb_s = xgmi_limit_gb_s(machine, from);
    for (int dst = 0; dst < machine->device_count; dst++) {
        const Device *to = &machine->devices[dst];
        Link *link = machine_link(machine, src, dst);
        /* With a small BAR only the GPU reaches the host, yet its copies go both ways. */
        LinkType type = link->type != LINK_NONE ? link->type : machine_link(machine, dst, src)->type;
        bool peers = from->kind == DEVICE_GPU && to->kind == DEVICE_GPU;
        if (type != LINK_PCIE && type != LINK_XGMI)
            continue;
        if (peers && from->package == to->package)
            link->limit_gb_s = NAN;
        else if (type == LINK_XGMI) /* The driver may count more links than the table knows of. */
            link->limit_gb_s = peers && !(link->nominal_gb_s > xgmi_gb_s) ? xgmi_gb_s : NAN;
        else /* A virtual machine's bridges are emulated. */
            link->limit_gb_s = machine->virtualized ? NAN : pcie_limit_gb_s(from, to);
    }
}

void machine_set_limits(Machine *machine)
{
    for (int src = 0; src < machine->device_count; src++)
        set_limits_from(machine, src);
}
