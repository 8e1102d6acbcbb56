#pragma once

namespace gpulife {

// What a text may tell about a site or its users, and so what --redact does with it.
enum class Privacy {
  withheld,  // Anything at all. This is the class of every text that has not been given another.
  harmless,  // A term of gpulife's, or a vendor's name for a product, a version or an error.
  program,   // The name of a program or process.
  path,      // A file or directory, or a list of them.
  message,   // Words of a driver, the system or gpulife, which may quote names and paths.
};

}  // namespace gpulife
