/* Starts each wave of a grid as the kernel's descriptor asks, and steps it to its end. */
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "tests/sim/isa/instruction.h"

/* As LLVM's AMDGPU guide lays it out for code objects from version 3 on. */
typedef struct Descriptor {
    uint32_t shared_bytes;
    uint32_t scratch_bytes;
    uint64_t unused;
    uint64_t entry_offset;
    uint32_t unused_words[7];
    uint32_t resources_2;
    uint16_t properties;
    uint16_t preloaded_arguments;
    uint32_t reserved;
} Descriptor;
static_assert(sizeof(Descriptor) == 64, "a kernel descriptor has 64 bytes");

/* Properties ask for the first scalar registers, in this order. All but the arguments' address are left 0. */
enum { WANTS_SCRATCH_BUFFER, WANTS_PACKET, WANTS_QUEUE, WANTS_ARGUMENTS };
#define RESOURCES_WANT_GROUP_INDEX 7

/* Decoded instructions, by their address. Loops are far shorter than this. */
#define CACHE_SLOTS 512

typedef struct Interpreter {
    uint64_t cached_addresses[CACHE_SLOTS];
    Instruction cache[CACHE_SLOTS];
    Wave wave;
} Interpreter;

static void start_wave(Wave *wave, const Descriptor *descriptor, uint32_t group, uint32_t first_item,
                       unsigned lanes)
{
    unsigned wants = descriptor->properties;
    unsigned arguments = 4 * bit_at(wants, WANTS_SCRATCH_BUFFER) + 2 * bit_at(wants, WANTS_PACKET) +
                         2 * bit_at(wants, WANTS_QUEUE);
    unsigned user_registers = bits_at(descriptor->resources_2, 5, 1);
    memset(wave->scalars, 0, sizeof wave->scalars);
    if (bit_at(wants, WANTS_ARGUMENTS))
        wave_set_scalar(wave, arguments, U64, wave->dispatch->kernarg_address);
    if (bit_at(descriptor->resources_2, RESOURCES_WANT_GROUP_INDEX))
        wave_set_scalar(wave, user_registers, U32, group);
    wave_set_scalar(wave, EXEC, U64, low_bits(lanes));
    for (unsigned lane = 0; lane < LANES; lane++)
        wave->vectors[0][lane] = first_item + lane;
    wave->pc = wave->dispatch->kernel_object + descriptor->entry_offset;
    wave->running = true;
}

static void run_wave(Interpreter *interpreter)
{
    Wave *wave = &interpreter->wave;
    while (wave->running) {
        size_t slot = wave->pc / sizeof(uint32_t) % CACHE_SLOTS;
        Instruction *instruction = &interpreter->cache[slot];
        if (interpreter->cached_addresses[slot] != wave->pc || !wave->pc) {
            if (!instruction_fetch(wave, instruction))
                return;
            interpreter->cached_addresses[slot] = wave->pc;
        }
        wave->pc += instruction->words * sizeof(uint32_t);
        instruction->execute(wave, instruction);
    }
}

static IsaOutcome run_grid(Interpreter *interpreter, const IsaDispatch *dispatch)
{
    Wave *wave = &interpreter->wave;
    Descriptor descriptor;
    wave->dispatch = dispatch;
    const void *stored = wave_memory(wave, dispatch->kernel_object, sizeof descriptor);
    if (!stored)
        return wave->outcome;
    memcpy(&descriptor, stored, sizeof descriptor);
    if (descriptor.shared_bytes || descriptor.scratch_bytes || descriptor.preloaded_arguments ||
        !dispatch->group_items)
        return (IsaOutcome){.status = ISA_UNKNOWN_INSTRUCTION, .address = dispatch->kernel_object};

    for (uint32_t item = 0; item < dispatch->grid_items && wave->outcome.status == ISA_DONE;) {
        uint32_t in_group = item % dispatch->group_items;
        uint32_t lanes = MIN(LANES, MIN(dispatch->group_items - in_group, dispatch->grid_items - item));
        start_wave(wave, &descriptor, item / dispatch->group_items, in_group, lanes);
        run_wave(interpreter);
        item += lanes;
    }
    return wave->outcome;
}

IsaOutcome isa_run(const IsaDispatch *dispatch)
{
    Interpreter *interpreter = calloc(1, sizeof *interpreter);
    if (!interpreter)
        abort();
    IsaOutcome outcome = run_grid(interpreter, dispatch);
    free(interpreter);
    return outcome;
}
