#pragma once

namespace gpulife {

// The other end of a SignalWitness. It was started with all signals blocked, and ends with gpulife.
void witness_signals();

}  // namespace gpulife
