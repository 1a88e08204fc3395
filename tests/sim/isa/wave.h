/* One wave's state, and how operands name it. */
#pragma once

#include "tests/sim/isa/arithmetic.h"
#include "tests/sim/isa/isa.h"

/* Operands are numbered as instructions number their sources. The accumulation registers follow. */
enum {
    VCC = 106,
    EXEC = 126,
    SCALAR_REGISTERS = 128,
    ZERO = 128,
    VCC_IS_ZERO = 251,
    EXEC_IS_ZERO = 252,
    SCC = 253,
    LITERAL = 255,
    VGPR = 256,
    AGPR = 512,
    OPERAND_END = 768,
};

typedef struct Wave {
    const IsaDispatch *dispatch;
    IsaOutcome outcome;
    bool running;
    bool scc;
    uint64_t pc; /* of the next instruction */
    uint32_t scalars[SCALAR_REGISTERS];
    Values values;
    uint32_t vectors[OPERAND_END - VGPR][LANES];
} Wave;

/* Some of a register's bits. With a width of 0, all of them. */
typedef struct Part {
    uint8_t shift;
    uint8_t bits;
    bool with_sign; /* fills what lies above with the sign, not zeros */
    bool preserves; /* of a destination: the other bits keep their value */
} Part;

typedef struct Operand {
    unsigned code;
    uint32_t literal;
    Part part;
} Operand;

#define FOR_EACH_LANE(lane, mask)                                                                            \
    for (uint64_t rest = (mask), (lane); rest && ((lane) = __builtin_ctzll(rest), true); rest &= rest - 1)

/* Whether `words` registers from this one on exist, all in one file. */
bool registers_exist(unsigned code, unsigned words);

/* Whether the interpreter can read this operand as this type. */
bool source_is_known(unsigned code, Type type);

uint64_t wave_pair(const Wave *wave, unsigned code);
void wave_set_scalar(Wave *wave, unsigned code, Type type, uint64_t value);

/* Reads the first `count` lanes of a source, widened to 64 bits. */
void wave_read(const Wave *wave, const Operand *source, Type type, unsigned count, uint64_t *values);

/* Writes the lanes of a vector register that the exec mask has. */
void wave_write(Wave *wave, const Operand *destination, Type type, const uint64_t *values);

/* Where these bytes are in this process. If they are refused, stops the wave and returns nullptr. */
void *wave_memory(Wave *wave, uint64_t address, uint64_t bytes);

void wave_fault(Wave *wave, uint64_t address);
