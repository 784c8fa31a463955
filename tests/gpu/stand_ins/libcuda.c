/* A stand-in for libcuda.so.1, which refuses what the real one would refuse.
 *
 * With -DWITH_CUDA_H, NVIDIA's header gives the exported names and checks every signature.
 * Each process writes "MIB PERCENT" to $STAND_IN_CARD/PID, and its PTX to $STAND_IN_CARD.ptx. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef WITH_CUDA_H
#include <cuda.h>
_Static_assert(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT == 16, "the attribute has another ID");
#else
typedef int CUresult, CUdevice, CUdevice_attribute;
typedef unsigned long long CUdeviceptr;
typedef void *CUcontext, *CUmodule, *CUfunction, *CUstream;
#define cuMemAlloc cuMemAlloc_v2
#define cuMemsetD8 cuMemsetD8_v2
#define cuMemcpyHtoD cuMemcpyHtoD_v2
#endif

/* All of these are above 32 bits, so that a narrow argument type shows. */
#define MEMORY 0x7f1200000000ULL
#define CONTEXT ((CUcontext)0x7f3400000000ULL)
#define MODULE ((CUmodule)0x7f5600000000ULL)
#define KERNEL ((CUfunction)0x7f7800000000ULL)
#define NEED(condition) if (!(condition)) return 1

static int initialised, current, announced;
static size_t allocated;
static unsigned long long pending_nanoseconds;

static void write_file(const char *path, const char *text) {
    char draft[4200];
    snprintf(draft, sizeof draft, "%s.draft%d", getenv("STAND_IN_CARD"), getpid());
    FILE *file = fopen(draft, "w");
    fputs(text, file);
    fclose(file);
    rename(draft, path);
}

CUresult cuGetErrorName(CUresult error, const char **name) {
    *name = error == 46 ? "CUDA_ERROR_DEVICE_UNAVAILABLE" : "CUDA_ERROR_INVALID_VALUE";
    return 0;
}
CUresult cuInit(unsigned flags) {
    const char *device = getenv("CUDA_VISIBLE_DEVICES");
    NEED(flags == 0 && device && strncmp(device, "GPU-", 4) == 0);
    initialised = 1;
    return 0;
}
CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    NEED(initialised && ordinal == 0);
    *device = 0;
    return 0;
}
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
    NEED(attribute == 16 && device == 0);
    *value = 132;
    return 0;
}
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    NEED(initialised && device == 0);
    *context = CONTEXT;
    return getenv("STAND_IN_PROHIBITED") ? 46 : 0;
}
CUresult cuCtxSetCurrent(CUcontext context) {
    NEED(context == CONTEXT);
    current = 1;
    return 0;
}
CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
    NEED(current && size);
    allocated = size;
    *address = MEMORY;
    return 0;
}
CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t size) {
    NEED(address == MEMORY && size <= allocated);
    return 0;
}
CUresult cuMemcpyHtoD(CUdeviceptr address, const void *source, size_t size) {
    NEED(address == MEMORY && size <= allocated && ((const char *)source)[size - 1] == 0);
    return 0;
}
CUresult cuModuleLoadData(CUmodule *module, const void *image) {
    char path[4200];
    NEED(current && strstr(image, ".entry spin("));
    snprintf(path, sizeof path, "%s.ptx", getenv("STAND_IN_CARD"));
    write_file(path, image);
    *module = MODULE;
    return 0;
}
CUresult cuModuleGetFunction(CUfunction *kernel, CUmodule module, const char *name) {
    NEED(module == MODULE && strcmp(name, "spin") == 0);
    *kernel = KERNEL;
    return 0;
}
CUresult cuLaunchKernel(CUfunction kernel, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **parameters, void **extra) {
    NEED(kernel == KERNEL && grid_x >= 132 && grid_y * grid_z * block_y * block_z == 1);
    NEED(block_x && block_x <= 1024 && !shared && !stream && !extra);
    NEED(*(CUdeviceptr *)parameters[0] == MEMORY);
    pending_nanoseconds = *(unsigned long long *)parameters[1];
    return 0;
}
CUresult cuCtxSynchronize(void) {
    char path[4200], text[64];
    NEED(current);
    if (!announced++) {
        snprintf(path, sizeof path, "%s/%d", getenv("STAND_IN_CARD"), getpid());
        snprintf(text, sizeof text, "%zu %llu", allocated >> 20, pending_nanoseconds / 200000);
        write_file(path, text);
    }
    usleep(pending_nanoseconds / 1000);
    return 0;
}
