/* Links libcuda, launches COUNT empty kernels, and prints the nanoseconds that each took.
 *
 *     launcher COUNT [fake]
 *
 * With `fake` it passes no kernel, which the simulated driver takes as nothing to do. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* NOLINTBEGIN(readability-identifier-naming) */
int cuInit(unsigned flags);
int cuDevicePrimaryCtxRetain(void** context, int device);
int cuCtxSetCurrent(void* context);
int cuCtxSynchronize(void);
int cuModuleLoadDataEx(void** module, const char* image, unsigned options, void* names,
                       void* values);
int cuModuleGetFunction(void** function, void* module, const char* name);
int cuLaunchKernel(void* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                   unsigned y, unsigned z, unsigned shared, void* stream, void** arguments,
                   void** extra);
/* NOLINTEND(readability-identifier-naming) */

static double nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

int main(int argc, char** argv) {
  const char* ptx =
      ".version 6.0\n.target sm_35\n.address_size 64\n.visible .entry idle() { ret; }\n";
  const long count = argc > 1 ? atol(argv[1]) : 1;
  void* context = NULL;
  void* module = NULL;
  void* function = NULL;
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
      cuModuleLoadDataEx(&module, ptx, 0, NULL, NULL) ||
      cuModuleGetFunction(&function, module, "idle")) {
    return 1;
  }
  const double began = nanoseconds();
  for (long i = 0; i < count; ++i) {
    if (cuLaunchKernel(argc > 2 ? NULL : function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL)) return 1;
  }
  printf("%.1f\n", (nanoseconds() - began) / (double)count);
  return cuCtxSynchronize();
}
