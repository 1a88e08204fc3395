#include "driver/redirect.h"

#include "base/clock.h"
#include "driver/process.h"
#include "driver/users.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Long enough that a reader on a crowded host still finds the link awake. */
#define LINK_AWAKE_NS (2 * NS_PER_S)

static bool is_under(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (path[length] == '/' || path[length] == '\0');
}

static bool is_simulated(const char *path)
{
    static const char *const places[] = {"sys",          "dev/kfd",      "dev/dri",
                                         "proc/cpuinfo", "proc/cmdline", "proc/modules"};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        if (is_under(path, places[i]))
            return !is_under(path, "sys/fs") && !is_under(path, "sys/kernel/mm");
    return false;
}

/* Memory and CPU limits stay real, but the cpuset must be in the simulated machine's numbers. */
static const char *in_place_of_cpuset(const char *path)
{
    const char *name = is_under(path, "sys/fs/cgroup") ? strstr(path, "/cpuset.") : nullptr;
    if (name && (strstr(name, ".cpus") || strstr(name, "_cpus")))
        return "sys/devices/system/cpu/online";
    return name && strstr(name, "mems") ? "sys/devices/system/node/online" : path;
}

static bool is_root(int at)
{
    struct stat folder;
    struct stat root;
    return NEXT(fstatat)(at, ".", &folder, 0) == 0 && NEXT(stat)("/", &root) == 0 &&
           folder.st_dev == root.st_dev && folder.st_ino == root.st_ino;
}

/* Turns to the file beside this one that has the prefix, if there is one. */
static bool use_variant(PathBuffer *buffer, const char *prefix)
{
    PathBuffer variant;
    const char *name = strrchr(buffer->text, '/') + 1;
    TEXT_FORMAT(variant.text, "%.*s%s%s", (int)(name - buffer->text), buffer->text, prefix, name);
    bool exists = NEXT(access)(variant.text, F_OK) == 0;
    if (exists)
        *buffer = variant;
    return exists;
}

static bool links_are_idle()
{
    int64_t last_ns = shared_world()->last_traffic_ns;
    return shared_machine()->links_idle && (!last_ns || clock_deadline_ns() - last_ns > LINK_AWAKE_NS);
}

static bool runtime_is_old()
{
    return process_runtime_symbol("hsa_init") && !process_runtime_symbol("hsa_amd_vmem_map"); /* from 6.0 */
}

static void bring_up_to_date(PathBuffer *buffer)
{
    const char *name = strrchr(buffer->text, '/') + 1;
    if ((strcmp(name, "current_link_speed") == 0 || strcmp(name, "pp_dpm_pcie") == 0) && links_are_idle())
        use_variant(buffer, IDLE_PREFIX);
    if (strcmp(name, "proc") == 0)
        users_remove_dead(buffer->text);
    PathBuffer posing = *buffer;
    if (strcmp(name, "properties") == 0 && use_variant(&posing, POSING_PREFIX) && runtime_is_old()) {
        *buffer = posing;
        shared_world()->ledger.posed = true;
    }
}

static const char *skip_root(const char *path)
{
    while (path[0] == '/' || (path[0] == '.' && path[1] == '/'))
        path++;
    return path;
}

const char *redirect(int at, const char *path, PathBuffer *buffer)
{
    if (!path)
        return path;
    const char *inside = in_place_of_cpuset(skip_root(path));
    if (!is_simulated(inside) || !process_root()[0] || (path[0] != '/' && !is_root(at)))
        return path;
    int saved_errno = errno;
    snprintf(buffer->text, sizeof buffer->text, "%s/%s", process_root(), inside);
    bring_up_to_date(buffer);
    errno = saved_errno;
    return buffer->text;
}

char *redirect_undo(char *path)
{
    size_t length = strlen(process_root());
    if (path && strncmp(path, process_root(), length) == 0 && path[length] == '/')
        memmove(path, path + length, strlen(path + length) + 1);
    return path;
}

int redirect_refusal(const char *path)
{
    const char *inside = path && path[0] == '/' ? skip_root(path) : "";
    bool is_device = strcmp(inside, "dev/kfd") == 0 || strncmp(inside, "dev/dri/", strlen("dev/dri/")) == 0;
    return is_device && world_fault(shared_world(), FAULT_DENIED, NONE, NONE) ? EACCES : 0;
}
