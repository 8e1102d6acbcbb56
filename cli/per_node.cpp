#include "per_node.hpp"

#include "node/environment.hpp"
#include "node/launcher.hpp"
#include "node/node_facts.hpp"

namespace gpulife {
namespace {

// "results" becomes "results/", and "out.json" becomes "out.n01.json".
std::string output_of_this_node(Path path, const Launcher& launcher) {
  std::error_code ignored;
  const auto found = std::filesystem::status(path, ignored);
  const bool exists = std::filesystem::exists(found);
  if (!path.has_filename() || path == "-" || (exists && !std::filesystem::is_regular_file(found)))
    return path;
  if (!exists && !path.has_extension()) return path / "";
  if (!launcher.several) return path;
  const auto name = path.stem().string() + "." + replace_all(node_name(), "/", "_");
  return path.replace_filename(name + path.extension().string());
}

}  // namespace

ExitStatus run_once_per_node(const Command& command, Arguments arguments) {
  const auto launcher = launcher_in(environment_with({}));
  if (launcher && launcher->local_rank > 0) return ExitStatus::fine;
  if (launcher && arguments.has("output"))
    arguments.flags["output"] = {output_of_this_node(arguments.text("output"), *launcher)};
  return command.run(arguments);
}

}  // namespace gpulife
