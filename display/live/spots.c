/* What can be selected in the diagram, and moving from one such spot to the next. */
#include "display/live/floor.h"
#include "model/route.h"

#include <limits.h>
#include <stdlib.h>

static void add(Live *live, Selection selection, int x, int y)
{
    *APPEND(live->spots, live->spot_count) = (Spot){selection, x, y};
}

static void add_gpu(const Scene *scene, const Floor *floor, int index)
{
    Live *live = scene->live;
    const Place *place = &floor->places[index];
    int gpu = scene->wiring.pieces[index].item;
    int home = machine_home(scene->machine, gpu);
    if (home != UNKNOWN && !machine_is_gpu(scene->machine, home))
        add(live, selection_of(home, gpu), place->middle, place->box.y - 1);
    int y = live->unfolded[gpu] ? place->box.y + (floor->roomy ? 4 : 2) : place->box.y + 1;
    for (int i = 0; i < scene->shown_count; i++)
        if (scene->wiring.piece_of[scene->shown[i]] == index)
            add(live, selection_of(scene->shown[i], scene->shown[i]), place->middle, y++);
    for (int k = index + 1; k < scene->wiring.piece_count; k++)
        if (floor_pairing(scene, floor, index, k))
            add(live, selection_of(gpu, scene->wiring.pieces[k].item), floor->places[k].middle, place->lane);
}

void spots_gather(const Scene *scene, const Floor *floor)
{
    Live *live = scene->live;
    const Piece *pieces = scene->wiring.pieces;
    free(live->spots);
    live->spots = nullptr;
    live->spot_count = 0;
    for (int i = 0; i < scene->wiring.piece_count; i++) {
        const Piece *piece = &pieces[i];
        const Place *place = &floor->places[i];
        if (piece->kind == PIECE_CPU)
            add(live, selection_of(piece->item, piece->item), place->middle, 1);
        else if (piece->kind == PIECE_GPU)
            add_gpu(scene, floor, i);
        else if (piece->kind != PIECE_SOCKET && place->shown)
            add(live, (Selection){0, 0, i}, place->middle, place->box.y + place->box.height / 2);
        else if (floor_next_socket(scene, i) != UNKNOWN)
            add(live, selection_of(piece->item, pieces[piece->end].item), place->box.x + place->box.width, 1);
    }
}

/* How well a spot stands for the selection, which may have been made in the matrix. */
static int likeness(const Scene *scene, Selection spot)
{
    Selection chosen = scene->live->selection;
    const int *piece_of = scene->wiring.piece_of;
    if (chosen.piece != UNKNOWN || spot.piece != UNKNOWN)
        return chosen.piece == spot.piece ? 3 : 0;
    if (scene_is_selected(scene, spot.src, spot.dst))
        return 3;
    int shared = (piece_of[spot.src] == piece_of[chosen.src] || piece_of[spot.src] == piece_of[chosen.dst]) +
                 (piece_of[spot.dst] == piece_of[chosen.src] || piece_of[spot.dst] == piece_of[chosen.dst]);
    bool both_host = route_is_host(route_between(scene->machine, spot.src, spot.dst)) &&
                     route_is_host(route_between(scene->machine, chosen.src, chosen.dst));
    if (both_host)
        return piece_of[spot.dst] == piece_of[MAX(chosen.src, chosen.dst)] ? 2 : 0;
    return shared < 2 ? 0 : spot.src != spot.dst ? 2 : 1;
}

const Spot *spots_selected(const Scene *scene)
{
    const Live *live = scene->live;
    const Spot *best = nullptr;
    int best_likeness = 0;
    for (int i = 0; i < live->spot_count; i++) {
        int its = likeness(scene, live->spots[i].selection);
        if (its > best_likeness) {
            best = &live->spots[i];
            best_likeness = its;
        }
    }
    return best;
}

/* Sideways it keeps to its row where it can; up and down, to its column. */
void diagram_move(const Scene *scene, int right, int down)
{
    Live *live = scene->live;
    const Spot *from = spots_selected(scene);
    int least = INT_MAX;
    if (!from && live->spot_count > 0)
        live->selection = live->spots[0].selection;
    for (int i = 0; from && i < live->spot_count; i++) {
        int across = live->spots[i].x - from->x;
        int below = live->spots[i].y - from->y;
        int cost = abs(across) + abs(below) * (right ? 1000 : 3);
        if (across * right + below * down > 0 && cost < least) {
            least = cost;
            live->selection = live->spots[i].selection;
        }
    }
}
