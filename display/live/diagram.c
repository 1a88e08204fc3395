/* The topology pane: sockets, switches and GPUs as boxes, and the links that join them to the host. */
#include "display/live/floor.h"

#include <stdlib.h>
#include <string.h>

typedef struct Drawing {
    const Scene *scene;
    const Floor *floor;
    Pen pen;
    Selection selected; /* one of the spots */
} Drawing;

static bool device_is_selected(const Drawing *drawing, int device)
{
    return drawing->selected.piece == UNKNOWN && drawing->selected.src == device &&
           drawing->selected.dst == device;
}

/* A selected label has arrows too, where there is room for them. */
static void draw_label(const Drawing *drawing, int middle, int y, int width, Ink ink, bool selected,
                       const char *text)
{
    bool alarm = ink == INK_ON_WARN || ink == INK_ON_FAIL;
    bool padded = (selected || alarm) && pen_measure(drawing->pen, text) + 2 <= width;
    char label[sizeof(Device)];
    TEXT_FORMAT(label, "%s%s%s", !padded ? "" : selected ? "▸" : " ", text, padded ? " " : "");
    pen_centred(drawing->pen, middle, y, width, selected && !alarm ? INK_CHOSEN : ink, label);
}

static Ink label_ink(ResultVerdict verdict, Ink otherwise)
{
    return verdict >= VERDICT_WARN   ? verdict_background(verdict)
           : verdict == VERDICT_PASS ? INK_GOOD
                                     : otherwise;
}

static Phrase wire_figure(const Drawing *drawing, const Wire *wire, int width)
{
    Phrase figure = {""};
    const char *mark = verdict_mark(wire->verdict);
    if (!wire->worst)
        return figure;
    TEXT_FORMAT(figure.text, "%s%s%s", mark, mark[0] ? " " : "", outcome_text(wire->worst).text);
    if (pen_measure(drawing->pen, figure.text) + 7 <= width)
        TEXT_APPEND(figure.text, "%s", unit_of(wire->worst));
    return figure;
}

static void draw_socket_link(const Drawing *drawing, int index, int next)
{
    const Piece *pieces = drawing->scene->wiring.pieces;
    const Pairing *pairing = wiring_pairing(&drawing->scene->wiring, pieces[index].item, pieces[next].item);
    const Rect *box = &drawing->floor->places[index].box;
    int left = box->x + box->width;
    int width = drawing->floor->places[next].box.x - left;
    bool selected = drawing->selected.src == pieces[index].item && drawing->selected.dst == pieces[next].item;
    ResultVerdict verdict = pairing ? pairing->wire.verdict : VERDICT_NONE;
    Ink ink = selected ? INK_CHOSEN : label_ink(verdict, INK_FAINT);
    pen_fill(drawing->pen, (Rect){left, 1, width, 1}, ink, selected ? L'━' : L'─');
    pen_put(drawing->pen, left - 1, 1, INK_FAINT, L'├');
    pen_put(drawing->pen, left + width, 1, INK_FAINT, L'┤');
    pen_centred(drawing->pen, left + width / 2, 1, width, ink, verdict_mark(verdict));
}

static void draw_socket(const Drawing *drawing, int index)
{
    const Piece *piece = &drawing->scene->wiring.pieces[index];
    Rect box = drawing->floor->places[index].box;
    const char *model = piece->item == UNKNOWN ? "" : drawing->scene->machine->devices[piece->item].name;
    pen_box(drawing->pen, box, INK_FAINT);
    int used = pen_text(drawing->pen, box.x + 1, 0, box.width - 2, INK_STRONG, " %s ", piece->name);
    if (model[0] && box.width - used > 12)
        pen_text(drawing->pen, box.x + 1 + used, 0, box.width - used - 2, INK_FAINT, "%s ", model);
}

static void draw_cpu(const Drawing *drawing, int index)
{
    const Piece *piece = &drawing->scene->wiring.pieces[index];
    const Place *place = &drawing->floor->places[index];
    const Device *cpu = &drawing->scene->machine->devices[piece->item];
    int width = MIN(place->box.width, drawing->floor->places[piece->parent].box.width - 2);
    Phrase name;
    Phrase figure = wire_figure(drawing, &piece->memory, width - 12);
    TEXT_FORMAT(name.text, "%s%s%s", piece->name, figure.text[0] ? "  " : "", figure.text);
    if (pen_measure(drawing->pen, name.text) > width)
        TEXT_SET(name.text, piece->name);
    draw_label(drawing, place->middle, 1, width, label_ink(piece->memory.verdict, INK_STRONG),
               device_is_selected(drawing, cpu->index), name.text);
    char facts[256] = "";
    if (cpu->memory_bytes != UNKNOWN)
        TEXT_SET(facts, cpu->memory_bytes ? text_bytes((uint64_t)cpu->memory_bytes).text : "no memory");
    if (cpu->numa_node != UNKNOWN && width > 26)
        TEXT_APPEND(facts, "%sNUMA node %d", facts[0] ? " · " : "", cpu->numa_node);
    if (drawing->floor->roomy)
        pen_centred(drawing->pen, place->middle, 2, width, INK_FAINT, facts);
}

static void draw_switch(const Drawing *drawing, int index)
{
    const Place *place = &drawing->floor->places[index];
    bool roomy = drawing->floor->roomy;
    if (roomy)
        pen_box(drawing->pen, place->box, INK_FAINT);
    else if (place->box.width > drawing->floor->pitch)
        pen_fill(drawing->pen, place->box, INK_FAINT, L'─');
    draw_label(drawing, place->middle, place->box.y + roomy, place->box.width - 2 * roomy, INK_PLAIN,
               drawing->selected.piece == index, roomy ? "PCIe switch" : "[Switch]");
}

static void draw_partitions(const Drawing *drawing, int index, int y)
{
    const Scene *scene = drawing->scene;
    const Place *place = &drawing->floor->places[index];
    int width = place->box.width - 2;
    bool unfolded = scene->live->unfolded[scene->wiring.pieces[index].item];
    int count = 0;
    for (int i = 0; i < scene->machine->device_count; i++) {
        if (scene->wiring.piece_of[i] != index)
            continue;
        if (unfolded)
            draw_label(drawing, place->middle, y + count, width, INK_PLAIN, device_is_selected(drawing, i),
                       scene_name(scene, i).text);
        count++;
    }
    Phrase folded;
    TEXT_FORMAT(folded.text, "%d %s", count, width >= 13 ? "partitions" : "parts");
    if (count > 1 && !unfolded)
        pen_centred(drawing->pen, place->middle, y, width, INK_FAINT, folded.text);
}

/* "MI300X" says more than "AMD Instinct…" does. */
static void draw_model(const Drawing *drawing, const Place *place, Ink ink, const char *name)
{
    static Names makers = {"AMD ", "NVIDIA ", "Instinct ", "Radeon ", "GeForce "};
    for (size_t i = 0; i < COUNT_OF(makers); i++)
        if (strncmp(name, makers[i], strlen(makers[i])) == 0)
            name += strlen(makers[i]);
    int width = place->box.width - 2;
    const char *remark = pen_measure(drawing->pen, name) > width ? strstr(name, " (") : nullptr;
    Phrase model;
    TEXT_FORMAT(model.text, "%.*s", (int)(remark ? (size_t)(remark - name) : strlen(name)), name);
    pen_centred(drawing->pen, place->middle, place->box.y + 2, width, ink, model.text);
}

static void draw_gpu(const Drawing *drawing, int index)
{
    const Scene *scene = drawing->scene;
    const Piece *piece = &scene->wiring.pieces[index];
    const Place *place = &drawing->floor->places[index];
    const Device *gpu = &scene->machine->devices[piece->item];
    int width = place->box.width - 2;
    int y = place->box.y + 1;
    bool selected = device_is_selected(drawing, gpu->index) && !scene->live->unfolded[gpu->index];
    Phrase name;
    ResultVerdict verdict = piece->memory.verdict >= VERDICT_WARN ? piece->memory.verdict : VERDICT_NONE;
    TEXT_FORMAT(name.text, "%s%s", verdict_mark(verdict), piece->name);
    if (pen_measure(drawing->pen, name.text) > width)
        TEXT_FORMAT(name.text, "%s%s", verdict_mark(verdict), piece->name + strlen("GPU "));
    else if (gpu->busy && width >= 16)
        TEXT_APPEND(name.text, ", in use");
    pen_box(drawing->pen, place->box, selected ? INK_ACCENT : INK_PLAIN);
    draw_label(drawing, place->middle, y++, width, label_ink(verdict, INK_STRONG), selected, name.text);
    if (drawing->floor->roomy) {
        draw_model(drawing, place, INK_PLAIN, gpu->name);
        pen_centred(drawing->pen, place->middle, y + 1, width, INK_FAINT, gpu->bdf);
        y += 2;
    }
    draw_partitions(drawing, index, y);
    if (place->drop != UNKNOWN)
        pen_put(drawing->pen, place->middle, place->box.y + place->box.height - 1, INK_PLAIN, L'┬');
}

static void draw_absent_gpu(const Drawing *drawing, int index)
{
    const Place *place = &drawing->floor->places[index];
    const AbsentGpu *gpu = &drawing->scene->machine->absent_gpus[drawing->scene->wiring.pieces[index].item];
    int width = place->box.width - 2;
    pen_box(drawing->pen, place->box, gpu->hidden ? INK_FAINT : INK_FAIL);
    draw_label(drawing, place->middle, place->box.y + 1, width, gpu->hidden ? INK_FAINT : INK_ON_FAIL,
               drawing->selected.piece == index, gpu->hidden ? "hidden" : "absent");
    if (drawing->floor->roomy) {
        draw_model(drawing, place, INK_FAINT, gpu->name);
        pen_centred(drawing->pen, place->middle, place->box.y + 3, width, INK_FAINT, gpu->bdf);
    }
}

static void draw_gpu_link_labels(const Drawing *drawing, int index, Ink ink, bool selected)
{
    const Piece *piece = &drawing->scene->wiring.pieces[index];
    const Place *place = &drawing->floor->places[index];
    const Wire *wire = &piece->uplink;
    int width = drawing->floor->pitch - 1;
    int y = place->box.y - 2 - drawing->floor->roomy;
    Phrase label;
    TEXT_FORMAT(label.text, "%s%s%s",
                wire->type == LINK_PCIE && (width >= 16 || !wire->label[0]) ? "PCIe" : "",
                wire->type == LINK_PCIE && width >= 16 && wire->label[0] ? " " : "", wire->label);
    Phrase figure = wire_figure(drawing, wire, width);
    if (!figure.text[0] && wire->verdict >= VERDICT_WARN)
        TEXT_SET(figure.text, verdict_mark(wire->verdict));
    else if (!figure.text[0] && wire->slowed && width >= 16)
        TEXT_FORMAT(figure.text, "can do %s", pcie_label(wire->capable).text);
    else if (!figure.text[0] && wire->slowed)
        TEXT_SET(figure.text, ink == INK_WARN ? "! narrow" : "↓ idle");
    int plate =
        MIN(MAX(pen_measure(drawing->pen, label.text), pen_measure(drawing->pen, figure.text)) + 2, width);
    if (wire->verdict >= VERDICT_WARN)
        pen_fill(drawing->pen, (Rect){place->middle - plate / 2, y, plate, 2}, ink, L' ');
    draw_label(drawing, place->middle, y, width, ink, selected, label.text);
    if (figure.text[0])
        draw_label(drawing, place->middle, y + 1, width, ink, false, figure.text);
}

static void draw_uplink(const Drawing *drawing, int index)
{
    const Scene *scene = drawing->scene;
    const Piece *piece = &scene->wiring.pieces[index];
    const Place *place = &drawing->floor->places[index];
    const Rect *above = &drawing->floor->places[piece->parent].box;
    const Wire *wire = &piece->uplink;
    bool is_gpu = piece->kind == PIECE_GPU;
    int home = is_gpu ? MAX(machine_home(scene->machine, piece->item), 0) : UNKNOWN;
    bool selected = is_gpu && drawing->selected.src == home && drawing->selected.dst == piece->item;
    bool running =
        is_gpu && (scene_is_running(scene, home, piece->item) || scene_is_running(scene, piece->item, home));
    bool bad = wire->verdict >= VERDICT_WARN;
    Ink line = bad ? verdict_ink(wire->verdict) : selected ? INK_ACCENT : INK_FAINT;
    int top = above->y + above->height;
    pen_fill(drawing->pen, (Rect){place->middle, top, 1, place->box.y - top}, line,
             bad || selected ? L'┃' : L'│');
    if (above->height > 1 || abs(drawing->floor->places[piece->parent].middle - place->middle) > 4)
        pen_put(drawing->pen, place->middle, top - 1, INK_FAINT, L'┬');
    if (place->box.height > 1)
        pen_put(drawing->pen, place->middle, place->box.y, is_gpu ? INK_PLAIN : INK_FAINT, L'┴');

    /* Healthy links slow down when idle, but few give up lanes. */
    bool narrowed = wire->slowed && pci_link_current(piece->pci, piece->upper).width < wire->capable.width;
    Ink ink = running && !bad ? INK_ACCENT : label_ink(wire->verdict, narrowed ? INK_WARN : INK_PLAIN);
    Phrase label;
    TEXT_FORMAT(label.text, "%s%s", bad ? verdict_mark(wire->verdict) : "", wire->label);
    if (piece->kind != PIECE_SWITCH)
        draw_gpu_link_labels(drawing, index, ink, selected);
    else if (wire->label[0])
        draw_label(drawing, place->middle, top, MAX(place->box.width, drawing->floor->pitch), ink, false,
                   label.text);
}

static void draw_pieces(const Drawing *drawing)
{
    static void (*const draw[])(const Drawing *, int) = {[PIECE_SOCKET] = draw_socket,
                                                         [PIECE_CPU] = draw_cpu,
                                                         [PIECE_SWITCH] = draw_switch,
                                                         [PIECE_GPU] = draw_gpu,
                                                         [PIECE_ABSENT_GPU] = draw_absent_gpu};
    const Wiring *wiring = &drawing->scene->wiring;
    for (int i = 0; i < wiring->piece_count; i++) {
        if (!drawing->floor->places[i].shown)
            continue;
        draw[wiring->pieces[i].kind](drawing, i);
        if (wiring->pieces[i].pci)
            draw_uplink(drawing, i);
    }
    for (int i = 0; i < wiring->piece_count; i = wiring->pieces[i].end)
        if (floor_next_socket(drawing->scene, i) != UNKNOWN)
            draw_socket_link(drawing, i, wiring->pieces[i].end);
}

int diagram_rows(const Scene *scene, int columns, int most_rows)
{
    Floor floor = floor_make(scene, columns, most_rows);
    free(floor.places);
    return floor.rows;
}

void diagram_draw(const Scene *scene, Pen pen)
{
    int columns = pen.clip.width;
    int rows = pen.clip.height;
    int *scroll_x = &scene->live->scroll_x[PANE_DIAGRAM];
    int *scroll_y = &scene->live->scroll_y[PANE_DIAGRAM];
    Floor floor = floor_make(scene, columns, rows);
    spots_gather(scene, &floor);
    const Spot *selected = spots_selected(scene);
    Spot spot = selected ? *selected : (Spot){{UNKNOWN, UNKNOWN, UNKNOWN}, 0, 0};
    *scroll_x = scroll_to_show(*scroll_x, columns, floor.columns, spot.x - floor.pitch, 2 * floor.pitch);
    *scroll_y = scroll_to_show(*scroll_y, rows, floor.rows, spot.y - 2, 4);

    Drawing drawing = {scene, &floor, pen, spot.selection};
    drawing.pen.x += MAX(columns - floor.columns + 1, 0) / 2 - *scroll_x;
    drawing.pen.y += MAX(rows - floor.rows, 0) / 2 - *scroll_y;
    fabric_draw(scene, &floor, drawing.pen, spot.selection);
    draw_pieces(&drawing);
    scene_mark_edges(scene, pen, PANE_DIAGRAM, *scroll_x + columns < floor.columns,
                     *scroll_y + rows < floor.rows);
    free(floor.places);
}
