#pragma once

namespace gpulife {

// What a text may tell about a site or its users, and so what --redact does with it.
enum class Privacy {
  withheld,  // Anything at all. This is the class of every text that has not been given another.
  harmless,  // A term of gpulife's, or a vendor's name for a product, a version or an error.

  // These are replaced as a whole.
  host,
  label,
  uuid,
  program,          // The name of a program or process.
  file,             // The name of a file of the user's.
  command,          // A command line. Its program is kept as a program is.
  ready_condition,  // The value of --until. Its kind is kept.

  // These keep the words that are known to be public.
  path,           // A file or directory, or a list of them.
  code,           // The names of libraries, packages, scripts, functions and kernels.
  variable,       // The name of an environment variable.
  known_value,    // The value of a variable that gpulife knows.
  unknown_value,  // The value of any other variable.
  own_words,      // Sentences or commands of gpulife's, which may quote names and paths.
  message,  // The same from a driver or the system. More than one line is a log, and withheld.
};

}  // namespace gpulife
