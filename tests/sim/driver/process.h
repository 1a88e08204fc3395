/* What the preloaded library has in each process: the shared world, and the way to the functions it hides. */
#pragma once

#include "world/world.h"

#include <pthread.h>

/* In this spelling, clang-tidy lets a hook name its parameters otherwise than the header that declares it. */
#define EXPORT __attribute__((visibility("default")))

/* Exports a function under a second name, whose own declaration may differ. */
#define ALSO_CALLED(other, name) __asm__(".globl " #other "\n.set " #other ", " #name)

/* The definition that `name` would have without this library. */
#define NEXT(name) LOOK_UP(name, process_next_symbol)

/* ROCr's own definition of `name`, however the program has loaded it. */
#define RUNTIME(name) LOOK_UP(name, process_runtime_symbol)

#define LOOK_UP(name, find)                                                                                  \
    __extension__({                                                                                          \
        static void *_Atomic looked_up;                                                                      \
        if (!looked_up)                                                                                      \
            looked_up = find(#name);                                                                         \
        (typeof(&(name)))looked_up;                                                                          \
    })

typedef void *SymbolFinder(void *library, const char *name);

/* The C library's dlsym. */
SymbolFinder *process_dlsym();
void *process_next_symbol(const char *name);

/* nullptr if ROCr is not loaded, or lacks the symbol. */
void *process_runtime_symbol(const char *name);

/* ROCr 6 calls a few of its own entry points, and so comes through this library. */
bool process_is_runtime_code(const void *address);

/* The folder that stands for /. */
const char *process_root();

/* Ends what tree_open(process_root()) began. */
void process_close_tree();

World *shared_world();
const SimMachine *shared_machine();

/* Guards buffers, events, queues and modelled time. It is never held during a call into ROCr. */
extern pthread_mutex_t driver_lock;

/* Notes in the ledger that the program has broken a rule. */
[[gnu::format(printf, 2, 3)]]
void violation(const char *rule, const char *format, ...);

/* For what the simulator cannot do: going on would pass a test that has shown nothing. */
[[noreturn, gnu::format(printf, 1, 2)]]
void unsupported(const char *format, ...);
