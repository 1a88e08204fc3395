#include "display/live/floor.h"

#include <stdlib.h>

#define PITCH_MIN 9 /* "Gen5 x16" and a space */
#define PITCH_MAX 36
#define BARE_NODE_COLUMNS 7
#define SOCKET_COLUMNS_MIN 14

static bool is_gpu(const Piece *piece)
{
    return piece->kind == PIECE_GPU || piece->kind == PIECE_ABSENT_GPU;
}

static int gpus_below(const Wiring *wiring, int index)
{
    int count = 0;
    for (int i = index; i < wiring->pieces[index].end; i++)
        count += is_gpu(&wiring->pieces[i]);
    return count;
}

static int choose_pitch(const Wiring *wiring, int columns)
{
    int gpus = 0;
    int bare_nodes = 0;
    for (int i = 0; i < wiring->piece_count; i++) {
        gpus += is_gpu(&wiring->pieces[i]);
        bare_nodes += wiring->pieces[i].kind == PIECE_CPU && gpus_below(wiring, i) == 0;
    }
    int even = columns / MAX(gpus + bare_nodes, 1);
    int pitch =
        even >= 2 * BARE_NODE_COLUMNS ? even : (columns - bare_nodes * BARE_NODE_COLUMNS) / MAX(gpus, 1);
    return MIN(MAX(pitch, PITCH_MIN), PITCH_MAX);
}

/* Gives a piece and all below it their columns, from `left`. Returns where the next one starts. */
static int spread(const Wiring *wiring, Floor *floor, int index, int left)
{
    const Piece *piece = &wiring->pieces[index];
    Place *place = &floor->places[index];
    int right = left;
    for (int child = index + 1; child < piece->end; child = wiring->pieces[child].end)
        right = spread(wiring, floor, child, right);
    if (is_gpu(piece) || (piece->kind == PIECE_CPU && right == left))
        right += is_gpu(piece) || floor->pitch >= 2 * BARE_NODE_COLUMNS ? floor->pitch : BARE_NODE_COLUMNS;
    if (piece->kind == PIECE_SOCKET && right > left)
        right = MAX(right, left + SOCKET_COLUMNS_MIN);
    /* Wider gaps leave room for the link between sockets, and keep a switch smaller than its GPUs. */
    int inset = piece->kind == PIECE_SWITCH   ? MAX(floor->pitch / 2 - 8, 0)
                : piece->kind == PIECE_SOCKET ? floor->pitch / 12 * 2
                : piece->kind == PIECE_CPU    ? 0
                                              : floor->pitch / 14;
    int width = right - left - 1 - 2 * inset; /* an odd one has a middle column */
    *place = (Place){.shown = right > left,
                     .box = {.x = left + inset, .width = inset ? width | 1 : width},
                     .middle = left + (right - left - 1) / 2,
                     .lane = UNKNOWN,
                     .drop = UNKNOWN};
    return right;
}

static int partition_rows(const Scene *scene, const Piece *piece)
{
    int rows = 0;
    for (int i = 0; piece->kind == PIECE_GPU && i < scene->machine->device_count; i++)
        rows += &scene->wiring.pieces[scene->wiring.piece_of[i]] == piece;
    return rows < 2 ? 0 : scene->live->unfolded[piece->item] ? rows : 1;
}

static void stack(const Scene *scene, Floor *floor)
{
    const Wiring *wiring = &scene->wiring;
    int socket_rows = floor->roomy ? 4 : 3;
    int switch_rows = floor->roomy ? 3 : 1;
    floor->rows = floor->gpu_row = socket_rows;
    for (int i = 0; i < wiring->piece_count; i++) {
        const Piece *piece = &wiring->pieces[i];
        Rect *box = &floor->places[i].box;
        box->height = piece->kind == PIECE_SWITCH ? switch_rows : socket_rows;
        if (piece->kind != PIECE_SWITCH || !floor->places[i].shown)
            continue;
        const Rect *above = &floor->places[piece->parent].box;
        box->y = above->y + above->height + 1;
        floor->gpu_row = MAX(floor->gpu_row, box->y + box->height);
    }
    floor->gpu_row += floor->roomy ? 4 : 2;
    for (int i = 0; i < wiring->piece_count; i++) {
        Rect *box = &floor->places[i].box;
        if (!is_gpu(&wiring->pieces[i]))
            continue;
        box->y = floor->gpu_row;
        box->height = (floor->roomy ? 5 : 3) + partition_rows(scene, &wiring->pieces[i]);
        floor->rows = MAX(floor->rows, box->y + box->height);
    }
}

const Pairing *floor_pairing(const Scene *scene, const Floor *floor, int piece, int other)
{
    const Piece *pieces = scene->wiring.pieces;
    if (pieces[piece].kind != PIECE_GPU || pieces[other].kind != PIECE_GPU)
        return nullptr;
    const Pairing *pairing = wiring_pairing(&scene->wiring, pieces[piece].item, pieces[other].item);
    if (!pairing)
        return nullptr;
    /* Every PCIe peer of a GPU in a bad slot is slow, and drawing them all would hide the culprit. */
    bool explained = pairing->wire.type == LINK_PCIE &&
                     MAX(pieces[piece].uplink.verdict, pieces[other].uplink.verdict) >= pairing->wire.verdict;
    bool drawn = pairing->direct || (pairing->wire.verdict >= VERDICT_WARN && !explained) ||
                 (!floor->has_fabric && pairing->wire.type != LINK_NONE);
    return drawn ? pairing : nullptr;
}

/* A lane lies below every earlier one that reaches as far as its GPU, so hives side by side share rows. */
static void lay_lanes(const Scene *scene, Floor *floor)
{
    int count = scene->wiring.piece_count;
    int first_lane = floor->rows + floor->roomy;
    for (int i = 0; i < count; i++) {
        Place *place = &floor->places[i];
        int lane = first_lane;
        for (int k = 0; k < i; k++)
            if (floor->places[k].lane != UNKNOWN && floor->places[k].reach >= place->middle)
                lane = MAX(lane, floor->places[k].lane + 1);
        for (int k = i + 1; k < count; k++) {
            if (!floor_pairing(scene, floor, i, k))
                continue;
            place->drop = place->lane = lane;
            place->reach = floor->places[k].middle;
            floor->places[k].drop = MAX(floor->places[k].drop, lane);
            /* A small hive has no corner free for its name, which goes below it. */
            floor->rows = MAX(floor->rows, lane + 1 + (floor->has_fabric && lane < first_lane + 2));
        }
    }
}

static Floor lay_out(const Scene *scene, int columns, bool roomy)
{
    const Wiring *wiring = &scene->wiring;
    Floor floor = {allocate((size_t)wiring->piece_count, sizeof(Place)), choose_pitch(wiring, columns),
                   .roomy = roomy};
    for (int i = 0; i < wiring->pairing_count; i++)
        floor.has_fabric |= wiring->pairings[i].direct;
    for (int i = 0; i < wiring->piece_count; i = wiring->pieces[i].end)
        floor.columns = spread(wiring, &floor, i, floor.columns);
    stack(scene, &floor);
    lay_lanes(scene, &floor);
    return floor;
}

Floor floor_make(const Scene *scene, int columns, int rows)
{
    Floor floor = lay_out(scene, columns, true);
    if (floor.rows <= rows && floor.pitch >= 14)
        return floor;
    free(floor.places);
    return lay_out(scene, columns, false);
}

int floor_next_socket(const Scene *scene, int piece)
{
    const Piece *pieces = scene->wiring.pieces;
    int next = pieces[piece].end;
    bool joined = pieces[piece].kind == PIECE_SOCKET && next < scene->wiring.piece_count &&
                  pieces[next].item != UNKNOWN;
    return joined ? next : UNKNOWN;
}
