#include "system/gpu.h"

#include "model/gpu_model.h"

#include <stdlib.h>
#include <string.h>

#define RESOURCE_PREFETCH 0x2000 /* IORESOURCE_PREFETCH */
#define BAR_COUNT 6
#define PAGE_BYTES 4096

Phrase gpu_name(int vendor_id, int device_id)
{
    Phrase name;
    const GpuModel *model = gpu_model_find(vendor_id, device_id);
    if (model)
        TEXT_SET(name.text, model->name);
    else
        TEXT_FORMAT(name.text, "%s GPU", vendor_id == PCI_VENDOR_NVIDIA ? "NVIDIA" : "AMD");
    if (!model && device_id != UNKNOWN)
        TEXT_APPEND(name.text, " 0x%04x", device_id);
    return name;
}

/* Each line of `resource` is a start, an end and flags. The window onto VRAM is the largest prefetchable. */
static void read_bar(const Folder *folder, Device *gpu)
{
    char text[ATTRIBUTE_SIZE];
    char *at = text;
    gpu->bar_bytes = UNKNOWN;
    folder_read(folder, "resource", text, sizeof text);
    for (int bar = 0; bar < BAR_COUNT; bar++) {
        uint64_t start = strtoull(at, &at, 16);
        uint64_t end = strtoull(at, &at, 16);
        uint64_t flags = strtoull(at, &at, 16);
        if (flags & RESOURCE_PREFETCH && end > start && end - start < INT64_MAX &&
            (int64_t)(end - start) >= gpu->bar_bytes) {
            gpu->bar_bytes = (int64_t)(end - start + 1);
            gpu->bar_address = start;
        }
    }
}

static IommuMode read_iommu(const Folder *root, const BusFunction *function)
{
    char group[32] = "";
    char type[32];
    Listing groups;
    Folder folder = folder_enter(root, "sys/kernel/iommu_groups");
    if (folder_link_name(&function->folder, "iommu_group", group, sizeof group))
        folder = folder_enter(&folder, "%s", group);
    else /* zip turns the link into a copy */
        folder = folder_enter(&function->folder, "iommu_group");
    if (!folder_read(&folder, "type", type, sizeof type) && !group[0]) {
        /* A capture that lacks the folder says nothing either way. */
        folder = folder_enter(root, "sys/kernel/iommu_groups");
        bool listed = folder_list(&folder, &groups);
        listing_free(&groups);
        return listed ? IOMMU_OFF : IOMMU_UNKNOWN;
    }
    if (strcmp(type, "identity") == 0)
        return IOMMU_PASSTHROUGH;
    return strncmp(type, "DMA", 3) == 0 ? IOMMU_TRANSLATED : IOMMU_UNKNOWN;
}

/* Memory comes in pages, so a size that does not has lost digits. */
static int64_t read_size(const Folder *folder, const char *name)
{
    int64_t bytes = folder_number(folder, name);
    return bytes % PAGE_BYTES == 0 ? bytes : UNKNOWN;
}

const char *gpu_garbled_file(const BusFunction *function)
{
    static Names sizes = {"mem_info_vram_total", "mem_info_vis_vram_total", nullptr};
    char text[64];
    for (const char *const *name = sizes; *name; name++)
        if (folder_read(&function->folder, *name, text, sizeof text) &&
            read_size(&function->folder, *name) == UNKNOWN)
            return *name;
    return nullptr;
}

static void read_word(const Folder *folder, const char *name, char *word, size_t size)
{
    char text[128];
    if (folder_read(folder, name, text, sizeof text) && strcmp(text, "UNKNOWN") != 0)
        text_format(word, size, "%s", text);
}

void gpu_read_state(const BusFunction *function, Device *gpu)
{
    gpu->suspended = bus_is_suspended(function);
    bus_read_path(function, gpu->suspended, &gpu->pci);
    int64_t replays = gpu->suspended ? UNKNOWN : folder_number(&function->folder, "pcie_replay_count");
    gpu->replay_count = replays >= UINT32_MAX ? UNKNOWN : replays; /* all ones: the GPU has no such counter */
}

void gpu_share_state(const Device *from, Device *to)
{
    to->suspended = from->suspended;
    to->pci = from->pci;
    to->replay_count = from->replay_count;
}

void gpu_share_package(const Device *from, Device *to)
{
    gpu_share_state(from, to);
    to->vendor_id = from->vendor_id;
    to->device_id = from->device_id;
    to->display = from->display;
    to->vram_bytes = from->vram_bytes;
    to->visible_vram_bytes = from->visible_vram_bytes;
    to->bar_bytes = from->bar_bytes;
    to->bar_address = from->bar_address;
    to->dma_mask_bits = from->dma_mask_bits;
    to->iommu = from->iommu;
    TEXT_SET(to->compute_partition, from->compute_partition);
    TEXT_SET(to->memory_partition, from->memory_partition);
    if (to->numa_node == UNKNOWN)
        to->numa_node = from->numa_node;
    if (!to->name[0])
        TEXT_SET(to->name, from->name);
}

static void describe_function(const Folder *root, const BusFunction *function, Device *gpu)
{
    const Folder *folder = &function->folder;
    gpu->vendor_id = function->vendor_id;
    gpu->device_id = function->device_id;
    gpu->display |= function->display;
    if (gpu->numa_node == UNKNOWN)
        gpu->numa_node = folder_int(folder, "numa_node");
    gpu->vram_bytes = read_size(folder, "mem_info_vram_total");
    gpu->visible_vram_bytes = read_size(folder, "mem_info_vis_vram_total");
    gpu->dma_mask_bits = folder_int(folder, "dma_mask_bits");
    gpu->iommu = read_iommu(root, function);
    read_bar(folder, gpu);
    gpu_read_state(function, gpu);
    if (gpu->suspended)
        return;
    read_word(folder, "current_compute_partition", gpu->compute_partition, sizeof gpu->compute_partition);
    read_word(folder, "current_memory_partition", gpu->memory_partition, sizeof gpu->memory_partition);
    if (!gpu->name[0])
        read_word(folder, "product_name", gpu->name, sizeof gpu->name);
}

static void describe_node(const KfdNode *node, Device *gpu)
{
    gpu->kfd_node = node->number;
    gpu->kfd_gpu_id = node->gpu_id;
    gpu->render_minor = node->render_minor > 0 ? node->render_minor : UNKNOWN;
    gpu->hive = node->hive;
    gpu->vendor_id = PCI_VENDOR_AMD_GPU;
    gpu->device_id = node->device_id;
    gpu->integrated |= node->cpu_cores > 0;
    if (!gpu->gfx[0])
        TEXT_SET(gpu->gfx, node->gfx);
}

void gpu_describe(const Folder *root, const BusFunction *function, const KfdNode *node, Device *gpu)
{
    if (node)
        describe_node(node, gpu);
    if (function)
        describe_function(root, function, gpu);
    const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
    if (!gpu->name[0])
        TEXT_SET(gpu->name, gpu_name(gpu->vendor_id, gpu->device_id).text);
    if (!gpu->gfx[0] && model)
        TEXT_SET(gpu->gfx, model->gfx);
    gpu->integrated |= (model && model->integrated) || gfx_is_integrated(node ? node->gfx : gpu->gfx);
}
