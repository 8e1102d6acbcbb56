/* The interface between gpulife's worker and a plug-in. Plain C; docs/plugins.md is the guide.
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

typedef struct gpulife_error {
  size_t size;
  const char* call;   /* "cuInit" */
  const char* name;   /* "CUDA_ERROR_NO_DEVICE", or NULL if the call has no error codes */
  const char* detail; /* a build log or other text, or NULL */
  int32_t code;
  int32_t absent; /* 1 if this only means that the node has no such driver or device */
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

/* Strings are never NULL, and last as long as the session. */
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
} gpulife_request;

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

  /* Called after load, in place of the other steps: describes every platform and device. */
  int (*survey)(void* session);

  /* Optional from here on: NULL, or left out by a smaller size. */

  /* After discovery: writes the "uuid" that survey gave this device, or "", in at most `size`
   * bytes. */
  int (*device_uuid)(void* session, uint32_t device, char* uuid, size_t size);
  /* Reports, as facts "set.NAME" and "unset.NAME", the environment in which the loader sees only
   * this "driver" item's library. May write files into `directory`. */
  int (*isolate_driver)(void* session, const char* library, const char* directory);
} gpulife_backend;

/* A source of facts about devices, for any backend. */
typedef struct gpulife_monitor {
  size_t size;
  /* Reports facts about the node's driver, then a "device" item for each device named, in order.
   * A UUID or PCI address may be "". */
  int (*describe)(const gpulife_host* host, const char* const* uuids,
                  const char* const* pci_addresses, uint32_t device_count);
} gpulife_monitor;

/* backend-NAME.so exports the first, monitor-NAME.so the second. The suffix is the version. */
GPULIFE_EXPORT const gpulife_backend* gpulife_backend_v1(void);
GPULIFE_EXPORT const gpulife_monitor* gpulife_monitor_v1(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
