/* Prints the best GB/s of the CUDA runtime's 3D memset, at its own pitch, queued as in hipPerfMemset. */
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define SIDE 1024
#define SLICES 10
#define FILLS 100
#define SAMPLES 5

static void check(cudaError_t status)
{
    if (status == cudaSuccess)
        return;
    fprintf(stderr, "cuda-memset3d: %s\n", cudaGetErrorString(status));
    exit(EXIT_FAILURE);
}

static double now_ns()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main()
{
    struct cudaExtent extent = {SIDE, SIDE, SLICES};
    struct cudaPitchedPtr block;
    cudaStream_t stream;
    check(cudaMalloc3D(&block, extent));
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    double best_gb_s = 0;
    for (int sample = 0; sample < SAMPLES; sample++) {
        double start_ns = now_ns();
        for (int i = 0; i < FILLS; i++)
            check(cudaMemset3DAsync(block, 0x42, extent, stream));
        check(cudaStreamSynchronize(stream));
        double gb_s = (double)SIDE * SIDE * SLICES * FILLS / (now_ns() - start_ns);
        best_gb_s = gb_s > best_gb_s ? gb_s : best_gb_s;
    }
    printf("%.1f\n", best_gb_s);
    return EXIT_SUCCESS;
}
