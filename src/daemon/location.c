#include "daemon/location.h"

#include "base/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SERVICE_FOLDER "/var/lib/rocm-bw"

/* The XDG specification says to ignore a relative path. */
static const char *folder_in(const char *variable)
{
    const char *value = getenv(variable);
    return value && value[0] == '/' ? value : nullptr;
}

static bool make_parents(char *path, Error *error)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return error_set(error, "cannot make %s: %s; name a file with --db", path, strerror(errno));
        *slash = '/';
    }
    return true;
}

bool location_default(char path[static PATH_MAX], bool writing, Error *error)
{
    struct utsname system;
    uname(&system);
    const char *service = folder_in("STATE_DIRECTORY");
    text_format(path, PATH_MAX, "%s/%s.db", service ? service : SERVICE_FOLDER, system.nodename);
    if (service || access(path, writing ? W_OK : R_OK) == 0)
        return true;
    const char *state = folder_in("XDG_STATE_HOME");
    const char *base = state ? state : folder_in("HOME");
    if (!base)
        return error_set(error, "there is no state directory, as HOME is not set; name a file with --db");
    text_format(path, PATH_MAX, "%s%s/rocm-bw/%s.db", base, state ? "" : "/.local/state", system.nodename);
    return !writing || make_parents(path, error);
}
