#include "driver/process.h"

#include "world/tree.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define RUNTIME_FILE "libhsa-runtime64"

pthread_mutex_t driver_lock = PTHREAD_MUTEX_INITIALIZER;

static World *world;

SymbolFinder *process_dlsym()
{
    static void *_Atomic found;
    if (!found)
        found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
    return (SymbolFinder *)found;
}

void *process_next_symbol(const char *name)
{
    /* RTLD_NEXT goes by the caller's address, so this must not become a jump. */
    void *volatile symbol = process_dlsym()(RTLD_NEXT, name);
    return symbol;
}

static int find_runtime(struct dl_phdr_info *library, size_t, void *path)
{
    *(const char **)path = library->dlpi_name;
    return strstr(library->dlpi_name, RUNTIME_FILE) != nullptr;
}

void *process_runtime_symbol(const char *name)
{
    /* The library is never closed, so what is found stays valid. */
    const char *path;
    void *library =
        dl_iterate_phdr(find_runtime, (void *)&path) ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return library ? process_dlsym()(library, name) : nullptr;
}

bool process_is_runtime_code(const void *address)
{
    Dl_info place;
    return dladdr(address, &place) && strstr(place.dli_fname, RUNTIME_FILE);
}

const char *process_root()
{
    static char root[64];
    const char *value = root[0] ? nullptr : getenv(ROOT_VARIABLE);
    if (value)
        TEXT_SET(root, value);
    return root;
}

/* Before the program can change its environment. */
[[gnu::constructor]]
static void remember_root()
{
    process_root();
}

void process_close_tree()
{
    Error error;
    if (!tree_close(&error))
        unsupported("%s", error.message);
}

static void attach()
{
    Phrase path;
    TEXT_FORMAT(path.text, "%s/" WORLD_FILE, process_root());
    int fd = NEXT(open)(path.text, O_RDWR | O_CLOEXEC);
    world = NEXT(mmap)(nullptr, sizeof *world, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (world == MAP_FAILED)
        unsupported("cannot map %s; this library works only under a running kfd-sim", path.text);
    close(fd);
}

World *shared_world()
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach);
    return world;
}

const SimMachine *shared_machine()
{
    return &shared_world()->machine;
}

void violation(const char *rule, const char *format, ...)
{
    Ledger *ledger = &shared_world()->ledger;
    unsigned index = ledger->violation_count++;
    if (index >= VIOLATIONS_MAX)
        return;
    Violation *entry = &ledger->violations[index];
    TEXT_SET(entry->rule, rule);
    va_list arguments;
    va_start(arguments, format);
    text_vformat(entry->message, sizeof entry->message, format, arguments);
    va_end(arguments);
}

void unsupported(const char *format, ...)
{
    char message[256];
    va_list arguments;
    va_start(arguments, format);
    text_vformat(message, sizeof message, format, arguments);
    va_end(arguments);
    fprintf(stderr, "kfd-sim: %s\n", message);
    if (world && world != MAP_FAILED)
        violation("not-simulated", "%s", message);
    abort();
}
