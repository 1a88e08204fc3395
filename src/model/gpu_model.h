/* What is known of each model of AMD GPU that the machine itself does not say. */
#pragma once

#include "model/machine.h"

typedef struct GpuModel {
    int first_id; /* a range of PCI device IDs */
    int last_id;
    const char *name;
    const char *gfx; /* "" for a chip that the compute driver does not take */
    bool integrated;
    double xgmi_link_gb_s;   /* one link, one way, before protocol overhead; 0 without xGMI */
    int xgmi_links;          /* the most that can join two of them */
    bool xgmi_mesh;          /* those links are divided evenly among the other members of the hive */
    double xgmi_usable_gb_s; /* what a kernel's copy gets from one healthy link; 0 if that is not known */
    double engine_gb_s; /* the most that one copy engine moves; 0 if no link has been seen to outrun it */
    double pcie_share;  /* of a host link's raw rate, for a chip that gets less than most; else 0 */
} GpuModel;

/* nullptr for a model that is not in the table. */
const GpuModel *gpu_model_find(int vendor_id, int device_id);

/* How many xGMI links join the GPU to the link's other end. One if that is unknown or the path is routed. */
int gpu_model_xgmi_links(const Device *gpu, const Link *link);

/* Whether every GPU with this processor shares the host's memory. */
bool gfx_is_integrated(const char *gfx);

/* The first ROCm whose runtime accepts the processor, "5.7"; nullptr if 5.2 does, or if it is not known. */
const char *gfx_first_rocm(const char *gfx);

/* Sets every link's limit_gb_s from the PCI paths and the table. Links of other types are left alone. */
void machine_set_limits(Machine *machine);
