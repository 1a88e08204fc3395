/* The live view on a plain grid, and the report that it keeps. */
#include "cli/live/slate.h"
#include "display/live/floor.h"
#include "judge/judge.h"
#include "machines.h"
#include "unit.h"

#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void give_path(Device *gpu, const Blueprint *blueprint, int switches)
{
    PciPath *path = &gpu->pci;
    int root_port = gpu->package / blueprint->per_root_port;
    path->hop_count = 2 + 2 * switches;
    for (int i = 0; i < path->hop_count; i++) {
        PciHop *hop = &path->hops[i];
        record_init(&pci_hop_record, hop);
        hop->current = hop->max = (PcieLink){16, 16};
        TEXT_FORMAT(hop->bdf, "%04x:%02x:%02x.0", root_port, i < path->hop_count - 2 ? 0 : gpu->package + 1,
                    i);
    }
    pci_path_summarise(path);
    TEXT_SET(gpu->bdf, path->hops[path->hop_count - 1].bdf);
}

static Report report_of(Blueprint blueprint, int switches)
{
    Report report;
    report_init(&report);
    report.machine = machine_from(blueprint);
    for (int i = blueprint.sockets; i < report.machine.device_count; i++) {
        Device *gpu = &report.machine.devices[i];
        give_path(gpu, &blueprint, switches);
        gpu->hive = blueprint.per_hive > 1 ? 1 + (uint64_t)(gpu->package / blueprint.per_hive) : 0;
        TEXT_SET(gpu->name, "幅の広い\033[2J\tname\xE2\x80\xAE\xE2\x80\xAC");
    }
    return report;
}

static Result copy_between(const Report *report, int src, int dst, double gb_s)
{
    Transfer transfer = transfer_make(&report->machine, OP_COPY, src, dst, ENGINE_COPY, 64 * MIB);
    Result result = result_make(&(Round){.transfers = &transfer, .transfer_count = 1}, 0);
    result.peak_gb_s = gb_s;
    result.alone = true;
    if (isnan(gb_s))
        result_fail(&result, STATUS_CORRUPT, CAUSE_OTHER, "bits flipped");
    return result;
}

static Report random_report(uint64_t *seed)
{
    Blueprint blueprint = {1 + (int)random_below(seed, 4), (int)random_below(seed, 10), 1,
                           1 << random_below(seed, 4), 1 + (int)random_below(seed, 3)};
    if (random_below(seed, 16) == 0)
        blueprint.packages = 64;
    else if (random_below(seed, 4) == 0)
        blueprint.partitions = 8;
    return report_of(blueprint, (int)random_below(seed, 3));
}

static Grid draw(Live *live, int columns, int rows, bool ascii)
{
    Grid grid = grid_make(columns, rows, ascii);
    live_draw(live, &grid);
    return grid;
}

static bool row_has(const Grid *grid, int y, const wchar_t *text)
{
    wchar_t row[256] = {};
    for (int x = 0, length = 0; x < grid->columns; x++)
        if (grid_at(grid, x, y)->character)
            row[length++] = grid_at(grid, x, y)->character;
    return wcsstr(row, text);
}

/* Leaves out the title and the first row of the verdict, and the three rows at the foot. */
static int count_in_panes(const Grid *grid, Ink ink)
{
    int count = 0;
    for (int i = 2 * grid->columns; i < (grid->rows - 3) * grid->columns; i++)
        count += grid->glyphs[i].ink == ink;
    return count;
}

static void assert_printable(const Grid *grid)
{
    for (int y = 0; y < grid->rows; y++)
        for (int x = 0; x < grid->columns;) {
            wchar_t character = grid_at(grid, x, y)->character;
            int width = character ? wcwidth(character) : 0;
            assert_in_range(width, 1, grid->columns - x);
            assert_true(!grid->ascii || character < 0x7F);
            assert_true(width == 1 || grid_at(grid, x + 1, y)->character == 0);
            x += width;
        }
}

static void text_is_cut_wrapped_and_spelt_out(void **)
{
    Grid grid = grid_make(12, 6, false);
    Pen pen = pen_on(&grid);
    assert_int_equal(pen_text(pen, 0, 0, 6, INK_PLAIN, "漢字漢字"), 5);
    assert_true(row_has(&grid, 0, L"漢字…"));
    pen_put(pen, 1, 0, INK_PLAIN, L'x');
    assert_true(row_has(&grid, 0, L" x字…"));
    pen_text(pen, 0, 1, 12, INK_PLAIN, "a\033[1m\nb");
    assert_true(row_has(&grid, 1, L"a\\x1b[1m b"));
    assert_int_equal(pen_wrapped(pen, 0, 2, 7, INK_PLAIN, "one two three unbreakable"), 4);
    assert_true(row_has(&grid, 2, L"one two") && row_has(&grid, 3, L"three ") && row_has(&grid, 5, L"able"));
    assert_printable(&grid);
    free(grid.glyphs);
}

static void any_keys_at_any_size_leave_a_sound_screen(void **)
{
    static const char keys[] = "hhjjkkll\t\t\nvVfFnz?e+-p123";
    uint64_t seed = 1;
    for (int trial = 0; trial < 60; trial++) {
        Report report = random_report(&seed);
        uint64_t count = (uint64_t)report.machine.device_count;
        for (int i = 0; i < 20; i++) {
            double gb_s = random_below(&seed, 20) ? (double)random_below(&seed, 30) : NAN;
            int src = (int)random_below(&seed, count);
            *APPEND(report.results, report.result_count) =
                copy_between(&report, src, (int)random_below(&seed, count), gb_s);
        }
        judge_report(&report);
        Live live;
        live_init(&live, &report, (LiveMode)random_below(&seed, 3));
        for (int step = 0; step < 20; step++) {
            Grid grid =
                draw(&live, 1 + (int)random_below(&seed, 220), 1 + (int)random_below(&seed, 70), trial % 2);
            assert_printable(&grid);
            if (grid.columns >= 40 && grid.rows >= 10)
                assert_true(row_has(&grid, grid.rows - 1, L"? help  q quit"));
            free(grid.glyphs);
            assert_int_equal(live_press(&live, keys[random_below(&seed, sizeof keys - 1)]), WISH_NONE);
        }
        live_free(&live);
        report_free(&report);
    }
}

static void a_bad_link_is_in_sight_without_a_key(void **)
{
    uint64_t seed = 2;
    for (int trial = 0; trial < 150; trial++) {
        Report report = random_report(&seed);
        int count = report.machine.device_count;
        int dst = MAX(count - 1 -
                          (int)random_below(&seed, (uint64_t)machine_count(&report.machine, DEVICE_GPU) + 1),
                      0);
        int src = machine_is_gpu(&report.machine, dst) ? (int)random_below(&seed, (uint64_t)count) : dst;
        *APPEND(report.results, report.result_count) = copy_between(&report, src, dst, NAN);
        judge_report(&report);
        Live live;
        live_init(&live, &report, LIVE_IN_CHARGE);
        for (live.focus = PANE_DIAGRAM; live.focus <= PANE_MATRIX; live.focus++) {
            live.zoomed = true;
            Grid grid =
                draw(&live, 80 + (int)random_below(&seed, 121), 24 + (int)random_below(&seed, 37), false);
            assert_true(row_has(&grid, 1, L"✗ FAULT"));
            assert_true(count_in_panes(&grid, INK_ON_FAIL) > 0);
            free(grid.glyphs);
        }
        live_free(&live);
        report_free(&report);
    }
}

static bool overlap(Rect a, Rect b)
{
    return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

static void assert_apart(const Scene *scene, const Floor *floor)
{
    const Piece *pieces = scene->wiring.pieces;
    for (int i = 0; i < scene->wiring.piece_count; i++) {
        const Place *place = &floor->places[i];
        assert_true(place->box.x >= 0 && place->box.x + place->box.width <= floor->columns);
        assert_true(MAX(place->box.y + place->box.height, place->drop + 1) <= floor->rows);
        for (int k = 0; k < i; k++) {
            const Place *other = &floor->places[k];
            if (pieces[i].kind != PIECE_CPU && pieces[k].kind != PIECE_CPU)
                assert_false(overlap(place->box, other->box));
            assert_false(place->lane != UNKNOWN && place->lane == other->lane &&
                         other->reach >= place->middle);
        }
        if (pieces[i].parent != UNKNOWN) {
            const Rect *above = &floor->places[pieces[i].parent].box;
            assert_in_range(place->middle, above->x, above->x + above->width - 1);
        }
    }
}

static void boxes_and_lanes_never_collide(void **)
{
    uint64_t seed = 3;
    for (int trial = 0; trial < 200; trial++) {
        Report report = random_report(&seed);
        Live live;
        live_init(&live, &report, LIVE_SAVED);
        memset(live.unfolded, trial % 2, sizeof live.unfolded);
        Scene scene = scene_make(&live);
        Floor floor =
            floor_make(&scene, 40 + (int)random_below(&seed, 200), 5 + (int)random_below(&seed, 60));
        assert_apart(&scene, &floor);
        free(floor.places);
        scene_free(&scene);
        live_free(&live);
        report_free(&report);
    }
}

static void visit(const Scene *scene, const Spot *spot, bool *seen)
{
    static const int steps[][2] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};
    assert_non_null(spot);
    if (seen[spot - scene->live->spots])
        return;
    seen[spot - scene->live->spots] = true;
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        scene->live->selection = spot->selection;
        diagram_move(scene, steps[i][0], steps[i][1]);
        visit(scene, spots_selected(scene), seen);
    }
}

static void the_arrows_reach_every_device_and_link(void **)
{
    uint64_t seed = 4;
    for (int trial = 0; trial < 60; trial++) {
        Report report = random_report(&seed);
        Live live;
        live_init(&live, &report, LIVE_SAVED);
        memset(live.unfolded, trial % 2, sizeof live.unfolded);
        free(
            draw(&live, 80 + (int)random_below(&seed, 121), 24 + (int)random_below(&seed, 37), false).glyphs);
        Scene scene = scene_make(&live);
        bool *seen = allocate((size_t)live.spot_count, sizeof *seen);
        assert_true(live.spot_count >= scene.shown_count);
        visit(&scene, spots_selected(&scene), seen);
        for (int i = 0; i < live.spot_count; i++)
            assert_true(seen[i]);
        free(seen);
        scene_free(&scene);
        live_free(&live);
        report_free(&report);
    }
}

static int count_wanted(const Live *live, Wish wish, Selection selection)
{
    bool *wanted = live_wanted_pairs(live, wish, selection);
    int count = 0;
    for (int i = 0; i < live->report->machine.link_count; i++)
        count += wanted[i];
    free(wanted);
    return count;
}

static void a_wish_is_for_what_is_shown(void **)
{
    Report report = report_of((Blueprint){2, 4, 2, 4, 2}, 1);
    Live live;
    live_init(&live, &report, LIVE_IN_CHARGE);
    assert_int_equal(count_wanted(&live, WISH_EVERYTHING, live.selection), 6 * 6 - 2 * 2);
    assert_int_equal(count_wanted(&live, WISH_SELECTION, selection_of(0, 2)), 2);
    assert_int_equal(count_wanted(&live, WISH_SELECTION, selection_of(2, 2)), 2 * 6 - 1);
    assert_int_equal(count_wanted(&live, WISH_CURVE, selection_of(2, 2)), 1);
    assert_int_equal(count_wanted(&live, WISH_SELECTION, (Selection){0, 0, 2}), 4); /* the first switch */
    live_press(&live, 'F');
    assert_int_equal(count_wanted(&live, WISH_EVERYTHING, live.selection), 10 * 10 - 2 * 2);
    live_free(&live);
    report_free(&report);
}

static void repeating_grows_nothing_and_forgets_no_failure(void **)
{
    Report run = report_of((Blueprint){1, 2, 1, 1, 1}, 0);
    Slate slate = {};
    Live live;
    report_init(&slate.report);
    live_init(&live, &slate.report, LIVE_IN_CHARGE);
    report_add_finding(&run, FINDING_HIDDEN_GPU, SEVERITY_INFO, "One is hidden.");
    for (int pass = 0; pass < 500; pass++) {
        if (pass % 50 == 0)
            slate_adopt(&slate, &run);
        Result result = copy_between(&run, 0, 1, pass == 7 ? NAN : 28 - pass * 0.001);
        slate_add(&slate, &result, false);
        live_note_result(&live, &result);
        slate_update(&slate, &run);
        judge_report(&slate.report);
    }
    assert_int_equal(slate.report.result_count, 2);
    assert_true(slate.report.results[0].peak_gb_s == 28 - 499 * 0.001);
    assert_int_equal(slate.report.results[1].status, STATUS_CORRUPT);
    assert_int_equal(slate.report.finding_count, 2);
    assert_int_equal(live.traces.count, 1);
    assert_true(live.traces.items[0].figures[TRACE_LENGTH - 1] == 28 - 499 * 0.001);
    live_free(&live);
    slate_free(&slate);
    report_free(&run);
}

int main()
{
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_cut_wrapped_and_spelt_out),
        cmocka_unit_test(any_keys_at_any_size_leave_a_sound_screen),
        cmocka_unit_test(a_bad_link_is_in_sight_without_a_key),
        cmocka_unit_test(boxes_and_lanes_never_collide),
        cmocka_unit_test(the_arrows_reach_every_device_and_link),
        cmocka_unit_test(a_wish_is_for_what_is_shown),
        cmocka_unit_test(repeating_grows_nothing_and_forgets_no_failure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
