#include "tests/sim/isa/instruction.h"

#include <string.h>

typedef struct Format {
    uint32_t mask;
    uint32_t prefix;
    unsigned words; /* without a literal */
    Decode *decode;
} Format;

/* A prefix comes before any shorter one that it begins with. */
static const Format formats[] = {
    {0xFF800000, 0xBF800000, 1, decode_sopp}, {0xFF800000, 0xBF000000, 1, decode_sopc},
    {0xFF80FC00, 0xBE801C00, 1, decode_jump}, {0xFF800000, 0xBE800000, 1, decode_sop1},
    {0xF0000000, 0xB0000000, 1, decode_sopk}, {0xC0000000, 0x80000000, 1, decode_sop2},
    {0xFE000000, 0x7E000000, 1, decode_vop1}, {0xFE000000, 0x7C000000, 1, decode_vopc},
    {0x80000000, 0x00000000, 1, decode_vop2}, {0xFF800000, 0xD3800000, 2, decode_vop3p},
    {0xFC000000, 0xD0000000, 2, decode_vop3}, {0xFC000000, 0xC0000000, 2, decode_smem},
    {0xFC000000, 0xDC000000, 2, decode_flat}, {0xFC000000, 0xE0000000, 2, decode_mubuf},
};

static bool decode(uint64_t encoding, Instruction *instruction)
{
    *instruction = (Instruction){.words = 2};
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if ((encoding & formats[i].mask) == formats[i].prefix) {
            instruction->words = formats[i].words;
            return formats[i].decode(encoding, instruction);
        }
    }
    return false;
}

static bool fetch_words(Wave *wave, unsigned words, uint64_t *encoding)
{
    const void *code = wave_memory(wave, wave->pc, words * sizeof(uint32_t));
    if (code)
        memcpy(encoding, code, words * sizeof(uint32_t));
    return code != nullptr;
}

bool instruction_fetch(Wave *wave, Instruction *instruction)
{
    /* The first word says whether there is a second, which may lie outside the code otherwise. */
    uint64_t encoding = 0;
    if (!fetch_words(wave, 1, &encoding))
        return false;
    bool known = decode(encoding, instruction);
    if (instruction->words == 2) {
        if (!fetch_words(wave, 2, &encoding))
            return false;
        known = decode(encoding, instruction);
    }
    if (!known) {
        wave->outcome = (IsaOutcome){ISA_UNKNOWN_INSTRUCTION, wave->pc, encoding};
        wave->running = false;
    }
    return known;
}

Operand instruction_source(Instruction *instruction, uint64_t encoding, unsigned code)
{
    if (code == LITERAL)
        instruction->words = 2;
    return (Operand){.code = code, .literal = encoding >> 32};
}

bool instruction_bind(Instruction *instruction, Operation operation)
{
    Operand *sources = instruction->sources;
    if (operation.reversed) {
        Operand first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
    instruction->operation = operation;
    for (unsigned i = 0; i < 3; i++)
        if (!source_is_known(sources[i].code, operation.sources[i]))
            return false;
    unsigned words = bits_of(operation.result) == 64 ? 2 : 1;
    return operation.compute &&
           (operation.result == UNUSED || registers_exist(instruction->destination.code, words));
}

void instruction_compute(Wave *wave, const Instruction *instruction, unsigned lanes)
{
    const Operation *operation = &instruction->operation;
    wave->values.count = lanes;
    for (unsigned i = 0; i < 3; i++)
        wave_read(wave, &instruction->sources[i], operation->sources[i], lanes, wave->values.sources[i]);
    operation->compute(operation, &wave->values);
}

void execute_nothing(Wave *, const Instruction *)
{
}
