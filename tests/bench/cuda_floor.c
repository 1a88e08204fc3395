/* The least that any CUDA program does: open the driver, make a context, and exit. */
#include <cuda.h>
#include <dlfcn.h>
#include <stdio.h>

int main()
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library) {
        fprintf(stderr, "cuda-floor: %s\n", dlerror());
        return 1;
    }
    typeof(cuInit) *start = dlsym(library, "cuInit");
    typeof(cuDevicePrimaryCtxRetain) *make_context = dlsym(library, "cuDevicePrimaryCtxRetain");
    CUcontext context;
    if (start(0) != CUDA_SUCCESS || make_context(&context, 0) != CUDA_SUCCESS) {
        fputs("cuda-floor: cannot open the first GPU\n", stderr);
        return 1;
    }
    return 0;
}
