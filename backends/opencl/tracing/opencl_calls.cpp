// The OpenCL calls that `gpulife trace` follows, at the loader's front door, so that any loader and
// the user's own layers work. It uses the ABI's plain types, so that it builds without the headers.
#include <algorithm>

#include "program/tracer/accounts.hpp"
#include "program/tracer/handles.hpp"
#include "traced_apis.hpp"

namespace gpulife::trace::opencl {
namespace {

using GetInfo = int (*)(Word object, unsigned query, std::size_t room, void* value,
                        std::size_t* size);

GetInfo platform_info = nullptr;
GetInfo device_info = nullptr;
GetInfo context_info = nullptr;
GetInfo queue_info = nullptr;
GetInfo program_info = nullptr;

// From CL/cl.h.
enum Query : unsigned {
  platform_name = 0x0902,
  device_type = 0x1000,
  device_name = 0x102b,
  driver_version = 0x102d,
  device_platform = 0x1031,
  context_devices = 0x1081,
  queue_device = 0x1091,
  queue_properties = 0x1093,
  program_devices = 0x1163,
  program_binary_sizes = 0x1165,
  program_binaries = 0x1166,
  program_kernel_names = 0x1168
};
constexpr std::uint64_t cpu_type = 2;

// A source's hash, by its program's address. Newer ones replace older ones.
struct Source {
  Word program;
  std::uint64_t hash;
  std::int64_t built_ns = 0;  // When it was last built.
};
std::array<Source, 509> sources;

// A new queue may have an old one's address.
std::atomic<std::uint64_t> queues_created;

void on_library(const link_map* library) {
  find_function(library, "clGetPlatformInfo", platform_info);
  find_function(library, "clGetDeviceInfo", device_info);
  find_function(library, "clGetContextInfo", context_info);
  find_function(library, "clGetCommandQueueInfo", queue_info);
  find_function(library, "clGetProgramInfo", program_info);
}

template <class Value>
Value asked(GetInfo get, Word object, Query query) {
  Value value{};
  if (get != nullptr && object != 0) get(object, query, sizeof value, &value, nullptr);
  return value;
}

DeviceUse& use_of(const Finished& call, Word device) {
  return device_use(call, device, [](DeviceUse& use) {
    using Text = std::array<char, 512>;
    set_name(use.name, asked<Text>(device_info, use.handle, device_name).data());
    set_name(use.driver, asked<Text>(device_info, use.handle, driver_version).data());
    set_name(use.platform,
             asked<Text>(platform_info, asked<Word>(device_info, use.handle, device_platform),
                         platform_name)
                 .data());
    use.is_cpu = (asked<std::uint64_t>(device_info, use.handle, device_type) & cpu_type) != 0;
  });
}

DeviceUse& queue_use(const Finished& call) {
  thread_local Word last_queue = 0;
  thread_local Word last_device = 0;
  thread_local std::uint64_t queues_then = 0;
  if (last_queue != call.arguments[0] || queues_then != queues_created) {
    queues_then = queues_created;
    last_queue = call.arguments[0];
    last_device = asked<Word>(queue_info, last_queue, queue_device);
  }
  return use_of(call, last_device);
}

using Devices = std::array<Word, 64>;

void context_created(const Finished& call) {
  for (const Word device : asked<Devices>(context_info, call.result, context_devices)) {
    if (device != 0) add(use_of(call, device).contexts, 1);
  }
}

void queue_created(const Finished& call) {
  constexpr std::uint64_t out_of_order = 1;
  ++queues_created;
  note_stream(call.process, call.result);
  if ((asked<std::uint64_t>(queue_info, call.result, queue_properties) & out_of_order) != 0)
    call.process.several_streams = true;
}

void program_created(const Finished& call) {
  sources[call.result % sources.size()] = {};
  call.event.subject = new_subject();
  set_subject(call.result, call.event.subject);
}

void source_given(const Finished& call) {
  const auto* texts = call.pointer<const char* const>(2);
  const auto* lengths = call.pointer<const std::size_t>(3);
  auto hash = hashed("");
  for (std::uint32_t i = 0; i < static_cast<std::uint32_t>(call.arguments[1]); ++i) {
    const bool terminated = lengths == nullptr || lengths[i] == 0;
    hash = hashed(terminated ? std::string_view(texts[i]) : std::string_view(texts[i], lengths[i]),
                  hash);
  }
  program_created(call);
  sources[call.result % sources.size()] = {call.result, hash};
}

// A program that is compiled but not yet linked has no kernels to name.
void name_kernels(SubjectId subject, Word program) {
  const auto text = asked<std::array<char, 4096>>(program_info, program, program_kernel_names);
  for (std::string_view names = text.data(); !names.empty();) {
    const auto length = std::min(names.find(';'), names.size());
    add_kernel(subject, {names.data(), length});
    names.remove_prefix(std::min(length + 1, names.size()));
  }
}

// With a callback, the driver may still be at work, and a question would wait for it.
// The programs that went in are named by the result. A lone one shares the names that come later.
void linked(const Finished& call) {
  const std::span inputs(call.pointer<const Word>(5),
                         static_cast<std::uint32_t>(call.arguments[4]));
  program_created(call);
  if (inputs.size() == 1 && subject_of(inputs[0]) != 0) {
    call.event.subject = subject_of(inputs[0]);
    set_subject(call.result, call.event.subject);
  }
  if (call.arguments[6] != 0) return;
  name_kernels(call.event.subject, call.result);
  for (const Word input : inputs) name_kernels(subject_of(input), call.result);
}

// The same source with other options, or for another device, is another program.
void compiled(const Finished& call) {
  sources[call.arguments[0] % sources.size()].built_ns = call.event.begin_ns;
  const auto source = sources[call.arguments[0] % sources.size()];
  if (source.program != call.arguments[0]) return;
  note_compiler();
  const auto* options = call.pointer<const char>(3);
  const auto* listed = call.pointer<const Word>(2);
  const Word device = listed != nullptr
                          ? listed[0]
                          : asked<Devices>(program_info, source.program, program_devices)[0];
  note_build(call, {source.hash, device, {&options, 1}});
}

void built(const Finished& call) {
  compiled(call);
  if (call.arguments[4] == 0) name_kernels(call.event.subject, call.arguments[0]);
}

// PoCL makes its machine code only when the program asks for it.
bool asks_for_binaries(const Arguments& arguments) {
  const auto query = static_cast<unsigned>(arguments[1]);
  return query == program_binary_sizes || query == program_binaries;
}

// It is the same work again only if the program has not been built in between.
void binaries_given(const Finished& call) {
  const auto built_ns = sources[call.arguments[0] % sources.size()].built_ns;
  const auto query = static_cast<std::uint32_t>(call.arguments[1]);
  if (built_ns != 0 && call.arguments[3] != 0)
    note_build(call, {.target = (static_cast<Word>(built_ns) << 16U | query) ^ call.arguments[0]});
}

void kernel_created(const Finished& call) {
  add_kernel(call.event.subject, call.pointer<const char>(1));
  set_subject(call.result, call.event.subject);
}

void kernels_created(const Finished& call) {
  const auto* count = call.pointer<const std::uint32_t>(3);
  if (call.arguments[2] == 0) return;
  const auto made = count != nullptr ? *count : static_cast<std::uint32_t>(call.arguments[1]);
  add(call.process.live_objects[static_cast<std::size_t>(Object::kernel)], made);
  for (const Word kernel : std::span(call.pointer<const Word>(2), made))
    set_subject(kernel, call.event.subject);
}

void launched(const Finished& call) { note_launch(call, queue_use(call)); }

// A command buffer is recorded once and run often, as a CUDA graph is.
void commands_created(const Finished& call) {
  const auto device = asked<Word>(queue_info, *call.pointer<const Word>(1), queue_device);
  place(call.process, {call.result, 0, device, 0, Object::none});
  call.process.unplaced_work |= static_cast<std::uint32_t>(call.arguments[0]) > 1;
}

void launch_recorded(const Finished& call) { add(call.process.captured_launches, 1); }

void commands_launched(const Finished& call) {
  const auto* commands = placement_of(call.arguments[2]);
  if (commands != nullptr) note_graph_launch(call, use_of(call, commands->device));
}

void worked(const Finished& call) { queue_use(call).copied_to_or_from = true; }

template <std::int64_t DeviceUse::*counter, std::size_t size>
void copied(const Finished& call) {
  add(queue_use(call).*counter, static_cast<std::int64_t>(call.arguments[size]));
}

template <std::int64_t DeviceUse::*counter, std::size_t region>
void copied_region(const Finished& call) {
  const auto* extent = call.pointer<const std::int64_t>(region);
  add(queue_use(call).*counter, extent[0] * extent[1] * extent[2]);
}

constexpr TracedCall makes(std::string_view name, Activity activity, Object object,
                           void (*hook)(const Finished&) = nullptr) {
  return {name, activity, object, Change::creates, hook, Returns::object};
}

constexpr TracedCall retains(std::string_view name, Activity activity, Object object) {
  return {name, activity, object, Change::creates};
}

// An extension's functions come from the driver, past the loader's symbols.
template <std::size_t name_position>
constexpr TracedCall hands_out(std::string_view name) {
  return {.name = name,
          .activity = Activity::discovery,
          .wrap_answer = [](const Arguments& arguments, Word function) {
            return function == 0
                       ? function
                       : wrapped(as_pointer<const char>(arguments[name_position]), function);
          }};
}

constexpr std::array calls{
    hands_out<0>("clGetExtensionFunctionAddress"),
    hands_out<1>("clGetExtensionFunctionAddressForPlatform"),
    does("clGetPlatformIDs", Activity::discovery),
    does("clGetDeviceIDs", Activity::discovery),
    makes("clCreateContext", Activity::context, Object::context, context_created),
    makes("clCreateContextFromType", Activity::context, Object::context, context_created),
    retains("clRetainContext", Activity::context, Object::context),
    makes("clCreateCommandQueue", Activity::queue, Object::queue, queue_created),
    makes("clCreateCommandQueueWithProperties", Activity::queue, Object::queue, queue_created),
    retains("clRetainCommandQueue", Activity::queue, Object::queue),
    makes("clCreateProgramWithSource", Activity::build, Object::program, source_given),
    makes("clCreateProgramWithBinary", Activity::build, Object::program, program_created),
    makes("clCreateProgramWithIL", Activity::build, Object::program, program_created),
    makes("clCreateProgramWithBuiltInKernels", Activity::build, Object::program, program_created),
    makes("clLinkProgram", Activity::build, Object::program, linked),
    retains("clRetainProgram", Activity::build, Object::program),
    does("clBuildProgram", Activity::build, built).about(0),
    does("clCompileProgram", Activity::build, compiled).about(0),
    does("clGetProgramInfo", Activity::build, binaries_given).about(0).only_if(asks_for_binaries),
    makes("clCreateCommandBufferKHR", Activity::build, Object::none, commands_created),
    does("clCommandNDRangeKernelKHR", Activity::build, launch_recorded).about(3),
    does("clFinalizeCommandBufferKHR", Activity::build),
    makes("clCreateKernel", Activity::kernel, Object::kernel, kernel_created).about(0),
    makes("clCloneKernel", Activity::kernel, Object::kernel),
    does("clCreateKernelsInProgram", Activity::kernel, kernels_created).about(0),
    retains("clRetainKernel", Activity::kernel, Object::kernel),
    makes("clCreateBuffer", Activity::buffer, Object::buffer),
    makes("clCreateBufferWithProperties", Activity::buffer, Object::buffer),
    makes("clCreateSubBuffer", Activity::buffer, Object::buffer),
    makes("clCreateImage", Activity::buffer, Object::buffer),
    makes("clCreateImage2D", Activity::buffer, Object::buffer),
    makes("clCreateImage3D", Activity::buffer, Object::buffer),
    makes("clCreateImageWithProperties", Activity::buffer, Object::buffer),
    makes("clCreatePipe", Activity::buffer, Object::buffer),
    makes("clSVMAlloc", Activity::buffer, Object::none),
    retains("clRetainMemObject", Activity::buffer, Object::buffer),
    does("clEnqueueNDRangeKernel", Activity::launch, launched).about(1),
    does("clEnqueueTask", Activity::launch, launched).about(1),
    does("clEnqueueCommandBufferKHR", Activity::launch, commands_launched),
    does("clEnqueueNativeKernel", Activity::launch, launched),
    ends("clReleaseContext", Object::context),
    ends("clReleaseCommandQueue", Object::queue),
    ends("clReleaseProgram", Object::program),
    ends("clReleaseKernel", Object::kernel),
    ends("clReleaseMemObject", Object::buffer),
    TracedCall{.name = "clSVMFree", .activity = Activity::release, .returns = Returns::nothing},
    ends("clUnloadPlatformCompiler", Object::none),
    does("clEnqueueWriteBuffer", Activity::copy, copied<&DeviceUse::bytes_to_device, 4>),
    does("clEnqueueReadBuffer", Activity::copy, copied<&DeviceUse::bytes_from_device, 4>),
    does("clEnqueueCopyBuffer", Activity::copy, copied<&DeviceUse::bytes_on_device, 5>),
    does("clEnqueueWriteBufferRect", Activity::copy, copied_region<&DeviceUse::bytes_to_device, 5>),
    does("clEnqueueReadBufferRect", Activity::copy,
         copied_region<&DeviceUse::bytes_from_device, 5>),
    does("clEnqueueCopyBufferRect", Activity::copy, copied_region<&DeviceUse::bytes_on_device, 5>),
    does("clEnqueueWriteImage", Activity::copy, worked),
    does("clEnqueueReadImage", Activity::copy, worked),
    does("clEnqueueCopyImage", Activity::copy, worked),
    does("clEnqueueCopyBufferToImage", Activity::copy, worked),
    does("clEnqueueCopyImageToBuffer", Activity::copy, worked),
    does("clEnqueueFillBuffer", Activity::copy, worked),
    does("clEnqueueFillImage", Activity::copy, worked),
    does("clEnqueueUnmapMemObject", Activity::copy, worked),
    does("clEnqueueMigrateMemObjects", Activity::copy, worked),
    does("clEnqueueSVMMemcpy", Activity::copy, worked),
    does("clEnqueueSVMMemFill", Activity::copy, worked),
    does("clEnqueueSVMMap", Activity::copy, worked),
    does("clEnqueueSVMUnmap", Activity::copy, worked),
    makes("clEnqueueMapBuffer", Activity::copy, Object::none, worked),
    makes("clEnqueueMapImage", Activity::copy, Object::none, worked),
    does("clFlush", Activity::wait),
    does("clFinish", Activity::wait),
    does("clWaitForEvents", Activity::wait)};

constexpr std::array<std::string_view, 1> libraries{"libOpenCL"};

}  // namespace
}  // namespace gpulife::trace::opencl

constinit decltype(gpulife::trace::opencl_api) gpulife::trace::opencl_api(
    {"opencl", opencl::libraries, {}, {}, {}, opencl::calls, opencl::on_library});
