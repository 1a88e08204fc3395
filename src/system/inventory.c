#include "system/inventory.h"

#include "model/gpu_model.h"
#include "system/host.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void inventory_read(const Folder *root, Inventory *inventory)
{
    inventory->root = *root;
    bus_read(root, &inventory->bus);
    kfd_read(root, &inventory->bus, &inventory->kfd);
}

void inventory_free(Inventory *inventory)
{
    bus_free(&inventory->bus);
    kfd_free(&inventory->kfd);
}

/* Sandboxes that pass NVIDIA GPUs through may show no PCI bus. */
static bool has_nvidia_driver(const Folder *root)
{
    Folder folder = folder_enter(root, "dev");
    Listing listing = {};
    bool found = false;
    folder.recorder = nullptr;
    folder_list(&folder, &listing);
    for (int i = 0; i < listing.count; i++)
        found |= numbered_name(listing.names[i], "nvidia") != UNKNOWN;
    listing_free(&listing);
    return found;
}

/* The graphics in an AMD processor do not outrank an NVIDIA card. */
BackendKind inventory_choose_backend(const Inventory *inventory)
{
    bool amd = inventory->kfd.denied_count > 0;
    bool nvidia = false;
    for (int i = 0; i < inventory->bus.gpu_count; i++) {
        const BusFunction *gpu = &inventory->bus.gpus[i];
        const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
        if (gpu->vendor_id == PCI_VENDOR_NVIDIA)
            nvidia = true;
        else if (strcmp(gpu->driver, "amdgpu") == 0 && !(model && (model->integrated || !model->gfx[0])))
            return BACKEND_HSA;
        else
            amd = true;
    }
    for (int i = 0; i < inventory->kfd.node_count; i++)
        amd |= kfd_is_gpu(&inventory->kfd.nodes[i]);
    if (nvidia)
        return BACKEND_CUDA;
    return amd ? BACKEND_HSA : has_nvidia_driver(&inventory->root) ? BACKEND_CUDA : BACKEND_HOST;
}

/* The one node that an index, or the start of a UUID, names; else UNKNOWN. */
static int resolve_item(const Kfd *kfd, const Sight *sights, const char *item, size_t length)
{
    char *end = nullptr;
    long index = strtol(item, &end, 0);
    int found = UNKNOWN;
    for (int i = 0; i < kfd->node_count; i++) {
        Phrase uuid;
        TEXT_FORMAT(uuid.text, "GPU-%016" PRIx64, kfd->nodes[i].unique_id);
        bool by_uuid =
            kfd->nodes[i].unique_id && length > strlen("GPU-") && strncasecmp(item, uuid.text, length) == 0;
        bool by_index = length > 0 && end == item + length && index == sights[i].physical_index;
        if (sights[i].physical_index == UNKNOWN || !(by_uuid || by_index))
            continue;
        if (found != UNKNOWN)
            return UNKNOWN;
        found = i;
    }
    return found;
}

/* The first item that is bad, ambiguous or repeated ends the list (ROCr's amd_filter_device.cpp). */
static void apply_variable(const Kfd *kfd, const char *list, Sight *sights)
{
    for (; *list; list += strcspn(list, ","), list += *list == ',') {
        list += strspn(list, " ");
        int node = resolve_item(kfd, sights, list, strcspn(list, ", "));
        if (node == UNKNOWN || sights[node].selected)
            return;
        sights[node].selected = true;
    }
}

Sight *inventory_look(const Inventory *inventory, const Report *report, bool probe)
{
    const Kfd *kfd = &inventory->kfd;
    const char *list = host_setting(report, "ROCR_VISIBLE_DEVICES");
    Sight *sights = allocate((size_t)kfd->node_count, sizeof *sights);
    int opened = 0;
    for (int i = 0; i < kfd->node_count; i++) {
        const KfdNode *node = &kfd->nodes[i];
        Sight *sight = &sights[i];
        TEXT_FORMAT(sight->file.text, "/dev/dri/renderD%d", node->render_minor);
        if (probe && node->render_minor > 0 && kfd_device_of(node, &report->machine) == UNKNOWN) {
            int cause = folder_probe_device(&inventory->root, sight->file.text, sight->group.text,
                                            sizeof sight->group.text);
            sight->refusal = cause == ENOENT || cause == EPERM || cause == EACCES ? cause : 0;
        }
        bool opens = kfd_is_gpu(node) && !sight->refusal;
        sight->physical_index = opens ? opened++ : UNKNOWN;
        sight->selected = opens && !list;
    }
    if (list)
        apply_variable(kfd, list, sights);
    return sights;
}

void inventory_describe_refusal(const Report *report, const KfdNode *node, Error *cause)
{
    const char *file = report->environment.runtime_file;
    const char *release = gfx_first_rocm(node->gfx);
    error_set(cause, "the runtime%s%s is %stoo old for %s", file[0] ? " " : "", file,
              release ? "" : "probably ", node->gfx[0] ? node->gfx : "this GPU");
    if (release)
        TEXT_APPEND(cause->message, ", which needs ROCm %s or later", release);
}
