/*
 * What the scalar unit, the vector unit and the atomics compute. Every source is first widened to 64 bits as
 * its type says, and the result is cut to its own, so that one function serves every width and sign.
 */
#pragma once

#include <stdint.h>

#define LANES 64

/* The width in bits, and whether it is signed. */
typedef enum Type {
    UNUSED = 0,
    LANE_BIT = 1, /* the lane's own bit of a 64-bit scalar */
    U8 = 8,
    U16 = 16,
    U24 = 24,
    U32 = 32,
    U64 = 64,
    SIGNED = 128,
    I8 = SIGNED | U8,
    I16 = SIGNED | U16,
    I24 = SIGNED | U24,
    I32 = SIGNED | U32,
    I64 = SIGNED | U64,
} Type;

/* What goes to the scalar condition code, or to the lane's bit of a vector condition. */
typedef enum Flag {
    FLAG_NONE,
    FLAG_NONZERO,
    FLAG_CARRY,       /* or borrow, of 32 bits */
    FLAG_OVERFLOW,    /* of 32 bits, signed */
    FLAG_CHOSE_FIRST, /* of a minimum or maximum */
    FLAG_BIT_64,      /* of a multiply-add */
} Flag;

/* A comparison is the set of these for which it holds. Vector opcodes number them the same way. */
enum { LESS = 1, EQUAL = 2, GREATER = 4 };

typedef struct Values {
    unsigned count; /* of lanes */
    uint64_t sources[3][LANES];
    uint64_t results[LANES];
} Values;

typedef struct Operation Operation;
typedef void Arithmetic(const Operation *operation, Values *values);

struct Operation {
    Arithmetic *compute;
    Type result;
    Type sources[3];
    Flag flag;
    bool reversed;      /* the instruction gives the first two sources in the other order */
    unsigned parameter; /* of op_compare, op_test_bit and op_scale_add */
};

Arithmetic op_move, op_select, op_add, op_subtract, op_absolute, op_absolute_difference, op_distance_add,
    op_multiply_add, op_multiply_high, op_minimum, op_maximum, op_minimum_of_3, op_maximum_of_3, op_median,
    op_compare;
Arithmetic op_not, op_and, op_or, op_xor, op_and_not, op_or_not, op_nand, op_nor, op_xnor, op_and_or,
    op_xor_add, op_blend;
Arithmetic op_shift_left, op_shift_right, op_shift_add, op_scale_add, op_add_shift, op_shift_or,
    op_align_bits, op_align_bytes, op_permute, op_pack, op_pack_low_high, op_pack_highs;
Arithmetic op_field, op_packed_field, op_field_mask, op_test_bit, op_set_bit, op_clear_bit, op_reverse,
    op_count_ones, op_count_zeros, op_lowest_one, op_lowest_zero, op_leading, op_count_below_low,
    op_count_below_high;
Arithmetic op_replace, op_compare_swap, op_increment, op_decrement;

static inline unsigned bits_of(Type type)
{
    return type % SIGNED;
}

static inline bool is_signed(Type type)
{
    return type >= SIGNED;
}

static inline uint64_t low_bits(unsigned count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* The low `bits` of a value, widened again. */
static inline uint64_t extend(uint64_t value, unsigned bits, bool with_sign)
{
    uint64_t mask = low_bits(bits);
    uint64_t sign = with_sign ? mask ^ mask >> 1 : 0;
    return ((value & mask) ^ sign) - sign;
}

/* One bit a lane. */
uint64_t flags_of(const Operation *operation, const Values *values);

/* Replaces each result that its type cannot hold with the nearest that it can. For types below 64 bits. */
void saturate(const Operation *operation, Values *values);
