/* An OpenCL layer (cl_loader_layers) that says when it sees a launch. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_layer.h>
#include <stdio.h>

static const cl_icd_dispatch* below;

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t* offset, const size_t* work_items, const size_t* group,
                     cl_uint waits, const cl_event* wait_list, cl_event* event) {
  fputs("layer saw a launch\n", stderr);
  return below->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, work_items, group, waits,
                                       wait_list, event);
}

/* NOLINTBEGIN(readability-*) */
cl_int clGetLayerInfo(cl_layer_info name, size_t room, void* value, size_t* size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (size != NULL) *size = sizeof version;
  if (value != NULL && room >= sizeof version) *(cl_layer_api_version*)value = version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  static const cl_icd_dispatch table = {.clEnqueueNDRangeKernel = launch};
  const cl_uint known = sizeof table / sizeof(void*);
  below = target;
  *own_entries = entries < known ? entries : known;
  *own = &table;
  return CL_SUCCESS;
}
/* NOLINTEND(readability-*) */
