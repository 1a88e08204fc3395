/* The gfx90a machine code that ships, run by the interpreter, against the host build of the same source. */
#include <elf.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"
#include "kernels/embedded.h"
#include "kernels/host.h"
#include "tests/sim/isa/isa.h"
#include "tests/sim/isa/workout.h"
#include "tests/unit/unit.h"

extern const Embedded amd_code_objects[];
extern const Embedded workout_objects[];

#define CASES 200
#define REGION_BYTES MIB

/* The GPU sees each region at an address of its own, and may touch only the bytes from `start` to `end`. */
typedef enum RegionId { CODE, ARGUMENTS, DST, SRC, TALLY, REGION_COUNT } RegionId;

typedef struct Region {
    alignas(64) uint8_t gpu[REGION_BYTES];
    alignas(64) uint8_t host[REGION_BYTES];
    uint64_t start;
    uint64_t end;
} Region;

static Region regions[REGION_COUNT];
static uint64_t seed;

/* Each straddles a multiple of 4 GiB, so that address arithmetic must carry. */
static uint64_t base_of(RegionId id)
{
    return ((uint64_t)(id + 1) << 40) - 4 * KIB;
}

static void *translate(void *, uint64_t address, uint64_t bytes)
{
    for (RegionId id = 0; id < REGION_COUNT; id++) {
        uint64_t offset = address - base_of(id);
        if (offset >= regions[id].start && offset < regions[id].end && bytes <= regions[id].end - offset)
            return regions[id].gpu + offset;
    }
    return nullptr;
}

static uint64_t random_word()
{
    uint64_t high = random_below(&seed, 4 * GIB);
    return high << 32 | random_below(&seed, 4 * GIB);
}

static void open_region(RegionId id, uint64_t start, uint64_t bytes, bool zeros)
{
    Region *region = &regions[id];
    region->start = start;
    region->end = start + bytes;
    assert_true(region->end + 8 <= REGION_BYTES);
    for (uint64_t at = 0; at < region->end; at += 8)
        memcpy(region->gpu + at, &(uint64_t){zeros ? 0 : random_word()}, 8);
    memcpy(region->host, region->gpu, region->end);
}

/* Loads the gfx90a object of a table, and returns the address of a kernel's descriptor. */
static uint64_t load(const Embedded *object, const char *kernel)
{
    while (object->name && strcmp(object->name, "gfx90a") != 0)
        object++;
    if (!object->name) {
        skip();
        return 0;
    }
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)object->data;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(object->data + header->e_shoff);
    Phrase name;
    TEXT_FORMAT(name.text, "%s.kd", kernel);
    uint64_t descriptor = 0;
    for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
        if (section->sh_type == SHT_PROGBITS && section->sh_flags & SHF_ALLOC) {
            regions[CODE].end = section->sh_addr + section->sh_size;
            assert_true(regions[CODE].end <= REGION_BYTES);
            memcpy(regions[CODE].gpu + section->sh_addr, object->data + section->sh_offset, section->sh_size);
        }
        const Elf64_Sym *symbols = (const Elf64_Sym *)(object->data + section->sh_offset);
        for (size_t i = 0; section->sh_type == SHT_DYNSYM && i < section->sh_size / sizeof *symbols; i++)
            if (strcmp(object->data + sections[section->sh_link].sh_offset + symbols[i].st_name, name.text) ==
                0)
                descriptor = base_of(CODE) + symbols[i].st_value;
    }
    assert_int_not_equal(descriptor, 0);
    return descriptor;
}

/* Here and below, `dst`, `src` and `tally` only say whether the kernel uses that region. */
static IsaOutcome run_on_gpu(uint64_t descriptor, KernelArgs args)
{
    args.dst = args.dst ? base_of(DST) + regions[DST].start : 0;
    args.src = args.src ? base_of(SRC) + regions[SRC].start : 0;
    args.tally = args.tally ? base_of(TALLY) : 0;
    regions[ARGUMENTS].end = roundup(sizeof args, 64); /* compilers round scalar loads up */
    memcpy(regions[ARGUMENTS].gpu, &args, sizeof args);
    return isa_run(
        &(IsaDispatch){descriptor, base_of(ARGUMENTS), args.items, KERNEL_GROUP_ITEMS, translate, nullptr});
}

static void run_on_host(HostKernel *kernel, KernelArgs args)
{
    args.dst = args.dst ? (uintptr_t)regions[DST].host + regions[DST].start : 0;
    args.src = args.src ? (uintptr_t)regions[SRC].host + regions[SRC].start : 0;
    args.tally = (uintptr_t)regions[TALLY].host;
    for (uint32_t item = 0; item < args.items; item++)
        kernel(&args, item);
}

static void assert_done(IsaOutcome outcome)
{
    if (outcome.status != ISA_DONE)
        fail_msg("status %d at %#lx, encoding %#lx", outcome.status, outcome.address, outcome.encoding);
}

static void assert_same(RegionId id)
{
    assert_memory_equal(regions[id].gpu, regions[id].host, regions[id].end);
}

typedef struct Totals {
    uint64_t examined, sum, bad, poisoned, not_first;
} Totals;

/* GPU items and threads divide the work differently, so only the totals agree. */
static Totals totals_of(const uint8_t *bytes)
{
    Tally tally;
    memcpy(&tally, bytes, sizeof tally);
    Totals totals = {};
    for (int i = 0; i < TALLY_COLUMNS; i++) {
        totals.examined += tally.examined[i];
        totals.sum += tally.sum[i];
        totals.bad += tally.bad[i];
        totals.poisoned += tally.poisoned[i];
        totals.not_first = MAX(totals.not_first, tally.not_first[i]);
    }
    return totals;
}

static Totals run_both(KernelId kernel, KernelArgs args)
{
    open_region(TALLY, 0, sizeof(Tally), true);
    assert_done(run_on_gpu(load(amd_code_objects, kernel_symbol(kernel)), args));
    args.items = 1;
    run_on_host(host_kernels_portable.run[kernel], args);
    assert_same(DST);
    assert_same(SRC);
    Totals on_gpu = totals_of(regions[TALLY].gpu);
    Totals on_host = totals_of(regions[TALLY].host);
    assert_memory_equal(&on_gpu, &on_host, sizeof on_gpu);
    return on_gpu;
}

static void open_regions(const KernelArgs *args, uint64_t alignment)
{
    open_region(DST, random_below(&seed, 8) * alignment, (args->rows - 1) * args->dst_pitch + args->width,
                false);
    open_region(SRC, random_below(&seed, 8) * alignment, (args->rows - 1) * args->src_pitch + args->width,
                false);
}

/* Every alignment that the kernels tell apart, and lengths from a byte to several unrolled steps. */
static KernelArgs random_shape(bool pitched)
{
    uint64_t alignment = UINT64_C(1) << MIN(random_below(&seed, 7), 4);
    KernelArgs args = {.rows = 1, .pattern = {random_word(), random_word(), random_word()}};
    args.items = KERNEL_GROUP_ITEMS * (1 + random_below(&seed, 3));
    args.width = 1 + random_below(&seed, alignment << random_below(&seed, 14));
    if (pitched) {
        args.width = roundup(args.width % (8 * KIB) + 1, alignment);
        args.rows = 2 + random_below(&seed, MIN(600, 16 * KIB / args.width));
        args.dst_pitch = args.width + random_below(&seed, 5) * alignment;
        args.src_pitch = args.width + random_below(&seed, 5) * alignment;
    }
    open_regions(&args, alignment);
    return args;
}

static void copies_agree(void **)
{
    for (int i = 0; i < CASES; i++) {
        KernelArgs args = random_shape(i % 3 == 2);
        args.dst = args.src = true;
        run_both(i % 3 ? KERNEL_STRIDED : KERNEL_COPY, args);
        assert_memory_equal(regions[DST].gpu + regions[DST].start, regions[SRC].gpu + regions[SRC].start,
                            args.width);
    }
}

static void reads_agree(void **)
{
    for (int i = 0; i < CASES; i++) {
        KernelArgs args = random_shape(false);
        args.src = args.tally = true;
        assert_int_equal(run_both(KERNEL_READ, args).examined, args.width);
    }
}

static void take_dst_as_src(KernelArgs *args)
{
    regions[SRC].start = regions[DST].start;
    regions[SRC].end = regions[DST].end;
    memcpy(regions[SRC].gpu, regions[DST].gpu, regions[DST].end);
    memcpy(regions[SRC].host, regions[DST].host, regions[DST].end);
    args->src_pitch = args->dst_pitch;
    args->src = args->tally = true;
    args->dst = false;
}

/* Flips one bit, or all of them, in a few bytes of the source. Returns what a check should say. */
static Totals plant_damage(const KernelArgs *args)
{
    uint64_t bytes = args->rows * args->width;
    Totals planted = {.examined = bytes};
    for (uint64_t at = random_below(&seed, bytes + bytes / 4); at < bytes;
         at += 1 + random_below(&seed, bytes / 2 + 1)) {
        uint64_t offset = regions[SRC].start + at / args->width * args->src_pitch + at % args->width;
        bool poison = random_below(&seed, 2);
        regions[SRC].gpu[offset] ^= poison ? 0xFF : 1 << random_below(&seed, 8);
        regions[SRC].host[offset] = regions[SRC].gpu[offset];
        planted.bad++;
        planted.poisoned += poison;
        planted.not_first = MAX(planted.not_first, ~at);
    }
    return planted;
}

static void patterns_agree_and_damage_is_found(void **)
{
    for (int i = 0; i < CASES; i++) {
        KernelArgs args = random_shape(i % 2);
        args.dst = true;
        run_both(KERNEL_PATTERN, args);
        take_dst_as_src(&args);
        Totals planted = plant_damage(&args);
        Totals found = run_both(KERNEL_CHECK, args);
        assert_memory_equal(&found, &planted, sizeof found);
    }
}

static void chains_and_chases_agree(void **)
{
    for (uint64_t cells = 1; cells <= 2048; cells *= 2) {
        KernelArgs args = {.dst = true, .width = 8, .rows = cells, .items = KERNEL_GROUP_ITEMS};
        args.dst_pitch = 8 * (1 + random_below(&seed, 16));
        open_regions(&args, 8);
        run_both(KERNEL_CHAIN, args);
        take_dst_as_src(&args);
        args.width = cells;
        assert_int_equal(run_both(KERNEL_CHASE, args).sum, cells * (cells - 1) / 2);
    }
}

static void collections_agree(void **)
{
    for (uint64_t count = 1; count <= 5; count++) {
        KernelArgs args = {
            .dst = true, .src = true, .width = count * sizeof(Tally), .rows = 1, .items = KERNEL_GROUP_ITEMS};
        open_regions(&args, 8);
        run_both(KERNEL_COLLECT, args);
    }
}

/* Mostly near the edges of some width, where carries, signs and ties go wrong. */
static uint64_t awkward_word()
{
    uint64_t edge = UINT64_C(0x80) << 8 * random_below(&seed, 8) << random_below(&seed, 2);
    uint64_t word = random_below(&seed, 3) ? edge + random_below(&seed, 5) - 2 : random_word();
    return random_below(&seed, 4) ? word : ~word;
}

static void compiled_arithmetic_agrees(void **)
{
    const uint64_t items = 70; /* a wave and a part */
    uint64_t descriptor = load(workout_objects, "rocm_bw_workout");
    for (int i = 0; i < CASES; i++) {
        KernelArgs args = {true, true, true, .pattern = {awkward_word(), awkward_word(), awkward_word()},
                           .items = items};
        open_region(DST, 0, items * 8 * WORKOUT_RESULTS, true);
        open_region(SRC, 0, items * 8 * WORKOUT_INPUTS, true);
        open_region(TALLY, 0, sizeof(Tally), true);
        for (uint64_t at = 0; at < regions[SRC].end; at += 8)
            memcpy(regions[SRC].gpu + at, &(uint64_t){awkward_word()}, 8);
        memcpy(regions[SRC].host, regions[SRC].gpu, regions[SRC].end);
        assert_done(run_on_gpu(descriptor, args));
        run_on_host(workout_on_host, args);
        assert_same(DST);
        assert_same(TALLY);
    }
}

static void an_access_out_of_range_is_reported(void **)
{
    uint64_t descriptor = load(amd_code_objects, kernel_symbol(KERNEL_COPY));
    KernelArgs args = {.dst = true, .src = true, .width = 1001, .rows = 1, .items = KERNEL_GROUP_ITEMS};
    for (RegionId id = DST; id <= SRC; id++) {
        open_regions(&args, 16);
        regions[id].end--;
        IsaOutcome outcome = run_on_gpu(descriptor, args);
        assert_int_equal(outcome.status, ISA_MEMORY_FAULT);
        assert_int_equal(outcome.address, base_of(id) + regions[id].end);
    }
    assert_int_equal(run_on_gpu(0, args).status, ISA_MEMORY_FAULT);
}

static void an_unknown_instruction_is_reported(void **)
{
    static const uint64_t encodings[] = {
        0x02000501,         /* v_add_f32 v0, v1, v2 */
        0xBF8A0000,         /* s_barrier */
        0x7E0002EB,         /* v_mov_b32 v0, src_shared_base */
        0xFF0111017E0002FA, /* v_mov_b32_dpp v0, v1 row_shr:1 */
        0x00000001D86C0000, /* ds_read_b32 v0, v1 */
        0x007F0001DC504000, /* scratch_load_dword v0, v1, off */
        0x21AA0501D1000000, /* v_cndmask_b32 v0, -v1, v2, vcc */
    };
    uint64_t descriptor = load(amd_code_objects, kernel_symbol(KERNEL_COPY));
    uint64_t entry_offset;
    memcpy(&entry_offset, translate(nullptr, descriptor + 16, 8), 8);
    for (size_t i = 0; i < COUNT_OF(encodings); i++) {
        memcpy(translate(nullptr, descriptor + entry_offset, 8), &encodings[i], 8);
        IsaOutcome outcome = run_on_gpu(descriptor, (KernelArgs){.items = KERNEL_GROUP_ITEMS});
        assert_int_equal(outcome.status, ISA_UNKNOWN_INSTRUCTION);
        assert_int_equal(outcome.address, descriptor + entry_offset);
        assert_int_equal(outcome.encoding, encodings[i]);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_agree),
        cmocka_unit_test(reads_agree),
        cmocka_unit_test(patterns_agree_and_damage_is_found),
        cmocka_unit_test(chains_and_chases_agree),
        cmocka_unit_test(collections_agree),
        cmocka_unit_test(compiled_arithmetic_agrees),
        cmocka_unit_test(an_access_out_of_range_is_reported),
        cmocka_unit_test(an_unknown_instruction_is_reported),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
