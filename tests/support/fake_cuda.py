"""Stand-ins for NVIDIA's libraries, which take the real LibTorch and Kineto as far as they go without a GPU."""

import subprocess

ONLY_STARTS = "int cuInit(unsigned flags) { return 0; }\n"
# It has one GPU of 80 GB, of which $FREE_BYTES are free, and answers about memory only in a context.
DRIVER = (
    ONLY_STARTS
    + """
#include <stdlib.h>
#include <string.h>
static int retained, pushed;
int cuDriverGetVersion(int* version) { *version = 11040; return 0; }
int cuDeviceGet(int* device, int index) { *device = index; return 0; }
int cuDeviceGetName(char* name, int size, int device) { strcpy(name, "Test GPU"); return 0; }
int cuDeviceTotalMem_v2(size_t* total, int device) { *total = 80e9; return 0; }
int cuDevicePrimaryCtxRetain(void** context, int device) { *context = &retained; ++retained; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { if (pushed || --retained) abort(); return 0; }
int cuCtxPushCurrent_v2(void* context) { pushed = context == &retained; return !pushed; }
int cuCtxPopCurrent_v2(void** context) { pushed = 0; return 0; }
int cuMemGetInfo_v2(size_t* left, size_t* total) {
    *left = getenv("FREE_BYTES") ? atof(getenv("FREE_BYTES")) : 80e9;
    *total = 80e9;
    return !pushed;
}
"""
)
# torch believes in a GPU, and fails at its first use. Each process that tries leaves a file named by its id.
RUNTIME = """
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int cudaGetDeviceCount(int* count) { *count = 1; return 0; }
int cudaGetDeviceProperties_v2(void* properties, int device) {
    char name[4096];
    snprintf(name, sizeof name, "%s/used-gpu-%d", getenv("HOME"), getpid());
    fclose(fopen(name, "w"));
    return 209;  /* cudaErrorNoKernelImageForDevice */
}
"""


def compile_library(gfnprof, name, source):
    path = gfnprof.home / "fake" / name
    path.parent.mkdir(exist_ok=True)
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-pthread", "-x", "c", "-", "-o", path], input=source.encode(), check=True
    )
    return path


def install_driver(gfnprof, source=DRIVER):
    folder = compile_library(gfnprof, "libcuda.so.1", source).parent
    gfnprof.env["LD_LIBRARY_PATH"] = ":".join(filter(None, [str(folder), gfnprof.env.get("LD_LIBRARY_PATH")]))


def preload(gfnprof, source):
    gfnprof.env["LD_PRELOAD"] = str(compile_library(gfnprof, "libpreloaded.so", source))


def install_unusable_gpu(gfnprof):
    install_driver(gfnprof)
    preload(gfnprof, RUNTIME)


def users_of_gpu(gfnprof):
    return {int(path.name.rpartition("-")[2]) for path in gfnprof.home.glob("used-gpu-*")}
