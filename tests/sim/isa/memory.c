/* Loads, stores and atomics: the SMEM, FLAT and GLOBAL formats. There are no caches. */
#include <string.h>

#include "base/memory.h"

#include "tests/sim/isa/instruction.h"

#define WORD_BYTES 4U

/* The roles of an access's sources. The address is BASE + INDEX + the instruction's offset. */
enum { BASE, INDEX, DATA };

enum { S_LOAD_DWORDX16 = 0x04, S_DCACHE_INV = 0x20, S_DCACHE_WB_VOL = 0x23 };
enum { BUFFER_WBL2 = 0x28, BUFFER_INVL2 = 0x29, BUFFER_WBINVL1 = 0x3E, BUFFER_WBINVL1_VOL = 0x3F };
enum { SEGMENT_FLAT = 0, SEGMENT_GLOBAL = 2, NO_SCALAR_BASE = 0x7F };
enum { FIRST_ATOMIC = 0x40, FIRST_WIDE_ATOMIC = 0x60 };

static unsigned words_in(unsigned bytes)
{
    return (bytes + WORD_BYTES - 1) / WORD_BYTES;
}

static uint64_t address_of(const Wave *wave, const Instruction *instruction, uint64_t lane)
{
    return wave->values.results[lane] + instruction->offset;
}

static void execute_scalar_load(Wave *wave, const Instruction *instruction)
{
    instruction_compute(wave, instruction, 1);
    uint64_t address = address_of(wave, instruction, 0) / WORD_BYTES * WORD_BYTES;
    const void *memory = wave_memory(wave, address, instruction->bytes);
    if (memory)
        memcpy(&wave->scalars[instruction->destination.code], memory, instruction->bytes);
}

/* Finds each active lane's bytes in this process, and returns those lanes: none, if any of them faults. */
static uint64_t locate(Wave *wave, const Instruction *instruction, uint8_t *places[LANES])
{
    uint64_t exec = wave_pair(wave, EXEC);
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    instruction_compute(wave, instruction, LANES);
    FOR_EACH_LANE (lane, exec) {
        lowest = MIN(lowest, address_of(wave, instruction, lane));
        highest = MAX(highest, address_of(wave, instruction, lane));
    }
    /* The lanes are nearly always in one buffer, and then one question answers for them all. */
    const IsaDispatch *dispatch = wave->dispatch;
    uint8_t *span = nullptr;
    if (exec && highest - lowest <= UINT32_MAX)
        span = dispatch->translate(dispatch->context, lowest, highest - lowest + instruction->bytes);
    FOR_EACH_LANE (lane, exec) {
        uint64_t address = address_of(wave, instruction, lane);
        places[lane] = span ? span + (address - lowest) : wave_memory(wave, address, instruction->bytes);
        if (!places[lane])
            return 0;
    }
    return exec;
}

/* Fills one lane of a run of registers. */
static void load_lane(Wave *wave, unsigned code, uint64_t lane, const uint8_t *place, unsigned bytes,
                      bool with_sign)
{
    uint32_t (*words)[LANES] = &wave->vectors[code - VGPR];
    if (bytes < WORD_BYTES)
        words[0][lane] = (uint32_t)extend(place[0] | place[bytes - 1] << 8, bytes * 8, with_sign);
    for (size_t i = 0; i < bytes / WORD_BYTES; i++)
        memcpy(&words[i][lane], place + i * WORD_BYTES, WORD_BYTES);
}

static void execute_load(Wave *wave, const Instruction *instruction)
{
    const Operand *to = &instruction->destination;
    uint8_t *places[LANES];
    FOR_EACH_LANE (lane, locate(wave, instruction, places))
        load_lane(wave, to->code, lane, places[lane], instruction->bytes, to->part.with_sign);
}

static void execute_store(Wave *wave, const Instruction *instruction)
{
    const Operand *data = &instruction->sources[DATA];
    uint32_t (*words)[LANES] = &wave->vectors[data->code - VGPR];
    unsigned bytes = instruction->bytes;
    uint8_t *places[LANES];
    FOR_EACH_LANE (lane, locate(wave, instruction, places)) {
        for (unsigned i = 0; i < bytes % WORD_BYTES; i++)
            places[lane][i] = words[0][lane] >> (data->part.shift + 8 * i);
        for (size_t i = 0; i < bytes / WORD_BYTES; i++)
            memcpy(places[lane] + i * WORD_BYTES, &words[i][lane], WORD_BYTES);
    }
}

/* Lanes take their turns in order. The caller keeps other dispatches and the host away from the cells. */
static void execute_atomic(Wave *wave, const Instruction *instruction)
{
    const Operation *atomic = &instruction->atomic;
    unsigned bytes = instruction->bytes;
    Operand compared = {.code = instruction->sources[DATA].code + words_in(bytes)};
    uint64_t data[2][LANES];
    wave_read(wave, &instruction->sources[DATA], atomic->sources[1], LANES, data[0]);
    wave_read(wave, &compared, atomic->sources[2], LANES, data[1]);
    uint8_t *places[LANES];
    Values step = {.count = 1};
    FOR_EACH_LANE (lane, locate(wave, instruction, places)) {
        if (address_of(wave, instruction, lane) & (bytes - 1)) {
            wave_fault(wave, address_of(wave, instruction, lane));
            return;
        }
        uint64_t held = 0;
        memcpy(&held, places[lane], bytes);
        step.sources[0][0] = extend(held, bytes * 8, is_signed(atomic->result));
        step.sources[1][0] = data[0][lane];
        step.sources[2][0] = data[1][lane];
        atomic->compute(atomic, &step);
        if (instruction->returns)
            load_lane(wave, instruction->destination.code, lane, places[lane], bytes, false);
        memcpy(places[lane], &step.results[0], bytes);
    }
}

typedef struct Access {
    Execute *execute;
    unsigned bytes;
    Part part;
} Access;

static const Access accesses[] = {
    [0x10] = {execute_load, 1},                      /* load_ubyte */
    [0x11] = {execute_load, 1, {.with_sign = true}}, /* load_sbyte */
    [0x12] = {execute_load, 2},                      /* load_ushort */
    [0x13] = {execute_load, 2, {.with_sign = true}}, /* load_sshort */
    [0x14] = {execute_load, 4},                      /* load_dword */
    [0x15] = {execute_load, 8},                      /* load_dwordx2 */
    [0x16] = {execute_load, 12},                     /* load_dwordx3 */
    [0x17] = {execute_load, 16},                     /* load_dwordx4 */
    [0x18] = {execute_store, 1},                     /* store_byte */
    [0x19] = {execute_store, 1, {.shift = 16}},      /* store_byte_d16_hi */
    [0x1A] = {execute_store, 2},                     /* store_short */
    [0x1B] = {execute_store, 2, {.shift = 16}},      /* store_short_d16_hi */
    [0x1C] = {execute_store, 4},                     /* store_dword */
    [0x1D] = {execute_store, 8},                     /* store_dwordx2 */
    [0x1E] = {execute_store, 12},                    /* store_dwordx3 */
    [0x1F] = {execute_store, 16},                    /* store_dwordx4 */
};

typedef struct Atomic {
    Arithmetic *compute;
    bool is_signed;
} Atomic;

/* In the order of their opcodes, which is the same for 32 and 64 bits. */
static const Atomic atomics[] = {
    {op_replace}, {op_compare_swap},  {op_add},       {op_subtract}, {op_minimum, true},
    {op_minimum}, {op_maximum, true}, {op_maximum},   {op_and},      {op_or},
    {op_xor},     {op_increment},     {op_decrement},
};

static bool decode_atomic(uint64_t encoding, unsigned opcode, Instruction *instruction)
{
    bool wide = opcode >= FIRST_WIDE_ATOMIC;
    unsigned index = opcode - (wide ? FIRST_WIDE_ATOMIC : FIRST_ATOMIC);
    Atomic atomic = ROW(Atomic, atomics, index);
    Type type = wide ? U64 : U32;
    if (atomic.is_signed)
        type = wide ? I64 : I32;
    bool compares = atomic.compute == op_compare_swap;
    instruction->execute = execute_atomic;
    instruction->atomic =
        (Operation){atomic.compute, type, {type, type, compares ? type : UNUSED}, FLAG_NONE};
    instruction->bytes = bits_of(type) / 8;
    instruction->returns = bit_at(encoding, 16);
    return atomic.compute &&
           registers_exist(instruction->sources[DATA].code, words_in(instruction->bytes) << compares);
}

static bool decode_access(unsigned opcode, Instruction *instruction)
{
    Access access = ROW(Access, accesses, opcode);
    instruction->execute = access.execute;
    instruction->bytes = access.bytes;
    instruction->destination.part = instruction->sources[DATA].part = access.part;
    return access.execute && registers_exist(instruction->sources[DATA].code, words_in(access.bytes));
}

static bool bind_address(Instruction *instruction, unsigned base, unsigned index)
{
    instruction->sources[BASE].code = base;
    instruction->sources[INDEX].code = index;
    return instruction_bind(instruction, (Operation){op_add, UNUSED, {U64, U32}, FLAG_NONE});
}

bool decode_flat(uint64_t encoding, Instruction *instruction)
{
    unsigned opcode = bits_at(encoding, 24, 18);
    unsigned segment = bits_at(encoding, 15, 14);
    unsigned file = bit_at(encoding, 55) ? AGPR : VGPR;
    unsigned address = VGPR + bits_at(encoding, 39, 32);
    unsigned base = bits_at(encoding, 54, 48);
    bool global = segment == SEGMENT_GLOBAL;
    bool to_shared_memory = bit_at(encoding, 13);
    if (to_shared_memory || (!global && segment != SEGMENT_FLAT))
        return false;
    instruction->offset = (int64_t)extend(encoding, global ? 13 : 12, global);
    instruction->sources[DATA].code = file + bits_at(encoding, 47, 40);
    instruction->destination.code = file + bits_at(encoding, 63, 56);
    bool known = opcode >= FIRST_ATOMIC ? decode_atomic(encoding, opcode, instruction)
                                        : decode_access(opcode, instruction);
    if (!known || !registers_exist(instruction->destination.code, words_in(instruction->bytes)))
        return false;
    return global && base != NO_SCALAR_BASE ? bind_address(instruction, base, address)
                                            : bind_address(instruction, address, ZERO);
}

bool decode_smem(uint64_t encoding, Instruction *instruction)
{
    unsigned opcode = bits_at(encoding, 25, 18);
    if (opcode > S_LOAD_DWORDX16) {
        instruction->execute = execute_nothing;
        return opcode >= S_DCACHE_INV && opcode <= S_DCACHE_WB_VOL;
    }
    instruction->execute = execute_scalar_load;
    instruction->destination.code = bits_at(encoding, 12, 6);
    instruction->bytes = WORD_BYTES << opcode;
    /* The offset field is a constant or names a register, unless the last field does that. */
    bool constant = bit_at(encoding, 17);
    unsigned index = constant ? ZERO : bits_at(encoding, 38, 32);
    if (bit_at(encoding, 14))
        index = bits_at(encoding, 63, 57);
    instruction->offset = constant ? (int64_t)extend(encoding >> 32, 21, true) : 0;
    return registers_exist(instruction->destination.code, 1U << opcode) &&
           bind_address(instruction, 2 * bits_at(encoding, 5, 0), index);
}

/* Only the cache controls that fences use. Buffer loads and stores serve scratch memory. */
bool decode_mubuf(uint64_t encoding, Instruction *instruction)
{
    unsigned opcode = bits_at(encoding, 24, 18);
    instruction->execute = execute_nothing;
    return opcode == BUFFER_WBL2 || opcode == BUFFER_INVL2 || opcode == BUFFER_WBINVL1 ||
           opcode == BUFFER_WBINVL1_VOL;
}
