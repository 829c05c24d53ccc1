// The least that a CUDA program can do: load the driver, create a context and exit.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *found(void *address) {
    if (address) return address;
    fprintf(stderr, "error: %s\n", dlerror());
    exit(1);
}

static void check(int status, const char *call) {
    if (status == 0) return;
    fprintf(stderr, "error: %s returned %d\n", call, status);
    exit(1);
}

int main(void) {
    void *driver = found(dlopen("libcuda.so.1", RTLD_LAZY));
    int (*init)(unsigned) = found(dlsym(driver, "cuInit"));
    int (*get_device)(int *, int) = found(dlsym(driver, "cuDeviceGet"));
    int (*retain)(void **, int) = found(dlsym(driver, "cuDevicePrimaryCtxRetain"));
    int (*set_current)(void *) = found(dlsym(driver, "cuCtxSetCurrent"));

    int device;
    void *context;
    check(init(0), "cuInit");
    check(get_device(&device, 0), "cuDeviceGet");
    check(retain(&context, device), "cuDevicePrimaryCtxRetain");
    check(set_current(context), "cuCtxSetCurrent");
    return 0;
}
