#include "model/machine.h"

#include <stdlib.h>
#include <string.h>

Names device_kind_names = {"cpu", "gpu", nullptr};
Names link_type_names = {"pcie", "xgmi", "nvlink", "cpu", "memory", nullptr};
Names iommu_mode_names = {"off", "passthrough", "translated", nullptr};

static const Field device_fields[] = {
    REQUIRED(Device, index),
    ENUM(Device, kind, device_kind_names),
    FIELD(Device, name),
    FIELD(Device, gfx),
    FIELD(Device, bdf),
    FIELD(Device, uuid),
    FIELD(Device, package),
    FIELD(Device, partition),
    FIELD(Device, integrated),
    FIELD(Device, runtime_index),
    FIELD(Device, kfd_gpu_id),
    FIELD(Device, numa_node),
    FIELD(Device, nearest_cpu),
    HEX(Device, hive),
    FIELD(Device, compute_units),
    FIELD(Device, memory_bytes),
    FIELD(Device, free_bytes),
    FIELD(Device, cache_bytes),
    FIELD(Device, memory_gb_s),
    FIELD(Device, has_kernels),
    FIELD(Device, has_fine_memory),
    FIELD(Device, busy),
    FIELD(Device, left_alone),
    FIELD(Device, display),
    FIELD(Device, cpus),
    FIELD(Device, kfd_node),
    FIELD(Device, render_minor),
    FIELD(Device, physical_index),
    FIELD(Device, vendor_id),
    FIELD(Device, device_id),
    FIELD(Device, compute_partition),
    FIELD(Device, memory_partition),
    FIELD(Device, vram_bytes),
    FIELD(Device, visible_vram_bytes),
    FIELD(Device, bar_bytes),
    HEX(Device, bar_address),
    FIELD(Device, dma_mask_bits),
    OPTIONAL_ENUM(Device, iommu, iommu_mode_names),
    FIELD(Device, replay_count),
    FIELD(Device, suspended),
    OBJECT(Device, pci, &pci_path_record),
    FIELD(Device, link_loaded),
    FIELD(Device, corrected_errors),
    FIELD(Device, uncorrected_errors),
};
static const Record device_record = RECORD(Device, device_fields);

static const Field link_fields[] = {
    REQUIRED(Link, src),     REQUIRED(Link, dst), OPTIONAL_ENUM(Link, type, link_type_names),
    FIELD(Link, access),     FIELD(Link, weight), FIELD(Link, nominal_gb_s),
    FIELD(Link, limit_gb_s),
};
static const Record link_record = RECORD(Link, link_fields);

static const Field witness_fields[] = {
    FIELD(Witnesses, bus),   FIELD(Witnesses, driver),        FIELD(Witnesses, runtime),
    FIELD(Witnesses, thunk), FIELD(Witnesses, kfd_interface),
};
static const Record witness_record = RECORD(Witnesses, witness_fields);

static const Field absent_gpu_fields[] = {
    FIELD(AbsentGpu, name),   FIELD(AbsentGpu, bdf),       FIELD(AbsentGpu, reason),
    FIELD(AbsentGpu, hidden), FIELD(AbsentGpu, numa_node), OBJECT(AbsentGpu, pci, &pci_path_record),
};
const Record absent_gpu_record = RECORD(AbsentGpu, absent_gpu_fields);

static const Field machine_fields[] = {
    FIELD(Machine, hostname),
    FIELD(Machine, virtualized),
    LIST(Machine, devices, device_count, &device_record),
    LIST(Machine, links, link_count, &link_record),
    OBJECT(Machine, witnesses, &witness_record),
    LIST(Machine, absent_gpus, absent_gpu_count, &absent_gpu_record),
    LIST(Machine, nics, nic_count, &nic_record),
};
const Record machine_record = RECORD(Machine, machine_fields);

Device *machine_add_device(Machine *machine, DeviceKind kind)
{
    Device *device = APPEND(machine->devices, machine->device_count);
    record_init(&device_record, device);
    device->index = machine->device_count - 1;
    device->kind = kind;
    return device;
}

void machine_init_links(Machine *machine)
{
    int count = machine->device_count;
    free(machine->links);
    machine->link_count = count * count;
    machine->links = allocate((size_t)machine->link_count, sizeof(Link));
    for (int i = 0; i < machine->link_count; i++) {
        Link *link = &machine->links[i];
        record_init(&link_record, link);
        link->src = i / count;
        link->dst = i % count;
        if (link->src == link->dst) {
            link->type = LINK_MEMORY;
            link->access = true;
            link->weight = 0;
        }
    }
}

Link *machine_link(const Machine *machine, int src, int dst)
{
    return &machine->links[src * machine->device_count + dst];
}

void link_copy_wire(Link *link, const Link *back)
{
    link->type = back->type;
    link->weight = back->weight;
    link->nominal_gb_s = back->nominal_gb_s;
}

bool machine_validate(Machine *machine, Error *error)
{
    int count = machine->device_count;
    if (count > DEVICES_MAX)
        return error_set(error, "%d devices; the limit is %d", count, DEVICES_MAX);
    for (int i = 0; i < count; i++)
        if (machine->devices[i].index != i || machine->devices[i].nearest_cpu >= count)
            return error_set(error, "device %d is out of order, or names a device that is not listed", i);
    for (int i = 0; i < count; i++)
        if (machine->devices[i].pci.narrowest_hop >= machine->devices[i].pci.hop_count)
            return error_set(error, "device %d names a PCI hop that is not listed", i);
    for (int i = 0; i < machine->link_count; i++)
        if (machine->links[i].src >= count || machine->links[i].dst >= count)
            return error_set(error, "link %d names a device that is not listed", i);

    Link *listed = machine->links;
    int listed_count = machine->link_count;
    machine->links = nullptr;
    machine_init_links(machine);
    for (int i = 0; i < listed_count; i++)
        *machine_link(machine, listed[i].src, listed[i].dst) = listed[i];
    free(listed);
    return true;
}

int machine_count(const Machine *machine, DeviceKind kind)
{
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        count += machine->devices[i].kind == kind;
    return count;
}

bool machine_is_gpu(const Machine *machine, int index)
{
    return machine->devices[index].kind == DEVICE_GPU;
}

int64_t device_window_bytes(const Device *gpu)
{
    return gpu->visible_vram_bytes > 0 ? gpu->visible_vram_bytes : gpu->bar_bytes;
}

bool device_has_small_bar(const Device *gpu)
{
    return !gpu->integrated && device_window_bytes(gpu) > 0 && device_window_bytes(gpu) < gpu->vram_bytes;
}

bool device_same_package(const Device *a, const Device *b)
{
    return a->kind == b->kind && a->package == b->package && a->package != UNKNOWN;
}

int machine_package_leader(const Machine *machine, int index)
{
    const Device *device = &machine->devices[index];
    for (int i = 0; i < index && device->package != UNKNOWN; i++)
        if (device_same_package(&machine->devices[i], device))
            return i;
    return index;
}

int machine_count_packages(const Machine *machine, DeviceKind kind)
{
    int count = 0;
    for (int i = 0; i < machine->device_count; i++)
        count += machine->devices[i].kind == kind && machine_package_leader(machine, i) == i;
    return count;
}

int machine_count_gpus_with_hidden(const Machine *machine)
{
    int count = machine_count_packages(machine, DEVICE_GPU);
    for (int i = 0; i < machine->absent_gpu_count; i++)
        count += machine->absent_gpus[i].hidden;
    return count;
}

int machine_socket(const Machine *machine, int index)
{
    int cpu = machine_is_gpu(machine, index) ? machine->devices[index].nearest_cpu : index;
    return cpu == UNKNOWN ? UNKNOWN : machine_package_leader(machine, cpu);
}

int machine_home(const Machine *machine, int index)
{
    const Device *device = &machine->devices[index];
    int home = device->kind == DEVICE_CPU ? index : MAX(device->nearest_cpu, 0);
    for (int i = 0; machine->devices[home].memory_bytes == 0 && i < machine_count(machine, DEVICE_CPU); i++)
        home = i;
    return home;
}

bool machine_pcie_peers(const Machine *machine, int src, int dst)
{
    return machine_is_gpu(machine, src) && machine_is_gpu(machine, dst) &&
           (machine_link(machine, src, dst)->type == LINK_PCIE ||
            machine_link(machine, dst, src)->type == LINK_PCIE);
}

static int find(const Machine *machine, const Device *device, const char *uuid)
{
    for (int i = 0; i < machine->device_count; i++) {
        const Device *here = &machine->devices[i];
        if (here->kind != device->kind || (uuid[0] && here->uuid[0] && strcmp(here->uuid, uuid) != 0))
            continue;
        if (here->kind == DEVICE_CPU
                ? here->numa_node == device->numa_node
                : strcmp(here->bdf, device->bdf) == 0 && here->partition == device->partition)
            return i;
    }
    return UNKNOWN;
}

int machine_find(const Machine *machine, const Device *device)
{
    return find(machine, device, "");
}

int machine_find_exact(const Machine *machine, const Device *device)
{
    return find(machine, device, device->uuid);
}

const char *device_kind_label(const Device *device)
{
    return device->kind == DEVICE_GPU ? "GPU" : "CPU";
}

Phrase device_label(const Device *device)
{
    Phrase label;
    TEXT_FORMAT(label.text, "%s %d", device_kind_label(device), device->index);
    if (device->bdf[0] && device->partition != UNKNOWN)
        TEXT_APPEND(label.text, " (%s partition %d)", device->bdf, device->partition);
    else if (device->bdf[0])
        TEXT_APPEND(label.text, " (%s)", device->bdf);
    return label;
}

Phrase device_key(const Device *device)
{
    Phrase key;
    if (device->kind == DEVICE_CPU)
        TEXT_FORMAT(key.text, "cpu%d", device->numa_node == UNKNOWN ? device->index : device->numa_node);
    else if (!device->bdf[0])
        TEXT_FORMAT(key.text, "gpu%d", device->index);
    else if (device->partition == UNKNOWN)
        TEXT_SET(key.text, device->bdf);
    else
        TEXT_FORMAT(key.text, "%s/%d", device->bdf, device->partition);
    return key;
}
