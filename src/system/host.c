#include "system/host.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define IN_TREE "(in-tree)"
#define KERNEL_CONFIG_BYTES MIB

static bool steers_runtime(const char *variable)
{
    static const char *const prefixes[] = {"HSA_",
                                           "ROCR_",
                                           "ROCM_BW_",
                                           "HIP_VISIBLE_DEVICES=",
                                           "CUDA_VISIBLE_DEVICES=",
                                           "CUDA_DEVICE_ORDER=",
                                           "GPU_DEVICE_ORDINAL="};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (strncmp(variable, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static int compare_settings(const void *a, const void *b)
{
    return strcmp(((const Setting *)a)->name, ((const Setting *)b)->name);
}

static void read_settings(Environment *environment)
{
    free(environment->settings);
    environment->settings = nullptr;
    environment->setting_count = 0;
    for (char **variable = environ; *variable; variable++) {
        const char *equals = strchr(*variable, '=');
        if (!equals || !steers_runtime(*variable))
            continue;
        Setting *setting = APPEND(environment->settings, environment->setting_count);
        TEXT_FORMAT(setting->name, "%.*s", (int)(equals - *variable), *variable);
        TEXT_SET(setting->value, equals + 1);
    }
    if (environment->settings)
        qsort(environment->settings, (size_t)environment->setting_count, sizeof(Setting), compare_settings);
}

const char *host_setting(const Report *report, const char *name)
{
    for (int i = 0; i < report->environment.setting_count; i++)
        if (strcmp(report->environment.settings[i].name, name) == 0)
            return report->environment.settings[i].value;
    return nullptr;
}

/* x86 has a CPU flag for it. Elsewhere the firmware's tables name the hypervisor. */
static bool is_virtual(const Folder *root, const char *cpuinfo)
{
    static Names vendors = {"QEMU", "VMware, Inc.", "Xen", "innotek GmbH", nullptr};
    static Names products = {"KVM", "KVM Virtual Machine", "Virtual Machine", "OpenStack Nova", nullptr};
    char text[ATTRIBUTE_SIZE];
    if (strstr(cpuinfo, " hypervisor"))
        return true;
    Folder firmware = folder_enter(root, "sys/class/dmi/id");
    return (folder_read(&firmware, "sys_vendor", text, sizeof text) &&
            names_find(vendors, text) != UNKNOWN) ||
           (folder_read(&firmware, "product_name", text, sizeof text) &&
            names_find(products, text) != UNKNOWN);
}

static void name_cpus(const char *cpuinfo, Machine *machine)
{
    const char *name = strstr(cpuinfo, "model name");
    if (!name)
        return;
    name += strlen("model name");
    name += strspn(name, "\t: ");
    for (int i = 0; i < machine->device_count; i++)
        if (!machine_is_gpu(machine, i) && !machine->devices[i].name[0])
            TEXT_FORMAT(machine->devices[i].name, "%.*s", (int)strcspn(name, "\r\n"), name);
}

void host_read_peer_options(const Folder *root, Environment *environment)
{
    static Names options = {"PCI_P2PDMA", "DMABUF_MOVE_NOTIFY", "HSA_AMD_P2P", nullptr};
    char name[sizeof environment->kernel + sizeof "config-"];
    TEXT_FORMAT(name, "config-%s", environment->kernel);
    Folder boot = folder_enter(root, "boot");
    char *text = allocate(KERNEL_CONFIG_BYTES, 1);
    bool known = strstr(environment->driver, IN_TREE) && folder_read(&boot, name, text, KERNEL_CONFIG_BYTES);
    for (const char *const *option = options; known && *option; option++) {
        Phrase line;
        TEXT_FORMAT(line.text, "\nCONFIG_%s=y", *option);
        if (!strstr(text, line.text))
            TEXT_APPEND(environment->missing_options, "%s%s", environment->missing_options[0] ? ", " : "",
                        *option);
    }
    free(text);
}

void host_describe(const Folder *root, Report *report)
{
    Environment *environment = &report->environment;
    char text[ATTRIBUTE_SIZE];
    if (folder_is_live(root)) {
        read_settings(environment);
        if (gethostname(text, sizeof text) == 0)
            TEXT_SET(report->machine.hostname, text);
    }
    if (folder_read(root, "proc/sys/kernel/osrelease", text, sizeof text))
        TEXT_SET(environment->kernel, text);
    /* The amdgpu that comes with the kernel has no version of its own. */
    const char *module = environment->backend == BACKEND_CUDA ? "nvidia" : "amdgpu";
    Folder folder = folder_enter(root, "sys/module/%s", module);
    if (environment->backend != BACKEND_HOST && folder_read(&folder, "version", text, sizeof text))
        TEXT_FORMAT(environment->driver, "%s %s", module, text);
    else if (environment->backend != BACKEND_HOST && folder_read(&folder, "initstate", text, sizeof text))
        TEXT_FORMAT(environment->driver, "%s " IN_TREE, module);

    static Names lines = {"model name", "flags", nullptr};
    folder_read_only(root, "proc/cpuinfo", lines, '\n', text, sizeof text);
    report->machine.virtualized = is_virtual(root, text);
    name_cpus(text, &report->machine);
}
