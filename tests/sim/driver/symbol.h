/* Naming a dispatched kernel, from the code object that ROCr has loaded around it. */
#pragma once

#include <elf.h>

typedef struct Symbol {
    const char *name; /* of the descriptor, such as "rocm_bw_copy.kd" */
    const Elf64_Ehdr *object;
} Symbol;

/* False for a kernel that is in no code object, as ROCr's own are. */
bool symbol_find(int gpu, uint64_t descriptor, Symbol *symbol);
