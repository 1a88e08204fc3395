/* What a diagram of the machine shows, in no format: its parts as a tree, and how each link has fared. */
#pragma once

#include "model/report.h"

typedef struct Wire {
    LinkType type;  /* LINK_NONE where a part is simply within its parent */
    char label[24]; /* "Gen4 x16", "xGMI x4", "integrated"; empty if nothing is known */
    PcieLink capable;
    bool slowed;           /* as read, below what both its ends can do; an idle link may be */
    ResultVerdict verdict; /* the gravest of the results and findings that bear on it */
    const Result *worst;   /* the result to quote for it, or nullptr */
} Wire;

typedef enum PieceKind {
    PIECE_SOCKET, /* a root; one without a device holds what is on no known NUMA node */
    PIECE_CPU,
    PIECE_SWITCH,
    PIECE_GPU, /* a package, unless the report is by partition */
    PIECE_ABSENT_GPU,
    PIECE_NIC,
} PieceKind;

typedef struct Piece {
    PieceKind kind;
    int parent; /* UNKNOWN for a socket */
    int end;    /* what hangs from it is the pieces after it and before this one */
    int depth;
    int item;           /* its index among the devices, the absent GPUs or the NICs; UNKNOWN for a switch */
    char name[32];      /* "Socket 0", "CPU 1", "Switch", "GPU 2-9" */
    const char *bdf;    /* "" for a socket or a CPU */
    const PciPath *pci; /* a path through it, or nullptr */
    int upper;          /* the hop of that path at the upper end of `uplink` */
    Wire uplink;
    Wire memory; /* copies within it */
} Piece;

/* Two GPUs, or two CPU nodes, by their places among the pieces. */
typedef struct Pairing {
    int first;
    int second;
    bool direct; /* a cable or trace of its own: xGMI through no third GPU, or NVLink */
    Wire wire;
} Pairing;

/* It points into the report, and holds until that changes. */
typedef struct Wiring {
    Piece *pieces; /* each before all that hangs from it */
    int piece_count;
    int *piece_of;     /* for each device */
    Pairing *pairings; /* every pair, once */
    int pairing_count;
    int *pairing_of; /* a square matrix over the devices; UNKNOWN for a pair that has none */
    int device_count;
} Wiring;

/* A hive is the GPU pieces whose devices have one `hive`; topo_hive_name names it. */
Wiring wiring_make(const Report *report);
void wiring_free(Wiring *wiring);

/* nullptr unless the devices are of one kind and in different pieces. */
Pairing *wiring_pairing(const Wiring *wiring, int device, int other);

/* Whether `result` says more of a link than `other` (or nullptr): graver, plainer, larger, slower. */
bool result_is_more_telling(const Result *result, const Result *other);
