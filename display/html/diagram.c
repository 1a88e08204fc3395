/* The machine as a picture: sockets above, GPUs in a row below, and an arc for each link between two GPUs. */
#include "display/html/html.h"
#include "display/views/topo.h"
#include "display/wiring.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define GPU_WIDTH 104
#define SMALL_WIDTH 58
#define GAP 10
#define SOCKET_GAP 28
#define MARGIN 22
#define NODE_TOP 46
#define NODE_HEIGHT 26
#define LEVEL_HEIGHT 74
#define LEAF_DROP 22 /* more room above the last row, for its figures */
#define GPU_HEIGHT 56
#define ARC_DEPTH_MAX 150
#define CHARACTER_WIDTH 7
#define CHIP_HEIGHT 20
#define CHIPS_MAX 8
#define SHRINK_MOST 0.6 /* below this the text cannot be read, and the picture scrolls instead */

typedef struct Box {
    int x; /* of its middle */
    int top;
    int width;
    int height;
} Box;

typedef struct Diagram {
    FILE *out;
    const Report *report;
    Wiring wiring;
    Box *boxes; /* for each piece */
    int width;
    int height;
    int leaf_top;
    Box chips[CHIPS_MAX];
    int chip_count;
} Diagram;

/* Places a piece and all below it from `left`, and returns where the next may begin. */
static int place(Diagram *diagram, int at, int left)
{
    const Piece *pieces = diagram->wiring.pieces;
    const Piece *piece = &pieces[at];
    bool gpu = piece->kind == PIECE_GPU || piece->kind == PIECE_ABSENT_GPU;
    Box *box = &diagram->boxes[at];
    *box = (Box){.top = piece->kind >= PIECE_GPU ? diagram->leaf_top
                                                 : NODE_TOP + (piece->depth - 1) * LEVEL_HEIGHT,
                 .width = gpu || piece->kind == PIECE_CPU ? GPU_WIDTH : SMALL_WIDTH,
                 .height = gpu ? GPU_HEIGHT : NODE_HEIGHT};
    int right = left;
    for (int child = at + 1; child < piece->end; child = pieces[child].end)
        right = place(diagram, child, right);
    right = MAX(right, left + box->width + GAP);
    box->x = (left + right - GAP) / 2;
    if (piece->kind != PIECE_SOCKET)
        return right;
    *box = (Box){box->x, NODE_TOP - 24, right - GAP - left + 12, NODE_HEIGHT + 32};
    return right + SOCKET_GAP;
}

static ResultVerdict verdict_of(const Wire *wire)
{
    return MAX(wire->verdict, html_verdict_of(wire->worst));
}

/* A slow slot slows every PCIe peer of its GPU, and arcs for those would lead the eye away from it. */
static bool is_drawn(const Diagram *diagram, const Pairing *pairing)
{
    const Piece *pieces = diagram->wiring.pieces;
    const Result *worst = pairing->wire.worst;
    ResultVerdict slots =
        MAX(verdict_of(&pieces[pairing->first].uplink), verdict_of(&pieces[pairing->second].uplink));
    bool explained =
        pairing->wire.type == LINK_PCIE && worst && !result_failed(worst) && slots >= worst->verdict;
    return pairing->direct || (verdict_of(&pairing->wire) > VERDICT_PASS && !explained);
}

static bool joins_gpus(const Diagram *diagram, const Pairing *pairing)
{
    return diagram->wiring.pieces[pairing->first].kind == PIECE_GPU;
}

static int arc_depth(const Diagram *diagram, const Pairing *pairing)
{
    int span = abs(diagram->boxes[pairing->first].x - diagram->boxes[pairing->second].x);
    return 14 + ARC_DEPTH_MAX * span / MAX(diagram->width, 1000);
}

static void lay_out(Diagram *diagram)
{
    const Wiring *wiring = &diagram->wiring;
    int depth = 1;
    for (int i = 0; i < wiring->piece_count; i++)
        depth = MAX(depth, wiring->pieces[i].kind >= PIECE_GPU ? MAX(wiring->pieces[i].depth, 2) : 1);
    diagram->leaf_top = NODE_TOP + (depth - 1) * LEVEL_HEIGHT + LEAF_DROP;
    int right = MARGIN;
    for (int i = 0; i < wiring->piece_count; i = wiring->pieces[i].end)
        right = place(diagram, i, right);
    diagram->width = right - SOCKET_GAP - GAP + MARGIN;
    int bottom = depth > 1 ? diagram->leaf_top + GPU_HEIGHT : NODE_TOP + NODE_HEIGHT;
    diagram->height = bottom + MARGIN;
    for (const Pairing *pairing = wiring->pairings; pairing < wiring->pairings + wiring->pairing_count;
         pairing++)
        if (is_drawn(diagram, pairing))
            diagram->height = MAX(diagram->height, bottom + arc_depth(diagram, pairing) + MARGIN);
}

static void put_label(FILE *out, const char *class, int x, int y, const char *text)
{
    fprintf(out, "<text class=\"%s\" x=%d y=%d>", class, x, y);
    html_text(out, "%s", text);
    fputs("</text>\n", out);
}

static void put_rectangle(FILE *out, const char *class, ResultVerdict verdict, Box box)
{
    fprintf(out, "<rect class=\"%s %s\" x=%d y=%d width=%d height=%d rx=\"6\"/>", class,
            html_verdict_class(verdict), box.x - box.width / 2, box.top, box.width, box.height);
}

static bool is_covered(const Diagram *diagram, Box box)
{
    for (const Box *chip = diagram->chips; chip < diagram->chips + diagram->chip_count; chip++)
        if (2 * abs(chip->x - box.x) < chip->width + box.width && abs(chip->top - box.top) < CHIP_HEIGHT)
            return true;
    return false;
}

/* What went wrong, in a badge on the link. One that would cover another is left to the findings. */
static void put_chip(Diagram *diagram, int x, int y, ResultVerdict verdict, const char *text)
{
    Phrase words;
    TEXT_FORMAT(words.text, "%s%s", html_verdict_mark(verdict), text);
    Box box = {x, y - CHIP_HEIGHT / 2, CHARACTER_WIDTH * ((int)strlen(text) + 4), CHIP_HEIGHT};
    box.x = MAX(MIN(x, diagram->width - box.width / 2), box.width / 2);
    if (diagram->chip_count == CHIPS_MAX || is_covered(diagram, box))
        return;
    diagram->chips[diagram->chip_count++] = box;
    put_rectangle(diagram->out, "chip", verdict, box);
    put_label(diagram->out, verdict == VERDICT_FAIL ? "chip fail" : "chip warn", box.x, y + 4, words.text);
}

static void put_uplink(Diagram *diagram, int at)
{
    const Piece *piece = &diagram->wiring.pieces[at];
    const Box *parent = &diagram->boxes[piece->parent];
    const Box *box = &diagram->boxes[at];
    int from = parent->top + parent->height;
    fprintf(diagram->out, "<path class=\"wire %s\" d=\"M%d %dv16H%dV%d\"/>\n",
            html_verdict_class(verdict_of(&piece->uplink)), parent->x, from, box->x, box->top);
}

static void label_uplink(Diagram *diagram, int at)
{
    const Wire *wire = &diagram->wiring.pieces[at].uplink;
    const Box *box = &diagram->boxes[at];
    ResultVerdict verdict = verdict_of(wire);
    bool rated = diagram->wiring.pieces[at].kind == PIECE_GPU && wire->worst;
    int y = box->top - (rated ? 32 : 12);
    Phrase label;
    TEXT_SET(label.text, wire->label);
    if (wire->slowed && verdict > VERDICT_PASS) {
        TEXT_APPEND(label.text, " only");
        put_chip(diagram, box->x, y - 6, verdict, label.text);
    } else {
        TEXT_APPEND(label.text, "%s", wire->slowed ? " ↓" : "");
        put_label(diagram->out, "halo", box->x, y, label.text);
    }
    if (rated && html_verdict_of(wire->worst) > VERDICT_PASS)
        put_chip(diagram, box->x, box->top - 16, verdict, html_outcome(wire->worst).text);
    else if (rated)
        put_label(diagram->out, "halo strong", box->x, box->top - 14, html_outcome(wire->worst).text);
}

/* The ends of arcs are spread along each box, the longest furthest back, so that they do not run together. */
static void put_arc(Diagram *diagram, const Pairing *pairing)
{
    const Box *a = &diagram->boxes[pairing->first];
    const Box *b = &diagram->boxes[pairing->second];
    if (a->x > b->x)
        SWAP(a, b);
    int inset = a->width * 2 / 5 - a->width * 2 / 5 * (b->x - a->x) / diagram->width;
    int y = a->top + a->height;
    int pull = y + arc_depth(diagram, pairing) * 4 / 3;
    fprintf(diagram->out, "<path class=\"arc %s\" d=\"M%d %dC%d %d %d %d %d %d\"/>\n",
            html_verdict_class(verdict_of(&pairing->wire)), a->x + inset, y, a->x + inset, pull, b->x - inset,
            pull, b->x - inset, y);
}

static void label_arc(Diagram *diagram, const Pairing *pairing)
{
    const Box *a = &diagram->boxes[pairing->first];
    const Box *b = &diagram->boxes[pairing->second];
    const Result *worst = pairing->wire.worst;
    if (verdict_of(&pairing->wire) <= VERDICT_PASS || !worst)
        return;
    Phrase text;
    TEXT_FORMAT(text.text, "%s %d %s %d, %s: %s", joins_gpus(diagram, pairing) ? "GPU" : "CPU",
                worst->transfer.src, worst->transfer.two_way ? "and" : "to", worst->transfer.dst,
                pairing->wire.label, html_outcome(worst).text);
    put_chip(diagram, (a->x + b->x) / 2, a->top + a->height + arc_depth(diagram, pairing),
             verdict_of(&pairing->wire), text.text);
}

/* Its own link, its own memory, or a finding about it alone. */
static ResultVerdict piece_verdict(const Diagram *diagram, int at)
{
    const Report *report = diagram->report;
    const Piece *piece = &diagram->wiring.pieces[at];
    if (piece->kind == PIECE_ABSENT_GPU)
        return report->machine.absent_gpus[piece->item].hidden ? VERDICT_NONE : VERDICT_FAIL;
    ResultVerdict verdict = MAX(verdict_of(&piece->uplink), verdict_of(&piece->memory));
    for (const Finding *finding = report->findings; finding < report->findings + report->finding_count;
         finding++)
        if (finding->device_count == 1 && diagram->wiring.piece_of[finding->devices[0]] == at &&
            finding->severity > SEVERITY_INFO)
            verdict = MAX(verdict, severity_verdict(finding->severity));
    return verdict > VERDICT_PASS ? verdict : VERDICT_NONE;
}

static Phrase piece_remark(const Machine *machine, const Piece *piece)
{
    Phrase remark = {""};
    if (piece->kind == PIECE_ABSENT_GPU)
        TEXT_SET(remark.text, machine->absent_gpus[piece->item].hidden ? "hidden" : "missing");
    else if (verdict_of(&piece->memory) > VERDICT_PASS)
        TEXT_FORMAT(remark.text, "within: %.12s", html_outcome(piece->memory.worst).text);
    else if (machine->devices[piece->item].busy)
        TEXT_SET(remark.text, "in use");
    else if (machine->devices[piece->item].hive)
        TEXT_FORMAT(remark.text, "hive %s", topo_hive_name(machine, machine->devices[piece->item].hive).text);
    else
        TEXT_FORMAT(remark.text, "%.14s", machine->devices[piece->item].gfx);
    return remark;
}

static void put_piece(const Diagram *diagram, int at)
{
    static Names classes = {[PIECE_SOCKET] = "socket",         [PIECE_CPU] = "box",
                            [PIECE_SWITCH] = "box minor",      [PIECE_GPU] = "box",
                            [PIECE_ABSENT_GPU] = "box absent", [PIECE_NIC] = "box minor"};
    FILE *out = diagram->out;
    const Piece *piece = &diagram->wiring.pieces[at];
    Box box = diagram->boxes[at];
    bool minor = piece->kind == PIECE_SOCKET || piece->kind == PIECE_SWITCH || piece->kind == PIECE_NIC;
    put_rectangle(out, classes[piece->kind], piece_verdict(diagram, at), box);
    put_label(out, minor ? "" : "name", box.x, box.top + 17, piece->name);
    if (box.height != GPU_HEIGHT)
        return;
    put_label(out, "", box.x, box.top + 33, piece->bdf);
    put_label(out, "", box.x, box.top + 48, piece_remark(&diagram->report->machine, piece).text);
}

/* Graver links are drawn later, so that nothing covers them, and labelled earlier, while there is room. */
static void put_links(Diagram *diagram, ResultVerdict verdict, bool labels)
{
    const Wiring *wiring = &diagram->wiring;
    for (int i = 0; i < wiring->piece_count; i++)
        if (wiring->pieces[i].pci && verdict_of(&wiring->pieces[i].uplink) == verdict)
            (labels ? label_uplink : put_uplink)(diagram, i);
    for (const Pairing *pairing = wiring->pairings; pairing < wiring->pairings + wiring->pairing_count;
         pairing++)
        if (is_drawn(diagram, pairing) && verdict_of(&pairing->wire) == verdict)
            (labels ? label_arc : put_arc)(diagram, pairing);
}

static void put_caption(const Diagram *diagram)
{
    const Machine *machine = &diagram->report->machine;
    const Wiring *wiring = &diagram->wiring;
    FILE *out = diagram->out;
    fputs("<figcaption>", out);
    for (int i = 0; i < machine->device_count; i++)
        if (i == 0 || strcmp(machine->devices[i].name, machine->devices[i - 1].name) != 0) {
            fputs("<span>", out);
            html_text(out, "%s", machine->devices[i].name);
            fputs("</span>", out);
        }
    const Pairing *direct = nullptr;
    for (int i = 0; i < wiring->pairing_count; i++)
        direct = wiring->pairings[i].direct && joins_gpus(diagram, &wiring->pairings[i])
                     ? &wiring->pairings[i]
                     : direct;
    if (direct)
        fprintf(out, "<span>Arcs are %s links.</span>", direct->wire.type == LINK_XGMI ? "xGMI" : "NVLink");
    bool slowed = false;
    for (const Piece *piece = wiring->pieces; piece < wiring->pieces + wiring->piece_count; piece++)
        slowed |= piece->uplink.slowed && verdict_of(&piece->uplink) <= VERDICT_PASS;
    if (slowed)
        fputs("<span>↓ is below what both ends can do, as an idle link may be.</span>", out);
    if (diagram->report->result_count > 0)
        fputs("<span>Green passed; grey was not judged.</span>", out);
    fputs("</figcaption>", out);
}

void html_diagram(FILE *out, const Report *report)
{
    if (report->machine.device_count == 0)
        return;
    Diagram diagram = {out, report, .wiring = wiring_make(report)};
    diagram.boxes = allocate((size_t)diagram.wiring.piece_count, sizeof(Box));
    lay_out(&diagram);
    fprintf(out,
            "<figure id=diagram><div class=scroll><svg viewBox=\"0 0 %d %d\" "
            "style=\"max-width:%dpx;min-width:%.0fpx\" "
            "role=img aria-label=\"How the machine is wired\">\n",
            diagram.width, diagram.height, diagram.width, diagram.width * SHRINK_MOST);
    for (int i = 0; i < diagram.wiring.piece_count; i++)
        put_piece(&diagram, i);
    for (ResultVerdict verdict = VERDICT_NONE; verdict <= VERDICT_FAIL; verdict++)
        put_links(&diagram, verdict, false);
    for (ResultVerdict verdict = VERDICT_FAIL; verdict >= VERDICT_NONE; verdict--)
        put_links(&diagram, verdict, true);
    fputs("</svg></div>", out);
    put_caption(&diagram);
    fputs("</figure>\n", out);
    free(diagram.boxes);
    wiring_free(&diagram.wiring);
}
