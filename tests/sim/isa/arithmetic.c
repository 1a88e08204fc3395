#include "tests/sim/isa/arithmetic.h"

/* The expression may use the sources a, b and c, the first one's `bits` and `sign`, and the `lane`. */
#define ARITHMETIC(name, expression)                                                                         \
    void name(const Operation *operation, Values *values)                                                    \
    {                                                                                                        \
        [[maybe_unused]] const unsigned bits = bits_of(operation->sources[0]);                               \
        [[maybe_unused]] const bool sign = is_signed(operation->sources[0]);                                 \
        for (unsigned lane = 0; lane < values->count; lane++) {                                              \
            [[maybe_unused]] const uint64_t a = values->sources[0][lane];                                    \
            [[maybe_unused]] const uint64_t b = values->sources[1][lane];                                    \
            [[maybe_unused]] const uint64_t c = values->sources[2][lane];                                    \
            values->results[lane] = (expression);                                                            \
        }                                                                                                    \
    }

#define NOT_FOUND UINT64_MAX

static unsigned relation(uint64_t a, uint64_t b, bool sign)
{
    if (a == b)
        return EQUAL;
    return (sign ? (int64_t)a < (int64_t)b : a < b) ? LESS : GREATER;
}

static uint64_t least(uint64_t a, uint64_t b, bool sign)
{
    return relation(a, b, sign) == LESS ? a : b;
}

static uint64_t most(uint64_t a, uint64_t b, bool sign)
{
    return relation(a, b, sign) == GREATER ? a : b;
}

/* Shift counts and bit positions wrap at the operand's width, which is a power of two. */
static unsigned position(uint64_t count, unsigned bits)
{
    return count & (bits - 1) & 63;
}

static uint64_t shift_right(uint64_t value, unsigned count, bool sign)
{
    return extend(value >> count, 64 - count, sign);
}

static uint64_t field(uint64_t value, unsigned offset, unsigned width, bool sign)
{
    return extend(shift_right(value, offset, sign), width, sign);
}

static uint64_t reverse(uint64_t value, unsigned bits)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < bits; bit++)
        result = result << 1 | (value >> bit & 1);
    return result;
}

static uint64_t lowest_one(uint64_t value)
{
    return value ? (uint64_t)__builtin_ctzll(value) : NOT_FOUND;
}

/* How far from the top the first one is or, with a sign, the first bit unlike the sign. */
static uint64_t leading(uint64_t value, unsigned bits, bool sign)
{
    if (sign && (int64_t)value < 0)
        value = ~value;
    return value ? __builtin_clzll(value) - (64 - bits) : NOT_FOUND;
}

/* Selectors 0 to 7 take a byte, 8 to 11 spread a half's sign, 12 is zeros, and the rest are ones. */
static uint64_t permute(uint64_t bytes, uint64_t selectors)
{
    uint64_t result = 0;
    for (unsigned shift = 0; shift < 32; shift += 8) {
        unsigned selector = selectors >> shift & 0xFF;
        uint64_t byte = selector == 12 ? 0 : 0xFF;
        if (selector < 8)
            byte = bytes >> selector * 8 & 0xFF;
        else if (selector < 12)
            byte = (bytes >> ((selector - 8) * 16 + 15) & 1) * 0xFF;
        result |= byte << shift;
    }
    return result;
}

/* A source that an operation lacks is 0, so op_add also adds a carry or a third term, and so on. */
/* clang-format off */
ARITHMETIC(op_move, a)
ARITHMETIC(op_select, c ? a : b)
ARITHMETIC(op_add, a + b + c)
ARITHMETIC(op_subtract, a - b - c)
ARITHMETIC(op_absolute, most(a, -a, true))
ARITHMETIC(op_absolute_difference, most(extend(a - b, bits, true), -extend(a - b, bits, true), true))
ARITHMETIC(op_distance_add, most(a, b, sign) - least(a, b, sign) + c)
ARITHMETIC(op_multiply_add, a * b + c)
ARITHMETIC(op_multiply_high, a * b >> 32)
ARITHMETIC(op_minimum, least(a, b, sign))
ARITHMETIC(op_maximum, most(a, b, sign))
ARITHMETIC(op_minimum_of_3, least(least(a, b, sign), c, sign))
ARITHMETIC(op_maximum_of_3, most(most(a, b, sign), c, sign))
ARITHMETIC(op_median, most(least(a, b, sign), least(most(a, b, sign), c, sign), sign))
ARITHMETIC(op_compare, (relation(a, b, sign) & operation->parameter) != 0)

ARITHMETIC(op_not, ~a)
ARITHMETIC(op_and, a & b)
ARITHMETIC(op_or, a | b | c)
ARITHMETIC(op_xor, a ^ b)
ARITHMETIC(op_and_not, a & ~b)
ARITHMETIC(op_or_not, a | ~b)
ARITHMETIC(op_nand, ~(a & b))
ARITHMETIC(op_nor, ~(a | b))
ARITHMETIC(op_xnor, ~(a ^ b))
ARITHMETIC(op_and_or, (a & b) | c)
ARITHMETIC(op_xor_add, (a ^ b) + c)
ARITHMETIC(op_blend, (a & b) | (~a & c))

ARITHMETIC(op_shift_left, a << position(b, bits))
ARITHMETIC(op_shift_right, shift_right(a, position(b, bits), sign))
ARITHMETIC(op_shift_add, (a << position(b, bits)) + c)
ARITHMETIC(op_scale_add, a * operation->parameter + b)
ARITHMETIC(op_add_shift, (a + b) << position(c, bits))
ARITHMETIC(op_shift_or, a << position(b, bits) | c)
ARITHMETIC(op_align_bits, (a << 32 | b) >> c % 32)
ARITHMETIC(op_align_bytes, (a << 32 | b) >> c % 4 * 8)
ARITHMETIC(op_permute, permute(a << 32 | b, c))
ARITHMETIC(op_pack, a | b << position(bits, 64))
ARITHMETIC(op_pack_low_high, a | b >> 16 << 16)
ARITHMETIC(op_pack_highs, a >> 16 | b >> 16 << 16)

ARITHMETIC(op_field, field(a, position(b, bits), position(c, bits), sign))
ARITHMETIC(op_packed_field, field(a, position(b, bits), b >> 16 & 0x7F, sign))
ARITHMETIC(op_field_mask, low_bits(position(a, bits_of(operation->result))) << position(b, bits_of(operation->result)))
ARITHMETIC(op_test_bit, (a >> position(b, bits) & 1) == operation->parameter)
ARITHMETIC(op_set_bit, a | UINT64_C(1) << position(b, bits))
ARITHMETIC(op_clear_bit, a & ~(UINT64_C(1) << position(b, bits)))
ARITHMETIC(op_reverse, reverse(a, bits))
ARITHMETIC(op_count_ones, __builtin_popcountll(a) + b)
ARITHMETIC(op_count_zeros, bits - __builtin_popcountll(a))
ARITHMETIC(op_lowest_one, lowest_one(a))
ARITHMETIC(op_lowest_zero, lowest_one(~a & low_bits(bits)))
ARITHMETIC(op_leading, leading(a, bits, sign))
ARITHMETIC(op_count_below_low, __builtin_popcountll(a & low_bits(lane)) + b)
ARITHMETIC(op_count_below_high, __builtin_popcountll(a << 32 & low_bits(lane)) + b)

/* For atomics, a is what memory held. */
ARITHMETIC(op_replace, b)
ARITHMETIC(op_compare_swap, a == c ? b : a)
ARITHMETIC(op_increment, a >= b ? 0 : a + 1)
ARITHMETIC(op_decrement, a == 0 || a > b ? b : a - 1)
/* clang-format on */

/* Of a * b + c. The product of two 32-bit sources fits 64 bits, so only the sum can go beyond them. */
static bool bit_64(uint64_t sum, uint64_t addend, bool sign)
{
    bool carry = sum < addend;
    return sign ? carry ^ ((sum - addend) ^ addend) >> 63 : carry;
}

static bool flag_of(const Operation *operation, const Values *values, unsigned lane)
{
    uint64_t result = values->results[lane];
    switch (operation->flag) {
    case FLAG_CARRY:
        return result >> 32 != 0;
    case FLAG_OVERFLOW:
        return result != extend(result, 32, true);
    case FLAG_CHOSE_FIRST:
        return result != values->sources[1][lane];
    case FLAG_BIT_64:
        return bit_64(result, values->sources[2][lane], is_signed(operation->result));
    default:
        return (operation->result == U64 || operation->result == I64 ? result : (uint32_t)result) != 0;
    }
}

uint64_t flags_of(const Operation *operation, const Values *values)
{
    uint64_t flags = 0;
    for (unsigned lane = 0; lane < values->count; lane++)
        flags |= (uint64_t)flag_of(operation, values, lane) << lane;
    return flags;
}

void saturate(const Operation *operation, Values *values)
{
    bool sign = is_signed(operation->result);
    uint64_t top = low_bits(bits_of(operation->result) - sign);
    for (unsigned lane = 0; lane < values->count; lane++)
        values->results[lane] = most(least(values->results[lane], top, true), sign ? ~top : 0, true);
}
