/* Writing the files of the simulated machine. Paths are relative to the folder that stands for its /. */
#pragma once

#include "base/error.h"

#include <stdint.h>

#define KFD_PROCESSES "sys/devices/virtual/kfd/kfd/proc"

/* The processes of the busy fault are numbered from here, above any that Linux gives out. */
#define FIRST_BUSY_PID 4194304

typedef struct Folder {
    char path[320];
} Folder;

void tree_open(const char *root);

/* False if anything since tree_open has failed. */
bool tree_close(Error *error);

/* Removes a folder, given by its real path, and all in it. Needs no open tree. */
void tree_remove(const char *path);

/* Makes the folder, and those above it. Without a parent it starts from the root. */
[[gnu::format(printf, 2, 3)]]
Folder folder_make(const Folder *parent, const char *format, ...);

/* Writes over a file that exists and then cuts it, so that a reader never finds it empty. */
[[gnu::format(printf, 3, 4)]]
void folder_write(const Folder *folder, const char *name, const char *format, ...);

/* A relative symbolic link, as sysfs makes them. */
void folder_link(const Folder *folder, const char *name, const Folder *target);

/* A character device that anyone may open. */
void folder_device(const Folder *folder, const char *name);

const char *folder_name(const Folder *folder);

/* In a process's folder under KFD_PROCESSES. */
void folder_write_vram(const Folder *process, uint32_t gpu_id, uint64_t bytes);
void folder_write_queue(const Folder *process, uint32_t gpu_id, uint32_t id);

/* The counters of a PCI function whose link has had to send this many packets again. */
void folder_write_corrected_errors(const Folder *function, unsigned count);
