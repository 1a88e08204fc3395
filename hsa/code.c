#include "hsa/code.h"

#include "kernels/embedded.h"
#include "kernels/host.h"

#include <stdlib.h>
#include <string.h>

extern const Embedded amd_code_objects[];

static_assert(sizeof(KernelArgs) <= ARGUMENT_SLOT_BYTES, "the arguments fit their slot");

static const Embedded *find_object(const char *gfx)
{
    for (const Embedded *object = amd_code_objects; object->name; object++)
        if (strcmp(object->name, gfx) == 0)
            return object;
    return nullptr;
}

bool code_is_built_for(const char *gfx)
{
    return find_object(gfx) != nullptr;
}

static hsa_status_t find_kernel(const Runtime *api, const Agent *agent, KernelId id)
{
    char name[64];
    TEXT_FORMAT(name, "%s.kd", kernel_symbol(id));
    hsa_executable_symbol_t symbol = {};
    hsa_status_t status =
        api->executable_get_symbol_by_name(agent->code->executable, name, &agent->handle, &symbol);

    Kernel *kernel = &agent->code->kernels[id];
    uint32_t argument_bytes = 0;
    uint32_t scratch_bytes = 0;
    const struct {
        hsa_executable_symbol_info_t attribute;
        void *value;
    } facts[] = {
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, &kernel->object},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE, &kernel->group_bytes},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_KERNARG_SEGMENT_SIZE, &argument_bytes},
        {HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &scratch_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(facts) && status == HSA_STATUS_SUCCESS; i++)
        status = api->executable_symbol_get_info(symbol, facts[i].attribute, facts[i].value);
    if (status == HSA_STATUS_SUCCESS && (scratch_bytes || argument_bytes > ARGUMENT_SLOT_BYTES))
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
    return status;
}

static hsa_status_t load_object(const Runtime *api, const Agent *agent, const Embedded *object)
{
    Code *code = agent->code;
    hsa_status_t status =
        api->code_object_reader_create_from_memory(object->data, object->bytes, &code->reader);
    if (status == HSA_STATUS_SUCCESS)
        status =
            api->executable_create_alt(agent->full_profile ? HSA_PROFILE_FULL : HSA_PROFILE_BASE,
                                       HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, nullptr, &code->executable);
    if (status == HSA_STATUS_SUCCESS)
        status = api->executable_load_agent_code_object(code->executable, agent->handle, code->reader,
                                                        nullptr, nullptr);
    if (status == HSA_STATUS_SUCCESS)
        status = api->executable_freeze(code->executable, nullptr);
    for (int id = 0; id < KERNEL_COUNT && status == HSA_STATUS_SUCCESS; id++)
        status = find_kernel(api, agent, (KernelId)id);
    return status;
}

bool code_load(Rocr *rocr, int gpu, Error *error)
{
    Agent *agent = &rocr->agents[gpu];
    Device *device = &rocr->machine->devices[gpu];
    if (agent->code)
        return true;
    const Embedded *object = find_object(device->gfx);
    if (!object)
        return error_set(error, "this build has no kernels for %s; build with a clang that knows it",
                         device->gfx);
    if (!device->has_kernels)
        return error_set(error, "the ROCm runtime rejects the kernels for %s", device->gfx);
    if (rocr->gate_closed)
        return error_set(error, "kernels cannot be loaded behind a closed gate");

    agent->code = allocate(1, sizeof(Code));
    hsa_status_t status = load_object(&rocr->api, agent, object);
    if (status != HSA_STATUS_SUCCESS) {
        code_unload(rocr, gpu);
        device->has_kernels = status == HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    return runtime_check(&rocr->api, status, "load the kernels", error);
}

void code_unload(Rocr *rocr, int gpu)
{
    Code *code = rocr->agents[gpu].code;
    if (code && code->executable.handle)
        rocr->api.executable_destroy(code->executable);
    if (code && code->reader.handle)
        rocr->api.code_object_reader_destroy(code->reader);
    free(code);
    rocr->agents[gpu].code = nullptr;
}
