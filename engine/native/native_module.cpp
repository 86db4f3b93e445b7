// The entry of libgfnprof_native.so. Loading LibTorch takes half a second and 130 MB, which only training needs.

#include "backends/backend.h"

extern "C" gfnprof::InProcessBackend* gfnprofMakeNativeBackend() {
    return gfnprof::makeNativeBackend().release();
}
