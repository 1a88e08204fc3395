#include "hsa/runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY_STEM "libhsa-runtime64.so."
#define LIBRARY LIBRARY_STEM "1"

typedef struct Search {
    Runtime *runtime;
    char places[256];  /* where it has looked */
    char refusal[256]; /* why the first file that was there could not be used */
} Search;

/* The name of a function that the library lacks, or nullptr. */
static const char *bind_functions(Runtime *runtime, void *library)
{
#define RUNTIME_ROW(name) {"hsa_" #name, offsetof(Runtime, name)},
    static const struct {
        const char *name;
        size_t offset;
    } functions[] = {RUNTIME_FUNCTIONS(RUNTIME_ROW)};
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        void *address = dlsym(library, functions[i].name);
        if (!address)
            return functions[i].name;
        memcpy((char *)runtime + functions[i].offset, (const void *)&address, sizeof address);
    }
    return nullptr;
}

static bool try_file(Search *search, const char *file)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    const char *missing = library ? bind_functions(search->runtime, library) : nullptr;
    if (library && !missing)
        return true;
    if (!search->refusal[0] && library)
        TEXT_FORMAT(search->refusal, "%s lacks %s", file, missing);
    else if (!search->refusal[0])
        TEXT_FORMAT(search->refusal, "%s cannot be loaded (%s)", file, dlerror());
    if (library)
        dlclose(library);
    return false;
}

static bool try_folder(Search *search, const char *folder, const char *below)
{
    char file[PATH_MAX];
    TEXT_FORMAT(file, "%s%s/" LIBRARY, folder, below);
    return folder[0] && access(file, F_OK) == 0 && try_file(search, file);
}

static bool try_installation(Search *search, const char *label, const char *root)
{
    if (!root || !root[0])
        return false;
    TEXT_APPEND(search->places, "%s%s, ", label, root);
    return try_folder(search, root, "/lib") || try_folder(search, root, "/lib64");
}

/* Left to dlopen, these folders and the system's would be one step, and /opt/rocm could not come between. */
static bool try_library_path(Search *search, const char *list)
{
    if (!list || !list[0])
        return false;
    TEXT_APPEND(search->places, "LD_LIBRARY_PATH, ");
    char *folders = strdup(list);
    bool found = false;
    for (char *rest = folders; rest && !found;)
        found = try_folder(search, strsep(&rest, ":;"), "");
    free(folders);
    return found;
}

/* The version is in the file's name, which holds even where the runtime will not start. */
static void name_library(const Runtime *runtime, Environment *environment)
{
    Dl_info info;
    if (!dladdr((void *)runtime->init, &info))
        return;
    char *resolved = realpath(info.dli_fname, nullptr);
    const char *file = resolved ? resolved : info.dli_fname;
    const char *stem = strstr(file, "/" LIBRARY_STEM);
    TEXT_SET(environment->runtime_file, file);
    if (stem)
        TEXT_SET(environment->runtime_version, stem + strlen("/" LIBRARY_STEM));
    free(resolved);
}

bool runtime_load(Runtime *runtime, Report *report, Error *error)
{
    Search search = {.runtime = runtime};
    bool found = try_installation(&search, "ROCM_PATH=", getenv("ROCM_PATH")) ||
                 try_library_path(&search, getenv("LD_LIBRARY_PATH")) ||
                 try_installation(&search, "", "/opt/rocm") || try_file(&search, LIBRARY);
    if (!found)
        return error_set(error,
                         "no usable ROCm runtime in %sor the system's libraries: %s. Install ROCm, or set "
                         "ROCM_PATH to where it is",
                         search.places, search.refusal);
    name_library(runtime, &report->environment);
    if (search.refusal[0])
        report_add_note(report, "%s; using %s instead", search.refusal, report->environment.runtime_file);
    return true;
}

bool runtime_query(const Runtime *runtime, hsa_agent_t agent, int attribute, void *value)
{
    return runtime->agent_get_info(agent, (hsa_agent_info_t)attribute, value) == HSA_STATUS_SUCCESS;
}

bool runtime_check(const Runtime *runtime, hsa_status_t status, const char *action, Error *error)
{
    if (status == HSA_STATUS_SUCCESS)
        return true;
    const char *words = nullptr;
    if (runtime->status_string(status, &words) != HSA_STATUS_SUCCESS || !words)
        return error_set(error, "cannot %s: HSA status %#x", action, (unsigned)status);
    return error_set(error, "cannot %s: %s", action, words);
}

bool runtime_setting_is(const char *name, const char *value)
{
    const char *setting = getenv(name);
    return setting && strcmp(setting, value) == 0;
}
