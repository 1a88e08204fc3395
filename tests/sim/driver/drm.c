/* The few calls that ROCr and its thunk make to libdrm. All of a machine's GPUs answer as its first does. */
#include "driver/process.h"
#include "driver/timeline.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <xf86drm.h>

struct amdgpu_device {
    int fd;
    Phrase name;
};

EXPORT int drmOpenRender(int minor)
{
    Phrase path;
    TEXT_FORMAT(path.text, "/dev/dri/renderD%d", minor);
    return open(path.text, O_RDWR | O_CLOEXEC);
}

EXPORT int drmClose(int fd)
{
    return close(fd);
}

EXPORT int amdgpu_device_initialize(int fd, uint32_t *major, uint32_t *minor, amdgpu_device_handle *device)
{
    *major = 3;
    *minor = 49;
    *device = allocate(1, sizeof **device);
    **device = (struct amdgpu_device){fd, world_gpu_name(shared_world(), &shared_machine()->cards[0])};
    return 0;
}

EXPORT int amdgpu_device_deinitialize(amdgpu_device_handle device)
{
    free(device);
    return 0;
}

EXPORT int amdgpu_device_get_fd(amdgpu_device_handle device)
{
    return device->fd;
}

EXPORT const char *amdgpu_get_marketing_name(amdgpu_device_handle device)
{
    return device->name.text;
}

EXPORT int amdgpu_query_gpu_info(amdgpu_device_handle, struct amdgpu_gpu_info *info)
{
    const GpuModel *model = &shared_machine()->cards[0].model;
    *info = (struct amdgpu_gpu_info){
        .family_id = model->gfx_version >= 100000 ? AMDGPU_FAMILY_NV : AMDGPU_FAMILY_AI,
        .ids_flags = model->integrated ? AMDGPU_IDS_FLAGS_FUSION : 0,
        .gpu_counter_freq = 1000000 / TICK_NS,
    };
    return 0;
}
