"""One process of GPU load, through the CUDA driver API: `load.py MEMORY_MIB BUSY_RATIO`.

It prints one line of JSON when it is working or has failed, and ends when its input closes.
"""

import ctypes
import json
import select
import sys
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_ubyte, c_uint, c_uint64, c_void_p

# The period is much shorter than the driver's sample, so that every sample sees the same load.
PERIOD_SECONDS = 0.02
# Each period copies this much to the card, so that PCIe traffic has a direction.
COPY_BYTES = 4 * 2**20
THREADS_PER_BLOCK = 256
BLOCKS_PER_MULTIPROCESSOR = 2
MULTIPROCESSOR_COUNT = 16  # CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT

# The kernel does arithmetic until the card's own clock has advanced by `nanoseconds`, so it
# takes as long on any card. The driver compiles it for Maxwell and everything later.
PTX = b"""
.version 6.0
.target sm_50
.address_size 64

.visible .entry spin(.param .u64 results, .param .u64 nanoseconds)
{
    .reg .pred %again;
    .reg .u32 %step, %thread;
    .reg .u64 %address, %length, %start, %now;
    .reg .f32 %value;

    ld.param.u64 %address, [results];
    ld.param.u64 %length, [nanoseconds];
    cvta.to.global.u64 %address, %address;
    mov.u32 %thread, %tid.x;
    mad.wide.u32 %address, %thread, 4, %address;
    cvt.rn.f32.u32 %value, %thread;
    mov.u64 %start, %globaltimer;
ROUND:
    mov.u32 %step, 0;
STEP:
    fma.rn.f32 %value, %value, 0f3F7FFF00, 0f3F800000;
    add.u32 %step, %step, 1;
    setp.lt.u32 %again, %step, 1024;
    @%again bra STEP;
    mov.u64 %now, %globaltimer;
    sub.u64 %now, %now, %start;
    setp.lt.u64 %again, %now, %length;
    @%again bra ROUND;
    st.global.f32 [%address], %value;
    ret;
}
"""

# These are the exported names. The names without _v2 take 32-bit sizes and addresses.
SIGNATURES = {
    "cuInit": (c_uint,),
    "cuGetErrorName": (c_int, POINTER(c_char_p)),
    "cuDeviceGet": (POINTER(c_int), c_int),
    "cuDeviceGetAttribute": (POINTER(c_int), c_int, c_int),
    "cuDevicePrimaryCtxRetain": (POINTER(c_void_p), c_int),
    "cuCtxSetCurrent": (c_void_p,),
    "cuCtxSynchronize": (),
    "cuMemAlloc_v2": (POINTER(c_uint64), c_size_t),
    "cuMemsetD8_v2": (c_uint64, c_ubyte, c_size_t),
    "cuMemcpyHtoD_v2": (c_uint64, c_void_p, c_size_t),
    "cuModuleLoadData": (POINTER(c_void_p), c_void_p),
    "cuModuleGetFunction": (POINTER(c_void_p), c_void_p, c_char_p),
    "cuLaunchKernel": (c_void_p, *[c_uint] * 7, c_void_p, POINTER(c_void_p), POINTER(c_void_p)),
}


class CudaError(Exception):
    pass


class Cuda:
    def __init__(self):
        self._library = ctypes.CDLL("libcuda.so.1")
        for name, arguments in SIGNATURES.items():
            getattr(self._library, name).argtypes = arguments

    def __call__(self, name, *arguments):
        if code := getattr(self._library, name)(*arguments):
            text = c_char_p()
            self._library.cuGetErrorName(code, byref(text))
            raise CudaError(f"{name} gave {(text.value or b'error').decode()} ({code})")


def prepare(memory_bytes, busy_seconds):
    """Takes the memory, and returns a function that does one period's work."""
    cuda = Cuda()
    device, multiprocessors, memory = c_int(), c_int(), c_uint64()
    context, module, kernel = c_void_p(), c_void_p(), c_void_p()
    cuda("cuInit", 0)
    cuda("cuDeviceGet", byref(device), 0)
    cuda("cuDeviceGetAttribute", byref(multiprocessors), MULTIPROCESSOR_COUNT, device)
    cuda("cuDevicePrimaryCtxRetain", byref(context), device)
    cuda("cuCtxSetCurrent", context)
    cuda("cuMemAlloc_v2", byref(memory), memory_bytes)
    cuda("cuMemsetD8_v2", memory, 0, memory_bytes)
    cuda("cuModuleLoadData", byref(module), PTX)
    cuda("cuModuleGetFunction", byref(kernel), module, b"spin")
    nanoseconds = c_uint64(round(busy_seconds * 1e9))
    source = ctypes.create_string_buffer(COPY_BYTES)
    grid = (multiprocessors.value * BLOCKS_PER_MULTIPROCESSOR, 1, 1)
    block = (THREADS_PER_BLOCK, 1, 1)

    def work():
        parameters = (c_void_p * 2)(ctypes.addressof(memory), ctypes.addressof(nanoseconds))
        cuda("cuMemcpyHtoD_v2", memory, source, COPY_BYTES)
        cuda("cuLaunchKernel", kernel, *grid, *block, 0, None, parameters, None)
        cuda("cuCtxSynchronize")

    return work


def main(memory_mib, busy_ratio):
    try:
        work = prepare(memory_mib * 2**20, busy_ratio * PERIOD_SECONDS)
        work()
        print(json.dumps({"problem": ""}), flush=True)
        while not select.select([sys.stdin], [], [], (1 - busy_ratio) * PERIOD_SECONDS)[0]:
            work()
    except (OSError, AttributeError, CudaError) as error:
        print(json.dumps({"problem": str(error)}), flush=True)
        sys.exit(1)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
