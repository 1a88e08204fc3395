#include "display/live/scene.h"

#include "display/views/topo.h"
#include "model/route.h"
#include "model/workload.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

Selection selection_of(int src, int dst)
{
    return (Selection){src, dst, UNKNOWN};
}

Selection selection_of_finding(const Machine *machine, const Finding *finding)
{
    int first = finding->devices[0];
    if (finding->kind == FINDING_NARROW_LINK || finding->kind == FINDING_NOISY_LINK)
        return selection_of(MAX(machine_home(machine, first), 0), first);
    return selection_of(first, finding->devices[finding->device_count == 2]);
}

const Finding *worst_finding(const Report *report)
{
    const Finding *worst = nullptr;
    for (int i = 0; i < report->finding_count; i++) {
        const Finding *finding = &report->findings[i];
        if (finding->severity > (worst ? worst->severity : SEVERITY_INFO) ||
            (worst && finding->severity == worst->severity && worst->device_count == 0 &&
             finding->device_count > 0))
            worst = finding;
    }
    return worst;
}

static void mend_selection(const Scene *scene)
{
    const Machine *machine = scene->machine;
    Selection *selection = &scene->live->selection;
    const Finding *worst = worst_finding(scene->report);
    int count = machine->device_count;
    int piece = selection->piece;
    bool lost = piece >= scene->wiring.piece_count ||
                (piece != UNKNOWN && scene->wiring.pieces[piece].kind != PIECE_SWITCH &&
                 scene->wiring.pieces[piece].kind != PIECE_ABSENT_GPU);
    if (!scene->live->steered && worst && worst->device_count > 0) {
        *selection = selection_of_finding(machine, worst);
    } else if (!scene->live->steered || lost || MAX(selection->src, selection->dst) >= count) {
        int gpu = machine_count(machine, DEVICE_CPU);
        *selection = gpu < count ? selection_of(MAX(machine_home(machine, gpu), 0), gpu) : selection_of(0, 0);
    }
}

/* The diagram gives rates by the engine and the size that are chosen, and trouble of any kind. */
static Wiring make_wiring(const Live *live, Result *drawn)
{
    Report report = *live->report;
    report.results = drawn;
    report.result_count = 0;
    for (int i = 0; i < live->report->result_count; i++) {
        const Result *result = &live->report->results[i];
        if (result->verdict >= VERDICT_WARN ||
            (live_metric_of(result) != METRIC_LATENCY && live_is_current(live, result)))
            drawn[report.result_count++] = *result;
    }
    return wiring_make(&report);
}

Scene scene_make(Live *live)
{
    const Machine *machine = &live->report->machine;
    size_t count = (size_t)machine->device_count;
    Result *drawn = allocate((size_t)live->report->result_count, sizeof *drawn);
    Scene scene = {live,
                   live->report,
                   machine,
                   drawn,
                   make_wiring(live, drawn),
                   .shown = allocate(count, sizeof(int)),
                   .place_of = allocate(count, sizeof(int))};
    for (int i = 0; i < machine->device_count; i++) {
        int leader = scene.wiring.pieces[scene.wiring.piece_of[i]].item;
        bool hidden = leader != i && !live->unfolded[leader];
        scene.place_of[i] = hidden ? scene.place_of[leader] : scene.shown_count;
        if (!hidden)
            scene.shown[scene.shown_count++] = i;
    }
    mend_selection(&scene);
    return scene;
}

void scene_free(Scene *scene)
{
    wiring_free(&scene->wiring);
    free(scene->drawn);
    free(scene->shown);
    free(scene->place_of);
}

static bool joins(const Scene *scene, Selection pair, int src, int dst)
{
    const int *place = scene->place_of;
    return pair.piece == UNKNOWN && ((place[pair.src] == place[src] && place[pair.dst] == place[dst]) ||
                                     (place[pair.src] == place[dst] && place[pair.dst] == place[src]));
}

bool scene_is_selected(const Scene *scene, int src, int dst)
{
    return joins(scene, scene->live->selection, src, dst);
}

bool scene_is_running(const Scene *scene, int src, int dst)
{
    const Activity *activity = &scene->live->activity;
    for (int i = 0; i < activity->running_count; i++)
        if (scene->place_of[activity->running[i].src] == scene->place_of[src] &&
            scene->place_of[activity->running[i].dst] == scene->place_of[dst])
            return true;
    return false;
}

Metric live_metric_of(const Result *result)
{
    const Transfer *transfer = &result->transfer;
    if (transfer->op == OP_CHASE || strcmp(transfer->test, latency_test_names[LATENCY_ROUND_TRIP]) == 0)
        return METRIC_LATENCY;
    return transfer->two_way ? METRIC_TWO_WAY : METRIC_ONE_WAY;
}

bool live_is_current(const Live *live, const Result *result)
{
    const Transfer *transfer = &result->transfer;
    const Machine *machine = &live->report->machine;
    bool on_gpu = machine_is_gpu(machine, transfer->src) || machine_is_gpu(machine, transfer->dst);
    bool sized = live->bytes ? transfer->fixed_size && transfer->bytes == live->bytes : !transfer->fixed_size;
    return live->mode != LIVE_IN_CHARGE || ((!on_gpu || transfer->engine == live->engine) &&
                                            (sized || live_metric_of(result) == METRIC_LATENCY));
}

bool scene_has_partitions(const Scene *scene, int device)
{
    for (int i = 0; i < scene->machine->device_count; i++)
        if (i != device && scene->wiring.piece_of[i] == scene->wiring.piece_of[device])
            return true;
    return false;
}

Phrase scene_number(const Scene *scene, int device)
{
    int leader = scene->wiring.pieces[scene->wiring.piece_of[device]].item;
    if (!scene->live->unfolded[leader])
        return topo_numbers(scene->report, leader, offsetof(Device, index));
    Phrase number;
    TEXT_FORMAT(number.text, "%d", device);
    return number;
}

Phrase scene_name(const Scene *scene, int device)
{
    Phrase name;
    TEXT_FORMAT(name.text, "%s %s", device_kind_label(&scene->machine->devices[device]),
                scene_number(scene, device).text);
    return name;
}

Phrase scene_link_label(const Scene *scene, int src, int dst)
{
    const Pairing *pairing = wiring_pairing(&scene->wiring, src, dst);
    Phrase label = {"memory"};
    if (pairing) {
        TEXT_SET(label.text, pairing->wire.label);
    } else if (route_is_host(route_between(scene->machine, src, dst))) {
        int gpu = machine_is_gpu(scene->machine, src) ? src : dst;
        const Wire *uplink = &scene->wiring.pieces[scene->wiring.piece_of[gpu]].uplink;
        TEXT_SET(label.text, uplink->label[0] ? uplink->label : "PCIe");
    } else if (src != dst) {
        TEXT_SET(label.text, "package");
    }
    return label;
}

double figure_of(const Result *result)
{
    return live_metric_of(result) == METRIC_LATENCY ? result->latency_ns / 1000 : result->peak_gb_s;
}

const char *unit_of(const Result *result)
{
    return result->status != STATUS_OK ? "" : live_metric_of(result) == METRIC_LATENCY ? " µs" : " GB/s";
}

Phrase figure_text(double figure)
{
    Phrase phrase = {"N/A"};
    if (!isnan(figure))
        TEXT_FORMAT(phrase.text, "%.*f",
                    figure >= 99.95   ? 0
                    : figure >= 0.995 ? 1
                    : figure >= 0.01  ? 2
                                      : 3,
                    figure);
    return phrase;
}

Phrase outcome_text(const Result *result)
{
    static Names words = {[STATUS_CORRUPT] = "CORRUPT", [STATUS_IMPOSSIBLE] = "TOO FAST",
                          [STATUS_TIMEOUT] = "HANG",    [STATUS_NO_PATH] = "N/A",
                          [STATUS_SKIPPED] = "N/A",     [STATUS_ERROR] = "ERROR"};
    Phrase phrase = figure_text(figure_of(result));
    if (result->status != STATUS_OK)
        TEXT_SET(phrase.text, words[result->status]);
    return phrase;
}

const char *verdict_mark(ResultVerdict verdict)
{
    return verdict == VERDICT_NONE ? "" : (Names){"✓", "!", "✗"}[verdict];
}

Ink verdict_ink(ResultVerdict verdict)
{
    return verdict == VERDICT_NONE ? INK_PLAIN : (Ink[]){INK_GOOD, INK_WARN, INK_FAIL}[verdict];
}

Ink verdict_background(ResultVerdict verdict)
{
    return verdict == VERDICT_NONE ? INK_PLAIN : (Ink[]){INK_ON_GOOD, INK_ON_WARN, INK_ON_FAIL}[verdict];
}

ResultVerdict verdict_of_finding(const Finding *finding)
{
    return (ResultVerdict[]){VERDICT_NONE, VERDICT_WARN, VERDICT_FAIL}[finding->severity];
}

void scene_mark_edges(const Scene *scene, Pen pen, Pane pane, bool more_right, bool more_below)
{
    int right = pen.clip.width - 1;
    int bottom = pen.clip.height - 1;
    if (scene->live->scroll_x[pane] > 0)
        pen_put(pen, 0, bottom / 2, INK_CHOSEN, L'←');
    if (more_right)
        pen_put(pen, right, bottom / 2, INK_CHOSEN, L'→');
    if (scene->live->scroll_y[pane] > 0)
        pen_put(pen, right, 0, INK_CHOSEN, L'↑');
    if (more_below)
        pen_put(pen, right, bottom, INK_CHOSEN, L'↓');
}
