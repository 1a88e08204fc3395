#include "system/busy.h"

#include <stdlib.h>
#include <string.h>

#define PROCESSES "sys/class/kfd/kfd/proc"

typedef struct Uses {
    int64_t *gpu_ids;
    int count;
} Uses;

static void add_use(Uses *uses, int64_t gpu_id)
{
    for (int i = 0; i < uses->count; i++)
        if (uses->gpu_ids[i] == gpu_id)
            return;
    if (gpu_id != UNKNOWN)
        *APPEND(uses->gpu_ids, uses->count) = gpu_id;
}

/* A process has a vram_ file for every GPU that it could use; only memory or a queue shows that it does. */
static void read_uses(const Folder *process, Uses *uses)
{
    Listing listing;
    folder_list(process, &listing);
    for (int i = 0; i < listing.count; i++) {
        int gpu_id = numbered_name(listing.names[i], "vram_");
        if (gpu_id != UNKNOWN && folder_number(process, listing.names[i]) > 0)
            add_use(uses, gpu_id);
    }
    listing_free(&listing);

    Folder queues = folder_enter(process, "queues");
    folder_list(&queues, &listing);
    for (int i = 0; i < listing.count; i++) {
        Folder queue = folder_enter(&queues, "%s", listing.names[i]);
        add_use(uses, folder_number(&queue, "gpuid"));
    }
    listing_free(&listing);
}

static bool share_a_reset(const KfdNode *a, const KfdNode *b)
{
    return strcmp(a->bdf, b->bdf) == 0 || (a->hive && a->hive == b->hive);
}

/* A node has one link to its CPU and one to each other member of its hive, hidden or not. */
static bool has_hidden_relatives(const Kfd *kfd, const KfdNode *node)
{
    int seen = 0;
    for (int i = 0; i < kfd->node_count; i++)
        seen += kfd_is_gpu(&kfd->nodes[i]) && share_a_reset(node, &kfd->nodes[i]);
    return kfd->denied_count > 0 && seen < node->io_link_count;
}

static bool disturbs(const Kfd *kfd, int64_t gpu_id, const KfdNode *node)
{
    for (int i = 0; i < kfd->node_count; i++)
        if (kfd_is_gpu(&kfd->nodes[i]) && kfd->nodes[i].gpu_id == gpu_id)
            return share_a_reset(node, &kfd->nodes[i]);
    return has_hidden_relatives(kfd, node);
}

bool busy_list_users(const Folder *root, Pids *pids)
{
    Folder processes = folder_enter(root, PROCESSES);
    Listing listing;
    bool listed = folder_list(&processes, &listing);
    *pids = (Pids){};
    for (int i = 0; i < listing.count; i++)
        *APPEND(pids->items, pids->count) = numbered_name(listing.names[i], "");
    listing_free(&listing);
    return listed;
}

void busy_mark(const Folder *root, const Kfd *kfd, const Pids *users, Machine *machine)
{
    Uses uses = {};
    for (int i = 0; i < users->count; i++) {
        Folder process = folder_enter(root, PROCESSES "/%d", users->items[i]);
        read_uses(&process, &uses);
    }
    for (int i = 0; i < machine->device_count; i++) {
        Device *gpu = &machine->devices[i];
        const KfdNode *node = gpu->kind == DEVICE_GPU ? kfd_find(kfd, gpu) : nullptr;
        if (node)
            gpu->busy = false;
        for (int k = 0; node && k < uses.count; k++)
            gpu->busy |= disturbs(kfd, uses.gpu_ids[k], node);
    }
    free(uses.gpu_ids);
}

bool busy_mark_all_but(const Folder *root, const Kfd *kfd, int driver_pid, Machine *machine)
{
    Pids users;
    if (!busy_list_users(root, &users))
        return false;
    for (int i = 0; i < users.count; i++)
        if (users.items[i] == driver_pid)
            users.items[i] = users.items[--users.count];
    busy_mark(root, kfd, &users, machine);
    free(users.items);
    return true;
}
