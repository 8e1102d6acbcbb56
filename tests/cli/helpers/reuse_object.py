"""reuse_object.py FOLDER COMMAND...: a compiler launcher that takes an earlier build's object.

FOLDER has what `keep_objects` saved. The two builds must have the same sources. If the command
differs from the earlier one in more than its directories, this fails and compiles nothing."""

import json
import os
import shlex
import shutil
import sys
from pathlib import Path


def without_directories(words, build):
    cache = (build / "CMakeCache.txt").read_text().splitlines()
    values = {line.partition(":")[0]: line.partition("=")[2] for line in cache}
    tools = str(Path(words[0]).parents[1])
    if "-MD" in words:  # Ninja's own options, which compile_commands.json leaves out.
        words = words[: words.index("-MD")] + words[words.index("-MF") + 2 :]
    command = shlex.join(word for word in words if word != "-Werror")
    command = command.replace(tools, "TOOLS").replace(values["CMAKE_CACHEFILE_DIR"], "BUILD")
    return command.replace(values["CMAKE_HOME_DIRECTORY"], "SOURCE")


def object_of(words):
    return words[words.index("-o") + 1]


def keep_objects(build, folder):
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        if not object_of(words).startswith("tests/"):
            kept = folder / object_of(words)
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(build / object_of(words), kept)
            kept.with_suffix(".command").write_text(without_directories(words, build))


if __name__ == "__main__":
    words = sys.argv[2:]
    if "CMakeFiles/cmTC_" in object_of(words):  # CMake's own trials of the compiler.
        os.execv(words[0], words)
    kept = Path(sys.argv[1], object_of(words))
    earlier = kept.with_suffix(".command").read_text()
    if without_directories(words, Path.cwd()) != earlier:
        sys.exit(f"The earlier build's command was: {earlier}")
    shutil.copy(kept, object_of(words))
