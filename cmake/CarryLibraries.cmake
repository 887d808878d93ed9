# Puts in the wheel each shared library that a Linux with Python may lack, with its licence where Debian has that.
# OpenGL, X11 and fontconfig belong to the machine.
foreach(target IN ITEMS tensim tensim-viewer _native)
  if(TARGET ${target})
    # Unlike RUNPATH, an RPATH also serves the libraries' own libraries.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  endif()
endforeach()

install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES RESOLVED_DEPENDENCIES_VAR libraries
       EXECUTABLES $<TARGET_FILE:$<IF:$<TARGET_EXISTS:tensim-viewer>,tensim-viewer,tensim>>
       PRE_INCLUDE_REGEXES "^lib(csv|dnnl|fmt|glfw|gomp|OpenCL|stb|systemc|zip)[-.]" PRE_EXCLUDE_REGEXES ".")
  set(folder ${CMAKE_INSTALL_PREFIX}/tensim/lib)
  file(MAKE_DIRECTORY ${folder})
  foreach(library IN LISTS libraries)
    cmake_path(GET library FILENAME name)
    file(COPY_FILE ${library} ${folder}/${name})
    execute_process(COMMAND dpkg-query --search */${name} OUTPUT_VARIABLE owner ERROR_QUIET)
    if(owner MATCHES "^([^:]+)")
      file(COPY_FILE /usr/share/doc/${CMAKE_MATCH_1}/copyright ${folder}/${name}.copyright RESULT ignored)
    endif()
  endforeach()
]])
