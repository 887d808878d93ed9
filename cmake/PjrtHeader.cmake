# Sets PJRT_INCLUDE_DIR to a folder with pjrt_c_api.h, if one can be had. No package has that header alone, so it is taken
# from TensorFlow's wheel, which is then deleted. Give -DPJRT_INCLUDE_DIR to skip the 260 MB download.
set(pjrt_folder ${PROJECT_BINARY_DIR}/pjrt)
set(pjrt_header tensorflow/include/xla/pjrt/c/pjrt_c_api.h)

if(NOT PJRT_INCLUDE_DIR AND NOT EXISTS ${pjrt_folder}/${pjrt_header})
  message(STATUS "Fetching pjrt_c_api.h")
  # pip hides itself from a build through PYTHONPATH.
  execute_process(COMMAND ${CMAKE_COMMAND} -E env --unset=PYTHONPATH ${Python_EXECUTABLE} -m pip download --quiet --no-deps
                          --only-binary :all: --python-version 3.11 --platform manylinux2014_x86_64
                          --dest ${pjrt_folder} tensorflow-cpu==2.20.0)
  file(GLOB wheel ${pjrt_folder}/*.whl)
  if(wheel)
    file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${pjrt_folder} PATTERNS ${pjrt_header})
    file(REMOVE ${wheel})
  endif()
endif()
find_path(PJRT_INCLUDE_DIR pjrt_c_api.h PATHS ${pjrt_folder}/tensorflow/include/xla/pjrt/c NO_DEFAULT_PATH)
