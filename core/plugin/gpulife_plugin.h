/* The interface between gpulife's worker and a plug-in, in plain C.
 *
 * The worker calls and times the steps, so a plug-in does no timing and no printing. Call
 * host->enter_call before each driver call. After a failure the worker ends without releasing
 * anything. Give each error its class, so that `check` can tell a busy device from a broken one.
 *
 * Every struct starts with its size and only ever grows at the end. Read a member that a later
 * release added only if the size covers it. Functions that return int return 0 for success, and
 * call host->fail first otherwise. */
#ifndef GPULIFE_PLUGIN_H
#define GPULIFE_PLUGIN_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming) */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GPULIFE_EXPORT __attribute__((visibility("default")))

/* The built-in kernel writes word[i] = i * GPULIFE_RESULT_FACTOR + seed, modulo 2^32. */
#define GPULIFE_RESULT_WORDS 256u
#define GPULIFE_RESULT_FACTOR 2654435761u

/* What an error means for the node. gpulife knows no API's error codes, so the plug-in tells it. */
#define GPULIFE_ERROR_FAULT 0         /* the driver or device is broken, or the cause is unknown */
#define GPULIFE_ERROR_ABSENT 1        /* the node has no such driver or device */
#define GPULIFE_ERROR_BUSY 2          /* other work has the device */
#define GPULIFE_ERROR_OUT_OF_MEMORY 3 /* the device has too little free memory */
#define GPULIFE_ERROR_INSTALLATION 4  /* a library or service is missing or of the wrong version */
#define GPULIFE_ERROR_PASSING 5       /* the same call is expected to work a little later */

/* Why a call failed. The plug-in passes it to host->fail. */
typedef struct gpulife_error {
  size_t size;
  const char* call;   /* "cuInit" */
  const char* name;   /* "CUDA_ERROR_NO_DEVICE", or NULL if the call has no error codes */
  const char* detail; /* a build log or other text, or NULL */
  int32_t code;
  int32_t absent; /* 1 if this only means that the node has no such driver or device */

  /* Optional from here on: left out by a smaller size. */

  int32_t error_class; /* one of GPULIFE_ERROR_*; GPULIFE_ERROR_ABSENT implies `absent` */
} gpulife_error;

/* The worker's services. Pass `context` back; strings are copied. */
typedef struct gpulife_host {
  size_t size;
  void* context;
  /* Names the driver call about to be made, so that a hang or crash can be placed. */
  void (*enter_call)(void* context, const char* call);
  /* The calls that follow concern this position in the list of chosen devices; -1 for none. */
  void (*enter_device)(void* context, int32_t position);
  void (*fail)(void* context, const gpulife_error* error);
  /* Starts describing a "driver", "platform" or "device". Facts before the first item, or after
   * an item of kind "backend", describe the backend. */
  void (*item)(void* context, const char* kind);
  void (*fact)(void* context, const char* name, const char* value);
} gpulife_host;

/* What a worker is to build and allocate. Strings are never NULL, and last as long as the session.
 */
typedef struct gpulife_request {
  size_t size;
  const char* platform;    /* its name */
  uint32_t platform_twin;  /* how many platforms of that name come before it */
  uint32_t other_program;  /* 1: build a different built-in program, to prime a cache */
  const char* source_kind; /* ".cl" and the like; "" for the built-in program */
  const char* source;
  const char* build_options;
  const char* context_mode; /* "shared", "per-device", or "" for the usual one */
  uint64_t buffer_bytes;    /* room for GPULIFE_RESULT_WORDS at least */

  /* Optional from here on: left out by a smaller size. */

  const char* source_path; /* the absolute path of the user's file, for its headers and errors */
} gpulife_request;

/* One GPU API: what it can do, and a function for each step of the lifecycle. */
typedef struct gpulife_backend {
  size_t size;

  /* Space-separated lists. */
  const char* source_kinds;   /* ".ptx .cu" */
  const char* option_kinds;   /* those that take build options; "built-in" for the built-in one */
  const char* context_modes;  /* the usual one first */
  const char* cache_paths;    /* variables that place a compile cache */
  const char* cache_switches; /* variables that can turn one off */

  /* Makes a session without touching the driver. NULL on failure. */
  void* (*open)(const gpulife_host* host, const gpulife_request* request);
  void (*close)(void* session);

  /* The steps, in the order in which the worker calls and times them. */
  int (*load)(void* session);
  int (*discovery)(void* session, uint32_t* device_count);
  int (*context)(void* session, const uint32_t* devices, uint32_t device_count);
  int (*queue)(void* session);
  int (*build)(void* session);
  int (*kernel)(void* session);
  int (*buffer)(void* session);
  /* Runs the kernel with seeds[d] on each chosen device d and reads its words back to
   * results + d * GPULIFE_RESULT_WORDS. Not called for a user's source. */
  int (*launch)(void* session, const uint32_t* seeds, uint32_t* results);
  int (*release)(void* session);

  /* Called after load, in place of the other steps: describes every platform and device. Any fact
   * is saved and compared. These have a meaning:
   *
   * backend   library, loader      what was mapped
   *           visibility_variable  lets the doctor try devices by number when discovery fails
   * driver    name, library, path  one of several behind a loader; report them before using any
   *           problem, unloadable  why the loader skips it
   * platform  name, driver, vendor identity and version
   *           visibility_variable  the variable that hides its devices
   *           error, error_code, error_call, error_class   why it is unusable
   *           devices_unlisted     why it may have more devices than were listed
   *           cache_variable, cache_directory, cache_disabled_by, cache_problem
   *                                a first build is timed only if the first is among cache_paths
   * device    name, type, uuid, pci, memory_bytes   the type is gpu, accelerator, cpu or other
   *           visibility_token     its entry in that variable; the core joins them with commas
   *           partition            the word for a part of a GPU, which has that GPU's pci
   *           only_alone           it shows only as the sole entry; list these after the others */
  int (*survey)(void* session);

  /* Optional from here on: NULL, or left out by a smaller size. */

  /* After discovery: writes the "uuid" that survey gave this device, or "", in at most `size`
   * bytes. */
  int (*device_uuid)(void* session, uint32_t device, char* uuid, size_t size);
  /* Reports, as facts "set.NAME" and "unset.NAME", the environment in which the loader sees only
   * this "driver" item's library, or the libraries of several, one on each line. May write files
   * into `directory`. */
  int (*isolate_driver)(void* session, const char* library, const char* directory);

  /* For the probes, on the first chosen device: all of these, or none. */

  /* After `context`: the device's free memory, or 0 if the API does not tell. */
  int (*free_memory)(void* session, uint64_t* bytes);
  /* After `queue`, in place of the later steps: builds the probes' kernels. */
  int (*prepare_probe)(void* session);
  /* `kind` is "device"; "pinned", page-locked host memory for copies; "mapped", host memory that
   * kernels use in place; or "managed". Leaves *memory NULL for a kind that the device lacks. */
  int (*allocate)(void* session, const char* kind, uint64_t bytes, void** memory);
  int (*deallocate)(void* session, void* memory);
  /* Between these two, the host may use the first `bytes` of any memory but "device". */
  int (*begin_access)(void* session, void* memory, uint64_t bytes, void** address);
  int (*end_access)(void* session, void* memory);
  /* Between the host and the start of "device" memory. Returns when the copy is complete. */
  int (*copy)(void* session, void* memory, void* host, uint64_t bytes, int32_t to_device);
  /* Runs `items` work items, a multiple of 256, on the memory's 32-bit words, and waits for them.
   *   "churn": `number` times, word[i] = word[i] * (2 * number + 1) + 1
   *   "count": atomically, word[i % number] += 1
   * Unless it is NULL, *device_seconds gets the kernel's time by the device's own timer. */
  int (*run_kernel)(void* session, const char* kernel, void* memory, uint32_t items,
                    uint32_t number, double* device_seconds);

  /* 1 if the API has just one platform, which the steps use when the request names none, and if
   * `survey` may be called after `discovery`. `gpulife check` then starts the driver only once. */
  uint32_t single_platform;

  /* As device_uuid, but writes the "pci" that survey gave. Asked only of a device with no UUID.
   * With neither, the worker trusts the order of the devices after it has hidden some. */
  int (*device_address)(void* session, uint32_t device, char* address, size_t size);
} gpulife_backend;

#define GPULIFE_THROTTLE_POWER 1u
#define GPULIFE_THROTTLE_THERMAL 2u
#define GPULIFE_THROTTLE_HARDWARE 4u
#define GPULIFE_READING_PROCESSES 64u

/* A device's state. The caller presets the signed members to -1, for unknown, and the rest to 0. */
typedef struct gpulife_reading {
  size_t size;
  int64_t free_bytes;
  int32_t clock_mhz;
  int32_t performance_state; /* 0 is the fastest */
  int32_t link_generation;   /* of PCI Express */
  int32_t link_width;
  int32_t best_link_generation; /* what this device could have in this machine */
  int32_t best_link_width;
  uint32_t throttles;
  uint32_t process_count; /* the caller's own process may be among them */
  uint32_t process_ids[GPULIFE_READING_PROCESSES];
} gpulife_reading;

/* A source of facts about devices, for any backend. */
typedef struct gpulife_monitor {
  size_t size;
  /* Reports facts about the node's driver, then a "device" item for each device named, in order.
   * A UUID or PCI address may be "". */
  int (*describe)(const gpulife_host* host, const char* const* uuids,
                  const char* const* pci_addresses, uint32_t device_count);

  /* Optional from here on. */

  /* Opens one device for `read`, for the rest of the process. NULL if the monitor lacks it. */
  void* (*open)(const gpulife_host* host, const char* uuid, const char* pci_address);
  /* May be called from any thread, by one at a time. */
  void (*read)(void* device, gpulife_reading* reading);
} gpulife_monitor;

/* backend-NAME.so exports the first, monitor-NAME.so the second. The suffix is the version. */
GPULIFE_EXPORT const gpulife_backend* gpulife_backend_v1(void);
GPULIFE_EXPORT const gpulife_monitor* gpulife_monitor_v1(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
