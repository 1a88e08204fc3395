/* Where each part of the diagram goes: the tree from the top down, then the links between GPUs below it. */
#pragma once

#include "display/live/scene.h"

typedef struct Place {
    bool shown; /* a NIC is not, nor a switch that leads to no GPU */
    Rect box;
    int middle; /* the column of its wires */
    /* A GPU's wire turns right in a row of its own, where it meets the wire of each later peer. */
    int lane;  /* that row, or UNKNOWN */
    int reach; /* the column where it ends */
    int drop;  /* the last row that its wire comes down to, or UNKNOWN */
} Place;

typedef struct Floor {
    Place *places; /* for each piece */
    int pitch;     /* columns from one GPU to the next */
    bool roomy;
    bool has_fabric; /* some GPUs are joined directly */
    int gpu_row;
    int columns;
    int rows;
} Floor;

/* As roomy as fits. If nothing does, it is larger than asked. Free `places`. */
Floor floor_make(const Scene *scene, int columns, int rows);

/* The pairing of two GPU pieces, if it is drawn: a link of its own, or one that is in trouble. */
const Pairing *floor_pairing(const Scene *scene, const Floor *floor, int piece, int other);

/* Draws those pairings, given the spot that is selected. */
void fabric_draw(const Scene *scene, const Floor *floor, Pen pen, Selection selected);

/* The socket to the right of this one, if a link to it is drawn; else UNKNOWN. */
int floor_next_socket(const Scene *scene, int piece);

/* Leaves in the Live what can be selected. */
void spots_gather(const Scene *scene, const Floor *floor);

/* The spot that best stands for the selection, or nullptr. */
const Spot *spots_selected(const Scene *scene);
