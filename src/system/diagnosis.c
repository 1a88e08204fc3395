#include "system/diagnosis.h"

#include "system/host.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void deny(Report *report, const char *file, const char *group, Error *error)
{
    Finding *finding =
        report_add_finding(report, FINDING_NO_PERMISSION, SEVERITY_WARN, "Permission denied on %s", file);
    if (group[0] && strcmp(group, "root") != 0) {
        TEXT_APPEND(finding->message, ", which belongs to group %s.", group);
        TEXT_FORMAT(finding->remedy,
                    "Join that group (sudo usermod -aG %s $USER) and log in again; for a container, add "
                    "--group-add %s.",
                    group, group);
    } else {
        TEXT_APPEND(finding->message, "%s.", group[0] ? ", which belongs to group root" : "");
        TEXT_SET(finding->remedy,
                 "Give the file to group render with a udev rule, join that group (sudo usermod "
                 "-aG render $USER) and log in again.");
    }
    error_set(error, "%s %s", finding->message, finding->remedy);
}

/* Each of these returns whether it found the cause. */
static bool blame_device(const Inventory *inventory, const char *file, const char *if_absent, Report *report,
                         Error *error)
{
    Phrase group;
    int cause = folder_probe_device(&inventory->root, file, group.text, sizeof group.text);
    if (cause == EACCES)
        deny(report, file, group.text, error);
    else if (cause == ENOENT)
        error_set(error, "%s does not exist. %s", file, if_absent);
    else if (cause == EPERM)
        error_set(
            error,
            "A device cgroup forbids %s. Ask the scheduler for a GPU, or pass the file to the container.",
            file);
    return cause == EACCES || cause == ENOENT || cause == EPERM;
}

static bool blame_variable(const Report *report, const char *name, const char *effect, Error *error)
{
    const char *value = host_setting(report, name);
    if (value)
        error_set(error, "%s. %s=\"%s\" %s. Correct it or unset it.", error->message, name, value, effect);
    return value;
}

static void blame_no_gpu(const Inventory *inventory, const Report *report, Error *error)
{
    const Machine *machine = &report->machine;
    const AbsentGpu *absent = nullptr;
    for (int i = 0; !absent && i < machine->absent_gpu_count; i++)
        if (bus_find_gpu(&inventory->bus, machine->absent_gpus[i].bdf)->vendor_id == PCI_VENDOR_AMD_GPU)
            absent = &machine->absent_gpus[i];
    if (inventory->kfd.denied_count > 0)
        error_set(error,
                  "A device cgroup hides every GPU. Ask the scheduler for a GPU, or pass /dev/dri to the "
                  "container.");
    else if (absent)
        error_set(
            error,
            "The compute driver accepted no GPU: %s is %s. `dmesg | grep -i -e kfd -e amdgpu` says more.",
            absent->bdf, absent->reason);
    else
        error_set(error, "No AMD GPU was found on the bus or in the driver (%s).", error->message);
}

/* The runtime gives up at any render file that it may not open, but skips those that are hidden. */
static void blame_nodes(const Inventory *inventory, Report *report, Error *error)
{
    Sight *sights = inventory_look(inventory, report, true);
    const Sight *denied = nullptr;
    const KfdNode *selected = nullptr;
    bool opened = false;
    for (int i = inventory->kfd.node_count - 1; i >= 0; i--) {
        denied = sights[i].refusal == EACCES ? &sights[i] : denied;
        selected = sights[i].selected ? &inventory->kfd.nodes[i] : selected;
        opened |= sights[i].physical_index != UNKNOWN;
    }
    Error cause;
    if (denied) {
        deny(report, denied->file.text, denied->group.text, error);
    } else if (!opened) {
        error_set(error,
                  "No GPU's render file in /dev/dri can be opened. Pass /dev/dri to the container (--device "
                  "/dev/dri), or ask the scheduler for a GPU.");
    } else if (!selected) {
        blame_variable(report, "ROCR_VISIBLE_DEVICES", "hides every GPU", error);
    } else if (!blame_variable(report, "HSA_OVERRIDE_GFX_VERSION", "may be the cause", error) &&
               strcasestr(error->message, "no GPU")) {
        inventory_describe_refusal(report, selected, &cause);
        error_set(error,
                  "The driver has GPUs but the runtime shows none: %s. Install a newer ROCm, or set "
                  "ROCM_PATH to one.",
                  cause.message);
    }
    free(sights);
}

static void diagnose_hsa(const Inventory *inventory, Report *report, Error *error)
{
    const Kfd *kfd = &inventory->kfd;
    int gpu_count = 0;
    for (int i = 0; i < kfd->node_count; i++)
        gpu_count += kfd_is_gpu(&kfd->nodes[i]);
    if (gpu_count == 0 && (kfd->present || report->machine.witnesses.bus <= 0)) {
        blame_no_gpu(inventory, report, error);
        return;
    }
    const char *if_absent = kfd->present
                                ? "Pass it to the container: --device /dev/kfd --device /dev/dri."
                                : "Load the amdgpu driver (sudo modprobe amdgpu), from a kernel built "
                                  "with CONFIG_HSA_AMD.";
    if (!blame_device(inventory, "/dev/kfd", if_absent, report, error) && gpu_count > 0)
        blame_nodes(inventory, report, error);
}

void diagnose(const Inventory *inventory, BackendKind backend, Report *report, Error *error)
{
    if (backend == BACKEND_HSA)
        diagnose_hsa(inventory, report, error);
    else if (backend == BACKEND_CUDA && report->machine.witnesses.bus != 0 &&
             !blame_device(inventory, "/dev/nvidiactl",
                           "Load the nvidia driver, or give the container its GPUs (--gpus all).", report,
                           error))
        blame_variable(report, "CUDA_VISIBLE_DEVICES", "may hide every GPU", error);
}
