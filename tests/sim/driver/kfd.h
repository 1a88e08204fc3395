/* The way in to /dev/kfd: its ioctls, and mappings of the offsets that they give out. */
#pragma once

/* Whether this process was forked from one that had the GPUs open. */
bool kfd_belongs_to_parent();
