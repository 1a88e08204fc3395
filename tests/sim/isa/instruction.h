/* A decoded instruction. The layouts and opcodes are those of AMD's MI200 instruction set reference. */
#pragma once

#include "tests/sim/isa/wave.h"

typedef struct Instruction Instruction;
typedef void Execute(Wave *wave, const Instruction *instruction);

struct Instruction {
    Execute *execute;
    unsigned words;
    Operation operation; /* of a memory access, what makes its address */
    Operation atomic;
    Operand destination;
    Operand sources[3];
    unsigned flag_register; /* takes a vector operation's flags */
    bool saturates;
    bool returns;   /* an atomic gives back what memory held */
    unsigned bytes; /* that one lane loads or stores */
    int64_t offset; /* of a branch or a memory access, in bytes */
};

/* Fills in a zeroed instruction, or returns false if it is unknown. */
typedef bool Decode(uint64_t encoding, Instruction *instruction);

Decode decode_sop1, decode_sop2, decode_sopk, decode_sopc;               /* scalar.c */
Decode decode_sopp, decode_jump;                                         /* branch.c */
Decode decode_vop1, decode_vop2, decode_vopc, decode_vop3, decode_vop3p; /* vector_decode.c */
Decode decode_smem, decode_flat, decode_mubuf;                           /* memory.c */

/* Reads and decodes the instruction at the wave's counter. If it cannot, stops the wave and returns false. */
bool instruction_fetch(Wave *wave, Instruction *instruction);

/* A source of a one-word format, where a literal makes the instruction a word longer. */
Operand instruction_source(Instruction *instruction, uint64_t encoding, unsigned code);

/* Takes the operation and orders the sources for it. False if there is none, or an operand is unknown. */
bool instruction_bind(Instruction *instruction, Operation operation);

/* Leaves the sources and results of the first `lanes` in the wave's values. */
void instruction_compute(Wave *wave, const Instruction *instruction, unsigned lanes);

Execute execute_nothing;

/* The bits from `high` down to `low`. The second word of an instruction begins at bit 32. */
static inline unsigned bits_at(uint64_t encoding, unsigned high, unsigned low)
{
    return (unsigned)(encoding >> low & low_bits(high - low + 1));
}

static inline bool bit_at(uint64_t encoding, unsigned bit)
{
    return encoding >> bit & 1;
}

/* A table's row, or zeros beyond its end. */
#define ROW(type, table, index) ((index) < sizeof(table) / sizeof(type) ? (table)[index] : (type){})
