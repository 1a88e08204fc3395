/* Every kernel against the reference, in the executor's own memory and in the host's. */
#include "tests/conformance/region.h"

#include <string.h>

typedef struct Totals {
    uint64_t examined;
    uint64_t sum;
    uint64_t bad;
    uint64_t poisoned;
    uint64_t first_bad; /* UINT64_MAX if there is none */
} Totals;

static Area own;
static Area far;
static Area tally;

static int create_areas(void **)
{
    own = area_on_executor(REGION_BUFFER_BYTES);
    far = area_on_host(REGION_BUFFER_BYTES);
    tally = area_on_executor(sizeof(Tally));
    return 0;
}

static int destroy_areas(void **)
{
    area_destroy(&own);
    area_destroy(&far);
    area_destroy(&tally);
    return 0;
}

static const Area *area_for(int turn)
{
    return turn % 2 ? &own : &far;
}

static uint64_t random_word()
{
    uint64_t high = rig_random(UINT64_C(1) << 32);
    return high << 32 | rig_random(UINT64_C(1) << 32);
}

static Pattern random_pattern()
{
    Pattern pattern;
    pattern.even = random_word();
    pattern.odd = random_word();
    pattern.step = random_word();
    return pattern;
}

static Totals run_tallied(Work work)
{
    memset(tally.model, 0, sizeof(Tally));
    area_store(&tally);
    work.args.tally = tally.buffer.address;
    rig_run(&work);
    area_load(&tally);

    Tally columns;
    memcpy(&columns, tally.model, sizeof columns);
    Totals totals = {.first_bad = UINT64_MAX};
    for (int i = 0; i < TALLY_COLUMNS; i++) {
        totals.examined += columns.examined[i];
        totals.sum += columns.sum[i];
        totals.bad += columns.bad[i];
        totals.poisoned += columns.poisoned[i];
        totals.first_bad = MIN(totals.first_bad, ~columns.not_first[i]);
    }
    return totals;
}

static void copy_each(KernelId kernel, Region (*shape)(int turn))
{
    rig_need_kernels();
    for (int turn = 0; turn < REGION_TURNS; turn++) {
        Region region = shape(turn);
        /* New contents each time, or a byte that was missed could be right from before. */
        Area src = turn % 2 ? area_on_host(REGION_BUFFER_BYTES) : area_on_executor(REGION_BUFFER_BYTES);
        Work work = region_work(&region, WORK_KERNEL, kernel, area_for(turn), &src);
        assert_int_equal(rig_support(&work), SUPPORT_FULL);
        rig_run(&work);
        reference_copy(&region, area_for(turn), &src);
        area_verify(area_for(turn));
        area_destroy(&src);
    }
}

static void copy_moves_exactly_its_bytes(void **)
{
    copy_each(KERNEL_COPY, region_linear);
}

static void strided_leaves_the_gaps_alone(void **)
{
    copy_each(KERNEL_STRIDED, region_pitched);
}

static Region either_shape(int turn)
{
    return turn < REGION_TURNS ? region_linear(turn) : region_pitched(turn - REGION_TURNS);
}

static void pattern_runs_on_from_row_to_row(void **)
{
    rig_need_kernels();
    for (int turn = 0; turn < 2 * REGION_TURNS; turn++) {
        Region region = either_shape(turn);
        Work work = region_work(&region, WORK_KERNEL, KERNEL_PATTERN, area_for(turn), nullptr);
        work.args.pattern = random_pattern();
        rig_run(&work);
        reference_pattern(&region, area_for(turn), work.args.pattern);
        area_verify(area_for(turn));
    }
}

/* Damages the last byte of the region, then bytes before it: every third in all its bits. */
static Totals damage(const Region *region, const Area *area, uint64_t count)
{
    Totals totals = {.examined = region->rows * region->width, .first_bad = UINT64_MAX};
    for (uint64_t end = totals.examined; totals.bad < count && end; totals.bad++) {
        uint64_t position = totals.bad ? rig_random(end) : end - 1;
        bool poison = totals.bad % 3 == 1;
        area->model[region->dst_offset + position / region->width * region->dst_pitch +
                    position % region->width] ^= (uint8_t)(poison ? 0xFF : 1 << rig_random(8));
        totals.poisoned += poison;
        totals.first_bad = end = position;
    }
    return totals;
}

static void check_counts_and_places_each_bad_byte(void **)
{
    rig_need_kernels();
    for (int turn = 0; turn < 2 * REGION_TURNS; turn++) {
        Region region = either_shape(turn);
        region.src_offset = region.dst_offset;
        region.src_pitch = region.dst_pitch;
        Work work = region_work(&region, WORK_KERNEL, KERNEL_CHECK, nullptr, area_for(turn));
        work.args.pattern = random_pattern();
        reference_pattern(&region, area_for(turn), work.args.pattern);
        Totals wanted = damage(&region, area_for(turn), (uint64_t)turn % 7);
        area_store(area_for(turn));

        Totals found = run_tallied(work);
        assert_int_equal(found.examined, wanted.examined);
        assert_int_equal(found.bad, wanted.bad);
        assert_int_equal(found.poisoned, wanted.poisoned);
        assert_int_equal(found.first_bad, wanted.first_bad);
    }
}

static void read_sums_every_byte_once(void **)
{
    rig_need_kernels();
    for (int turn = 0; turn < REGION_TURNS; turn++) {
        Region region = region_linear(turn);
        uint64_t sum = 0;
        for (uint64_t i = 0; i < region.width; i++)
            sum += (uint64_t)area_for(turn)->model[region.src_offset + i] << 8 * (i % 8);
        Totals found = run_tallied(region_work(&region, WORK_KERNEL, KERNEL_READ, nullptr, area_for(turn)));
        assert_int_equal(found.examined, region.width);
        assert_int_equal(found.sum, sum);
    }
}

static void chase_follows_the_chain_through_every_cell(void **)
{
    rig_need_kernels();
    for (int turn = 0; turn < 4; turn++) {
        const Area *area = area_for(turn);
        uint64_t cells = UINT64_C(2) << 3 * turn;
        uint64_t pitch = 8 + 40 * (uint64_t)turn;
        Region region = {.width = 8, .rows = cells, .dst_pitch = pitch, .src_pitch = pitch};
        Work chain = region_work(&region, WORK_KERNEL, KERNEL_CHAIN, area, nullptr);
        rig_run(&chain);
        for (uint64_t i = 0; i < cells; i++) {
            uint64_t next = CHAIN_NEXT(i, cells);
            memcpy(area->model + i * pitch, &next, sizeof next);
        }
        area_verify(area);

        /* Two whole laps, and the first link again. */
        region.width = 2 * cells + 1;
        Totals found = run_tallied(region_work(&region, WORK_KERNEL, KERNEL_CHASE, nullptr, area));
        assert_int_equal(found.examined, region.width);
        assert_int_equal(found.sum, cells * (cells - 1) + CHAIN_NEXT(0, cells));
    }
}

static void collect_moves_tallies_and_leaves_zeros(void **)
{
    rig_need_kernels();
    for (uint64_t count = 1; count < 40; count *= 6) {
        Region region = {.width = count * sizeof(Tally), .rows = 1, .src_offset = count * sizeof(Tally)};
        Work work = region_work(&region, WORK_KERNEL, KERNEL_COLLECT, &far, &own);
        rig_run(&work);
        reference_copy(&region, &far, &own);
        memset(own.model + region.src_offset, 0, region.width);
        area_verify(&far);
        area_verify(&own);
    }
}

int test_kernels()
{
    const struct CMUnitTest kernels[] = {
        cmocka_unit_test(copy_moves_exactly_its_bytes),
        cmocka_unit_test(strided_leaves_the_gaps_alone),
        cmocka_unit_test(pattern_runs_on_from_row_to_row),
        cmocka_unit_test(check_counts_and_places_each_bad_byte),
        cmocka_unit_test(read_sums_every_byte_once),
        cmocka_unit_test(chase_follows_the_chain_through_every_cell),
        cmocka_unit_test(collect_moves_tallies_and_leaves_zeros),
    };
    return cmocka_run_group_tests(kernels, create_areas, destroy_areas);
}
