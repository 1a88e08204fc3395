#include "system/witness.h"

#include "model/gpu_model.h"
#include "system/gpu.h"
#include "system/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

typedef enum Absence {
    ABSENT_VARIABLE,
    ABSENT_CGROUP,
    ABSENT_NO_RENDER_FILE,
    ABSENT_OTHER_DRIVER,
    ABSENT_TOO_OLD,
    ABSENT_FROM_CUDA,
    ABSENT_UNBOUND,
    ABSENT_REFUSED,
    ABSENT_FROM_DRIVER,
    ABSENT_UNREADABLE,
    ABSENT_OTHER_MAKE, /* shown, but no finding */
    ABSENT_NOT,        /* or its absence is explained elsewhere */
} Absence;

static const struct {
    FindingKind kind;
    Severity severity;
    const char *reason;
    const char *remedy;
} absences[] = {
    [ABSENT_VARIABLE] =
        {FINDING_HIDDEN_GPU, SEVERITY_INFO, "hidden by ROCR_VISIBLE_DEVICES",
         "Unset ROCR_VISIBLE_DEVICES to see them all. Its first bad or repeated item ends the list."},
    [ABSENT_CGROUP] = {FINDING_HIDDEN_GPU, SEVERITY_INFO, "hidden by a device cgroup",
                       "Ask the scheduler for more GPUs, or pass their /dev/dri files to the container."},
    [ABSENT_NO_RENDER_FILE] = {FINDING_HIDDEN_GPU, SEVERITY_INFO, "without a render file in /dev/dri",
                               "Pass /dev/dri to the container (--device /dev/dri)."},
    [ABSENT_OTHER_DRIVER] =
        {FINDING_HIDDEN_GPU, SEVERITY_INFO, "bound to another driver",
         "To use a GPU here, bind it to its own driver, or run in the guest that has it."},
    [ABSENT_TOO_OLD] = {FINDING_HIDDEN_GPU, SEVERITY_INFO, "too old for the compute driver", ""},
    [ABSENT_FROM_CUDA] = {FINDING_HIDDEN_GPU, SEVERITY_INFO, "not shown by the CUDA driver",
                          "Check CUDA_VISIBLE_DEVICES, and which GPUs the container or job was given."},
    [ABSENT_UNBOUND] = {FINDING_MISSING_GPU, SEVERITY_WARN, "bound to no driver",
                        "Load the GPU's driver. If it is loaded, `dmesg` says why it gave up."},
    [ABSENT_REFUSED] = {FINDING_MISSING_GPU, SEVERITY_WARN, "not accepted by the runtime",
                        "Install a newer ROCm, or set ROCM_PATH to one."},
    [ABSENT_FROM_DRIVER] =
        {FINDING_MISSING_GPU, SEVERITY_FAIL, "bound to amdgpu but absent from the compute driver",
         "`dmesg | grep -i -e kfd -e amdgpu` gives the reason. Common ones are a slot without "
         "PCIe atomics, an xGMI bridge that does not fit the number of cards, and a failed reset."},
    [ABSENT_OTHER_MAKE] = {.reason = "for another --backend"},
    [ABSENT_UNREADABLE] = {FINDING_MISSING_GPU, SEVERITY_WARN,
                           "without a readable node in the compute driver", ""},
};

typedef struct Comparison {
    const Inventory *inventory;
    Report *report;
    int vendor_id;
    bool from_runtime;
    Absence *nodes;         /* per KFD node */
    const KfdNode *refused; /* one that the runtime left out for no other reason */
    int cgroup_places;      /* packages that the unreadable nodes can still account for */
} Comparison;

static void compare_nodes(Comparison *comparison)
{
    const Kfd *kfd = &comparison->inventory->kfd;
    Machine *machine = &comparison->report->machine;
    Sight *sights = inventory_look(comparison->inventory, comparison->report, comparison->from_runtime);
    for (int i = 0; i < kfd->node_count; i++) {
        const KfdNode *node = &kfd->nodes[i];
        int device = kfd_device_of(node, machine);
        if (device != UNKNOWN)
            machine->devices[device].physical_index = sights[i].physical_index;
        if (device != UNKNOWN || !kfd_is_gpu(node) || !comparison->from_runtime)
            comparison->nodes[i] = ABSENT_NOT;
        else if (sights[i].refusal)
            comparison->nodes[i] = sights[i].refusal == ENOENT ? ABSENT_NO_RENDER_FILE : ABSENT_CGROUP;
        else
            comparison->nodes[i] = sights[i].selected ? ABSENT_REFUSED : ABSENT_VARIABLE;
        if (comparison->nodes[i] == ABSENT_REFUSED)
            comparison->refused = node;
    }
    free(sights);
}

static Absence why_absent(Comparison *comparison, const BusFunction *gpu)
{
    const Kfd *kfd = &comparison->inventory->kfd;
    const Machine *machine = &comparison->report->machine;
    if (!gpu->bdf[0])
        return ABSENT_NOT;
    if (gpu->vendor_id != comparison->vendor_id)
        return ABSENT_OTHER_MAKE;
    for (int i = 0; i < machine->device_count; i++)
        if (machine_is_gpu(machine, i) && strcmp(machine->devices[i].bdf, gpu->bdf) == 0)
            return ABSENT_NOT;
    for (int i = 0; i < kfd->node_count; i++)
        if (kfd_is_gpu(&kfd->nodes[i]) && strcmp(kfd->nodes[i].bdf, gpu->bdf) == 0)
            return comparison->nodes[i];

    const GpuModel *model = gpu_model_find(gpu->vendor_id, gpu->device_id);
    bool nvidia = gpu->vendor_id == PCI_VENDOR_NVIDIA;
    if (model && !model->gfx[0])
        return ABSENT_TOO_OLD;
    if (!gpu->driver[0])
        return ABSENT_UNBOUND;
    if (strcmp(gpu->driver, nvidia ? "nvidia" : "amdgpu") != 0)
        return ABSENT_OTHER_DRIVER;
    if (nvidia)
        return comparison->from_runtime ? ABSENT_FROM_CUDA : ABSENT_NOT;
    if (comparison->cgroup_places-- > 0)
        return ABSENT_CGROUP;
    /* A driver that has lost a GPU still lists the CPUs. */
    return kfd->node_count > 0 && kfd->damaged_count == 0 ? ABSENT_FROM_DRIVER : ABSENT_UNREADABLE;
}

static void list_absent(Machine *machine, const BusFunction *function, Absence absence)
{
    AbsentGpu *gpu = APPEND(machine->absent_gpus, machine->absent_gpu_count);
    record_init(&absent_gpu_record, gpu);
    TEXT_SET(gpu->name, gpu_name(function->vendor_id, function->device_id).text);
    TEXT_SET(gpu->bdf, function->bdf);
    if (absence == ABSENT_OTHER_DRIVER)
        TEXT_FORMAT(gpu->reason, "bound to %s", function->driver);
    else
        TEXT_SET(gpu->reason, absences[absence].reason);
    gpu->hidden = absences[absence].kind != FINDING_MISSING_GPU && absence != ABSENT_TOO_OLD;
    gpu->numa_node = folder_int(&function->folder, "numa_node");
    bus_read_path(function, bus_is_suspended(function), &gpu->pci);
}

static void report_absence(const Comparison *comparison, Absence absence, const char *which)
{
    Report *report = comparison->report;
    const Witnesses *counts = &report->machine.witnesses;
    bool on_bus = counts->bus != UNKNOWN;
    int total = on_bus ? counts->bus : counts->driver;
    Finding *finding = report_add_finding(report, absences[absence].kind, absences[absence].severity,
                                          "%d GPU%s %s, %d visible: %s", total, total == 1 ? "" : "s",
                                          on_bus ? "on the bus" : "in the driver",
                                          machine_count_packages(&report->machine, DEVICE_GPU), which);
    if (absence == ABSENT_VARIABLE)
        TEXT_APPEND(finding->message, "=\"%s\"", host_setting(report, "ROCR_VISIBLE_DEVICES"));
    if (absence == ABSENT_REFUSED) {
        Error cause;
        inventory_describe_refusal(report, comparison->refused, &cause);
        TEXT_APPEND(finding->message, "; %s", cause.message);
    }
    TEXT_APPEND(finding->message, ".");
    TEXT_SET(finding->remedy, absences[absence].remedy);
}

/* Whole packages are named by address. Partitions, and nodes with no bus in sight, are only counted. */
static void explain(const Comparison *comparison, Absence absence, const Absence *packages)
{
    const Inventory *inventory = comparison->inventory;
    char which[400] = "";
    int count = 0;
    const char *driver = "";
    for (int i = 0; i < inventory->bus.gpu_count; i++) {
        if (packages[i] != absence)
            continue;
        if (++count <= 8)
            TEXT_APPEND(which, "%s%s", count > 1 ? ", " : "", inventory->bus.gpus[i].bdf);
        driver = inventory->bus.gpus[i].driver;
    }
    if (count > 8)
        TEXT_APPEND(which, " and %d more", count - 8);
    if (count == 0) {
        count = absence == ABSENT_CGROUP ? inventory->kfd.denied_count : 0;
        for (int i = 0; comparison->vendor_id == PCI_VENDOR_AMD_GPU && i < inventory->kfd.node_count; i++)
            count += comparison->nodes[i] == absence;
        TEXT_FORMAT(which, "%d of the driver's GPU nodes", count);
    }
    TEXT_APPEND(which, " %s %s", count == 1 ? "is" : "are", absences[absence].reason);
    if (absence == ABSENT_OTHER_DRIVER)
        TEXT_APPEND(which, " (%s)", driver);
    if (count > 0)
        report_absence(comparison, absence, which);
}

/* Packages of one model whose partitions are the same size should have as many. */
static void check_partitions(const Kfd *kfd, Report *report)
{
    const Machine *machine = &report->machine;
    for (int i = 0; i < machine->device_count && kfd->denied_count == 0; i++) {
        const Device *gpu = &machine->devices[i];
        const KfdNode *node = gpu->kind == DEVICE_GPU ? kfd_find(kfd, gpu) : nullptr;
        if (!node || machine_package_leader(machine, i) != i)
            continue;
        int expected = 0;
        for (const KfdNode *other = kfd->nodes; other < kfd->nodes + kfd->node_count; other++)
            if (other->partitioned && other->device_id == node->device_id &&
                other->simd_count == node->simd_count)
                expected = MAX(expected, other->function + 1);
        int count = kfd_count_at(kfd, node->bdf);
        if (count >= expected)
            continue;
        Finding *finding = report_add_finding(report, FINDING_MISSING_GPU, SEVERITY_WARN,
                                              "Package %d (%s) has %d of %d partitions.", gpu->package,
                                              gpu->bdf, count, expected);
        TEXT_SET(finding->remedy,
                 "Older kernels allow only 64 DRM devices, and a server's console takes one. "
                 "Use a newer kernel, or a mode with fewer partitions.");
        finding_add_device(finding, i);
    }
}

static void count_witnesses(const Comparison *comparison)
{
    const Inventory *inventory = comparison->inventory;
    const Kfd *kfd = &inventory->kfd;
    Machine *machine = &comparison->report->machine;
    Witnesses *counts = &machine->witnesses;
    int on_bus = 0;
    for (int i = 0; i < inventory->bus.gpu_count; i++)
        on_bus += inventory->bus.gpus[i].vendor_id == comparison->vendor_id;

    counts->driver = kfd->present && comparison->vendor_id == PCI_VENDOR_AMD_GPU ? 0 : UNKNOWN;
    for (int i = 0; counts->driver != UNKNOWN && i < kfd->node_count; i++) {
        bool first = kfd_is_gpu(&kfd->nodes[i]);
        for (int k = 0; first && k < i; k++)
            first = !kfd->nodes[i].bdf[0] || strcmp(kfd->nodes[k].bdf, kfd->nodes[i].bdf) != 0;
        counts->driver += first;
    }

    counts->runtime = comparison->from_runtime ? machine_count_packages(machine, DEVICE_GPU) : UNKNOWN;
    /* A sandbox may show a bus of its own, and a capture may hold the files of only some cards. */
    bool whole = on_bus >= MAX(counts->driver, counts->runtime) && (inventory->bus.listed || on_bus > 0);
    counts->bus = whole ? on_bus : UNKNOWN;
}

void witness_compare(const Inventory *inventory, BackendKind backend, bool from_runtime, Report *report)
{
    const Bus *bus = &inventory->bus;
    bool amd = backend != BACKEND_CUDA;
    Comparison comparison = {.inventory = inventory,
                             .report = report,
                             .from_runtime = from_runtime,
                             .vendor_id = amd ? PCI_VENDOR_AMD_GPU : PCI_VENDOR_NVIDIA,
                             .nodes = allocate((size_t)inventory->kfd.node_count, sizeof(Absence)),
                             .cgroup_places = inventory->kfd.denied_count};
    count_witnesses(&comparison);
    if (amd)
        compare_nodes(&comparison);

    Absence *packages = allocate((size_t)bus->gpu_count, sizeof(Absence));
    for (int i = 0; i < bus->gpu_count; i++) {
        packages[i] = why_absent(&comparison, &bus->gpus[i]);
        if (packages[i] != ABSENT_NOT)
            list_absent(&report->machine, &bus->gpus[i], packages[i]);
    }
    for (Absence absence = 0; absence < ABSENT_OTHER_MAKE; absence++)
        if (amd || absence != ABSENT_CGROUP)
            explain(&comparison, absence, packages);
    check_partitions(&inventory->kfd, report);
    free(packages);
    free(comparison.nodes);
}
