// The CUDA calls that `gpulife trace` follows.
#include "cuda/tracing/cuda_hooks.hpp"
#include "traced_apis.hpp"

namespace gpulife::trace::cuda {
namespace {

using enum Activity;

constexpr TracedCall makes(std::string_view name, Activity activity, Object object,
                           void (*hook)(const Finished&) = nullptr) {
  return {name, activity, object, Change::creates, hook};
}

constexpr TracedCall allocates(std::string_view name,
                               void (*hook)(const Finished&) = created<Object::buffer>) {
  return makes(name, buffer, Object::buffer, hook);
}

// Asking for an entry point that this driver lacks is routine; a stub refuses everything.
constexpr TracedCall asks(std::string_view name, Word (*wrap)(const Arguments&, Word) = nullptr) {
  constexpr std::int32_t invalid_value = 1;
  constexpr std::int32_t not_found = 500;
  return {.name = name,
          .activity = discovery,
          .is_refusal =
              [](std::int32_t status) {
                return status != 0 && status != invalid_value && status != not_found;
              },
          .wrap_answer = wrap};
}

Word wrap_entry_point(const Arguments& arguments, Word status) {
  if (static_cast<std::int32_t>(status) != 0) return status;
  auto& entry = *as_pointer<Word>(arguments[1]);
  if (entry != 0) entry = wrapped(as_pointer<const char>(arguments[0]), entry);
  return status;
}

// With lazy loading, the first question about a kernel loads it. Libraries ask again before every
// launch, which takes no time.
template <int position>
constexpr TracedCall inspects(std::string_view name) {
  return does(name, kernel).about(position).only_if([](const Arguments& arguments) {
    return is_first_use(arguments[position]);
  });
}

// clang-format off
constexpr std::array calls{
    asks("cuGetProcAddress", wrap_entry_point),
    asks("cuDriverGetVersion"),
    does("cuInit", discovery, started),
    does("cuDeviceGetCount", discovery),
    does("cuDeviceGet", discovery),

    does("cuDevicePrimaryCtxRetain", context, primary_retained),
    makes("cuCtxCreate", context, Object::context, context_created),
    makes("cuGreenCtxCreate", context, Object::context, green_context_created),
    does("cuCtxEnablePeerAccess", context, worked_anywhere),
    makes("cuStreamCreate", queue, Object::queue, created<Object::queue>),
    makes("cuStreamCreateWithPriority", queue, Object::queue, created<Object::queue>),
    makes("cuGreenCtxStreamCreate", queue, Object::queue, green_stream_created),

    makes("cuModuleLoad", build, Object::program, module_file_loaded),
    makes("cuModuleLoadData", build, Object::program, module_loaded),
    makes("cuModuleLoadDataEx", build, Object::program, module_loaded),
    makes("cuModuleLoadFatBinary", build, Object::program, fat_binary_loaded),
    // The runtime loads these for every linked library, and leaves them to the end of the process.
    does("cuLibraryLoadData", build, library_loaded),
    does("cuLibraryLoadFromFile", build, library_file_loaded),
    does("cuLibraryGetModule", build, derived).about(1),
    does("cuLinkAddData", build),
    does("cuLinkAddFile", build),
    does("cuLinkComplete", build),
    does("cuStreamBeginCapture", build, capture_began),
    does("cuStreamBeginCaptureToGraph", build, capture_began),
    does("cuStreamEndCapture", build, capture_ended),
    does("cuGraphInstantiate", build),
    does("cuGraphInstantiateWithFlags", build),
    does("cuGraphInstantiateWithParams", build),
    does("nvrtcCreateProgram", build, source_given),
    does("nvrtcAddNameExpression", build).only_if(note_instance),
    does("nvrtcCompileProgram", build, compiled).about(0),
    does("nvrtcDestroyProgram", build).only_if(forget_source),

    does("cuModuleGetFunction", kernel, kernel_found).about(1),
    does("cuLibraryGetKernel", kernel, kernel_found).about(1),
    does("cuKernelGetFunction", kernel, derived).about(1),
    does("cuFuncLoad", kernel).about(0),
    does("cuModuleGetGlobal", kernel).about(2),
    does("cuLibraryGetGlobal", kernel).about(2),
    inspects<2>("cuFuncGetAttribute"),
    inspects<0>("cuFuncSetAttribute"),
    inspects<2>("cuKernelGetAttribute"),
    inspects<2>("cuKernelSetAttribute"),
    inspects<1>("cuOccupancyMaxActiveBlocksPerMultiprocessor"),
    inspects<1>("cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"),

    allocates("cuMemAlloc"),
    allocates("cuMemAllocPitch"),
    allocates("cuMemAllocManaged"),
    allocates("cuArrayCreate"),
    allocates("cuArray3DCreate"),
    allocates("cuMipmappedArrayCreate"),
    allocates("cuMemAllocHost", pinned_allocated),
    allocates("cuMemHostAlloc", pinned_allocated),
    // These three belong to no context, and outlast its end.
    allocates("cuMemAllocAsync", nullptr),
    allocates("cuMemAllocFromPoolAsync", nullptr),
    allocates("cuMemCreate", nullptr),
    does("cuMemHostRegister", buffer, pinned_registered),
    does("cuMemAddressReserve", buffer),
    does("cuMemMap", buffer),
    does("cuMemSetAccess", buffer, access_granted),
    does("cuMemPoolSetAccess", buffer, worked_anywhere),

    does("cuLaunchKernel", launch, launched<8>).about(0),
    does("cuLaunchKernelEx", launch, launched_by_config).about(1),
    does("cuLaunchCooperativeKernel", launch, launched<8>).about(0),
    does("cuLaunchCooperativeKernelMultiDevice", launch, launched_on_several),
    does("cuLaunch", launch, launched<no_stream>).about(0),
    does("cuLaunchGrid", launch, launched<no_stream>).about(0),
    does("cuLaunchGridAsync", launch, launched<3>).about(0),
    does("cuGraphLaunch", launch, graph_launched),

    ends("cuDevicePrimaryCtxRelease", Object::none, primary_released),
    ends("cuDevicePrimaryCtxReset", Object::none, primary_reset),
    ends("cuCtxDestroy", Object::context, context_destroyed),
    ends("cuGreenCtxDestroy", Object::context, green_context_destroyed),
    ends("cuStreamDestroy", Object::queue, released),
    ends("cuModuleUnload", Object::program, released),
    ends("cuLibraryUnload", Object::none),
    ends("cuMemFree", Object::buffer, released),
    ends("cuMemFreeAsync", Object::buffer, released),
    ends("cuMemFreeHost", Object::buffer, released),
    ends("cuArrayDestroy", Object::buffer, released),
    ends("cuMipmappedArrayDestroy", Object::buffer, released),
    ends("cuMemRelease", Object::buffer),
    ends("cuMemUnmap", Object::none),
    ends("cuMemHostUnregister", Object::none, released),

    does("cuMemcpyHtoD", copy, copied_in<no_stream>),
    does("cuMemcpyHtoDAsync", copy, copied_in<3>),
    does("cuMemcpyDtoH", copy, copied_out<no_stream>),
    does("cuMemcpyDtoHAsync", copy, copied_out<3>),
    does("cuMemcpyDtoD", copy, copied_within<1, 2, no_stream>),
    does("cuMemcpyDtoDAsync", copy, copied_within<1, 2, 3>),
    does("cuMemcpyPeer", copy, copied_within<2, 4, no_stream>),
    does("cuMemcpyPeerAsync", copy, copied_within<2, 4, 5>),
    does("cuMemcpy", copy, copied_either_way<no_stream>),
    does("cuMemcpyAsync", copy, copied_either_way<3>),
    does("cuMemcpy2D", copy, copied_block<2, no_stream>),
    does("cuMemcpy2DUnaligned", copy, copied_block<2, no_stream>),
    does("cuMemcpy2DAsync", copy, copied_block<2, 1>),
    does("cuMemcpy3D", copy, copied_block<3, no_stream>),
    does("cuMemcpy3DAsync", copy, copied_block<3, 1>),
    does("cuMemcpyBatchAsync", copy, copied_batch),
    does("cuMemcpy3DBatchAsync", copy, worked_anywhere),
    does("cuMemcpy3DPeer", copy, worked_anywhere),
    does("cuMemcpy3DPeerAsync", copy, worked_anywhere),
    does("cuMemcpyHtoA", copy, worked_on_current),
    does("cuMemcpyHtoAAsync", copy, worked_on_current),
    does("cuMemcpyAtoH", copy, worked_on_current),
    does("cuMemcpyAtoHAsync", copy, worked_on_current),
    does("cuMemPrefetchAsync", copy, worked_anywhere),
    does("cuMemPrefetchBatchAsync", copy, worked_anywhere),
    does("cuMemsetD8", copy, filled),
    does("cuMemsetD16", copy, filled),
    does("cuMemsetD32", copy, filled),
    does("cuMemsetD8Async", copy, filled),
    does("cuMemsetD16Async", copy, filled),
    does("cuMemsetD32Async", copy, filled),
    does("cuMemsetD2D8", copy, filled),
    does("cuMemsetD2D16", copy, filled),
    does("cuMemsetD2D32", copy, filled),
    does("cuMemsetD2D8Async", copy, filled),
    does("cuMemsetD2D16Async", copy, filled),
    does("cuMemsetD2D32Async", copy, filled),

    does("cuCtxSynchronize", wait),
    does("cuStreamSynchronize", wait),
    does("cuEventSynchronize", wait)};
// clang-format on

constexpr std::array<std::string_view, 3> libraries{"libcuda.so", "libnvrtc.", "libnvrtc-"};
constexpr std::array<std::string_view, 2> compilers{"libnvidia-ptxjitcompiler", "libnvidia-nvvm"};
// PyTorch, TensorFlow, JAX, CuPy, ONNX Runtime, NCCL and cuDNN.
constexpr std::array<std::string_view, 7> pools{"libc10_cuda",
                                                "libtensorflow_framework",
                                                "xla_cuda_plugin",
                                                "pinned_memory.cpython",
                                                "libonnxruntime_providers_cuda",
                                                "libnccl",
                                                "libcudnn"};
constexpr std::array<std::string_view, 4> collectives{"libnccl", "libnvshmem", "libmpi", "libucp"};
constexpr std::int32_t deinitialised = 4;

}  // namespace
}  // namespace gpulife::trace::cuda

constinit decltype(gpulife::trace::cuda_api) gpulife::trace::cuda_api(
    {"cuda", cuda::libraries, cuda::compilers, cuda::pools, cuda::collectives, cuda::calls,
     cuda::on_library, cuda::deinitialised});
