#include "driver/users.h"

#include "driver/process.h"
#include "world/tree.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

static Folder open_own_entry()
{
    tree_open(process_root());
    return folder_make(nullptr, KFD_PROCESSES "/%d", getpid());
}

void users_note_vram(int gpu, uint64_t bytes)
{
    Folder own = open_own_entry();
    folder_write_vram(&own, shared_machine()->nodes[gpu].gpu_id, bytes);
    process_close_tree();
}

void users_add_queue(int gpu, uint32_t id)
{
    Folder own = open_own_entry();
    folder_write_queue(&own, shared_machine()->nodes[gpu].gpu_id, id);
    process_close_tree();
}

void users_remove_queue(uint32_t id)
{
    Folder queue;
    TEXT_FORMAT(queue.path, "%s/" KFD_PROCESSES "/%d/queues/%u", process_root(), getpid(), id);
    tree_remove(queue.path);
}

void users_remove_dead(const char *list_path)
{
    DIR *list = opendir(list_path);
    if (!list)
        return;
    for (const struct dirent *entry; (entry = readdir(list));) {
        long pid = strtol(entry->d_name, nullptr, 10);
        Folder path;
        /* A process that has ended has no program, even before its parent has waited for it. */
        TEXT_FORMAT(path.path, "/proc/%ld/exe", pid);
        if (pid <= 0 || pid >= FIRST_BUSY_PID || access(path.path, F_OK) == 0)
            continue;
        TEXT_FORMAT(path.path, "%s/%ld", list_path, pid);
        tree_remove(path.path);
    }
    closedir(list);
}
