/* Program flow: the SOPP format, and the SOP1 instructions that read or set the counter. */
#include "tests/sim/isa/instruction.h"

enum { S_NOP = 0x00, S_ENDPGM = 0x01, S_WAITCNT = 0x0C, S_SLEEP = 0x0E, S_SETPRIO = 0x0F };
enum { S_GETPC = 0x1C, S_SETPC = 0x1D, S_SWAPPC = 0x1E };

typedef struct Condition {
    unsigned source;
    unsigned value;
} Condition;

static const Condition conditions[] = {
    [0x02] = {ZERO, 0},         /* s_branch */
    [0x04] = {SCC, 0},          /* s_cbranch_scc0 */
    [0x05] = {SCC, 1},          /* s_cbranch_scc1 */
    [0x06] = {VCC_IS_ZERO, 1},  /* s_cbranch_vccz */
    [0x07] = {VCC_IS_ZERO, 0},  /* s_cbranch_vccnz */
    [0x08] = {EXEC_IS_ZERO, 1}, /* s_cbranch_execz */
    [0x09] = {EXEC_IS_ZERO, 0}, /* s_cbranch_execnz */
};

static void execute_end(Wave *wave, const Instruction *)
{
    wave->running = false;
}

static void execute_branch(Wave *wave, const Instruction *instruction)
{
    instruction_compute(wave, instruction, 1);
    if (wave->values.results[0])
        wave->pc += instruction->offset;
}

static void execute_jump(Wave *wave, const Instruction *instruction)
{
    uint64_t next = wave->pc;
    instruction_compute(wave, instruction, 1);
    if (instruction->operation.sources[0] != UNUSED)
        wave->pc = wave->values.results[0];
    if (instruction->operation.result != UNUSED)
        wave_set_scalar(wave, instruction->destination.code, U64, next);
}

bool decode_sopp(uint64_t encoding, Instruction *instruction)
{
    unsigned opcode = bits_at(encoding, 22, 16);
    switch (opcode) {
    case S_NOP:
    case S_WAITCNT: /* every access here is complete before the next instruction */
    case S_SLEEP:
    case S_SETPRIO:
        instruction->execute = execute_nothing;
        return true;
    case S_ENDPGM:
        instruction->execute = execute_end;
        return true;
    default:
        break;
    }
    Condition condition = ROW(Condition, conditions, opcode);
    instruction->execute = execute_branch;
    instruction->sources[0].code = condition.source;
    instruction->sources[1].code = ZERO + condition.value;
    instruction->offset = (int64_t)extend(encoding, 16, true) * 4;
    return condition.source &&
           instruction_bind(instruction, (Operation){op_compare, .sources = {U32, U32}, .parameter = EQUAL});
}

bool decode_jump(uint64_t encoding, Instruction *instruction)
{
    unsigned opcode = bits_at(encoding, 15, 8);
    instruction->execute = execute_jump;
    instruction->destination.code = bits_at(encoding, 22, 16);
    instruction->sources[0] = instruction_source(instruction, encoding, bits_at(encoding, 7, 0));
    Operation operation = {op_move, opcode == S_SETPC ? UNUSED : U64,
                           .sources = {opcode == S_GETPC ? UNUSED : U64}};
    return opcode <= S_SWAPPC && instruction_bind(instruction, operation);
}
