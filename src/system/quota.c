#include "system/quota.h"

#include "system/cgroup.h"

#include <math.h>
#include <stdlib.h>

/* Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. No quota is "max" or -1. */
static void tighten(const Folder *cgroup, bool is_version_1, void *context)
{
    double *least = context;
    double quota = 0;
    double period = 0;
    char text[64];
    if (is_version_1) {
        quota = (double)folder_number(cgroup, "cpu.cfs_quota_us");
        period = (double)folder_number(cgroup, "cpu.cfs_period_us");
    } else if (folder_read(cgroup, "cpu.max", text, sizeof text)) {
        char *rest;
        quota = strtod(text, &rest);
        period = strtod(rest, nullptr);
    }
    if (quota > 0 && period > 0)
        *least = fmin(*least, quota / period);
}

double quota_processors(const char *root)
{
    Folder top = folder_root(root);
    double least = INFINITY;
    cgroups_visit(&top, "cpu", tighten, &least);
    return least;
}
