#include "system/system.h"

#include "system/annotate.h"
#include "system/busy.h"
#include "system/diagnosis.h"
#include "system/gpu.h"
#include "system/host.h"

BackendKind system_choose_backend(const char *root)
{
    Folder top = folder_root(root);
    Inventory inventory;
    inventory_read(&top, &inventory);
    BackendKind backend = inventory_choose_backend(&inventory);
    inventory_free(&inventory);
    return backend;
}

void system_annotate(const char *root, const Pids *users, Report *report)
{
    Folder top = folder_root(root);
    Inventory inventory;
    Machine *machine = &report->machine;
    inventory_read(&top, &inventory);
    annotate(&inventory, true, report);
    if (machine_count_packages(machine, DEVICE_GPU) > 1)
        host_read_peer_options(&top, &report->environment);
    busy_mark(&top, &inventory.kfd, users, machine);
    inventory_free(&inventory);
    for (int i = 0; i < machine->device_count; i++) {
        Device *cpu = &machine->devices[i];
        if (cpu->kind == DEVICE_CPU)
            cpu->free_bytes = cpu->memory_bytes == 0 ? 0 : system_free_bytes(root, cpu->numa_node);
    }
}

void system_explain_failure(const char *root, BackendKind backend, Report *report, Error *error)
{
    if (backend == BACKEND_HOST)
        return;
    Folder top = folder_root(root);
    Inventory inventory;
    inventory_read(&top, &inventory);
    report->environment.backend = backend;
    host_describe(&top, report);
    witness_compare(&inventory, backend, false, report);
    diagnose(&inventory, backend, report, error);
    inventory_free(&inventory);
}

bool system_refresh_link(const char *root, Device *gpu)
{
    Folder top = folder_root(root);
    BusFunction function;
    if (!bus_read_function(&top, gpu->bdf, &function))
        return false;
    gpu_read_state(&function, gpu);
    return true;
}

void system_refresh_links(const char *root, Machine *machine)
{
    for (int i = 0; i < machine->device_count; i++) {
        Device *gpu = &machine->devices[i];
        const Device *leader = &machine->devices[machine_package_leader(machine, i)];
        if (gpu->kind == DEVICE_GPU && leader != gpu)
            gpu_share_state(leader, gpu);
        else if (gpu->kind == DEVICE_GPU)
            system_refresh_link(root, gpu);
    }
}

bool system_mark_busy(const char *root, int driver_pid, Machine *machine)
{
    Folder top = folder_root(root);
    Kfd kfd;
    kfd_read(&top, &(Bus){}, &kfd);
    bool known = busy_mark_all_but(&top, &kfd, driver_pid, machine);
    kfd_free(&kfd);
    return known;
}
