#include "system/cgroup.h"

#include <string.h>

static bool is_listed(const char *word, char *list)
{
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, word) == 0)
            return true;
    return false;
}

/* Lines read "4:cpu,cpuacct:/path" in version 1 and "0::/path" in version 2. */
void cgroups_visit(const Folder *root, const char *controller, CgroupVisitor *visit, void *context)
{
    char text[2 * ATTRIBUTE_SIZE];
    char *rest = folder_read(root, "proc/self/cgroup", text, sizeof text) ? text : nullptr;
    for (char *path; (path = strsep(&rest, "\n"));) {
        strsep(&path, ":");
        char *controllers = strsep(&path, ":");
        bool is_version_1 = path && controllers[0];
        if (!path || (is_version_1 && !is_listed(controller, controllers)))
            continue;
        Folder mount =
            folder_enter(root, "sys/fs/cgroup%s%s", is_version_1 ? "/" : "", is_version_1 ? controller : "");
        /* In a container the mount may be our own cgroup: the path then leads nowhere, but its top counts. */
        for (char *end = path + strlen(path); end; end = strrchr(path, '/')) {
            *end = '\0';
            Folder cgroup = path[0] ? folder_enter(&mount, "%s", path + 1) : mount;
            visit(&cgroup, is_version_1, context);
        }
    }
}
