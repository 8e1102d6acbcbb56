#pragma once

// The notes on an API or a GPU that is missing. A view leaves them out where there is no GPU.
namespace gpulife::note_id {

inline constexpr const char* api_unavailable = "api-unavailable";
inline constexpr const char* cpu_instead_of_gpu = "cpu-instead-of-gpu";

}  // namespace gpulife::note_id
