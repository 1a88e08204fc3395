/* KFD's events: how a GPU wakes a waiting thread, and how it reports a fault or a reset. */
#pragma once

#include <linux/kfd_ioctl.h>
#include <stdint.h>

/* The ioctls. Each returns 0 or an errno. Waiting lets go of the driver's lock meanwhile. */
int event_create(struct kfd_ioctl_create_event_args *args);
int event_destroy(uint32_t id);
int event_set(uint32_t id, bool signalled);
int event_wait(struct kfd_ioctl_wait_events_args *args);

void event_raise_memory_fault(int gpu, uint64_t address);
void event_raise_reset(int gpu);
