# Removes every entry of ELF's run path but those that are relative to the program itself.
file(READ_ELF "${ELF}" RPATH old_style RUNPATH new_style)
set(entries ${old_style} ${new_style})
list(FILTER entries INCLUDE REGEX "^\\$ORIGIN/")
list(JOIN entries ":" kept)
if(kept)
  file(RPATH_SET FILE "${ELF}" NEW_RPATH "${kept}")
else()
  file(RPATH_REMOVE FILE "${ELF}")
endif()
# CMake puts the old time back, cut to whole seconds. The next build could then link the file again.
file(TOUCH "${ELF}")
