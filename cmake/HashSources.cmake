# Run as a script: writes OUTPUT, a source file with a hash of the files in the list SOURCES and of the text BUILD.
set(hashes ${BUILD})
file(STRINGS ${SOURCES} files)
foreach(file IN LISTS files)
  file(SHA1 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA1 hash ${hashes})
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "namespace tensim::runtime {
const char* simulator_version() { return \"${hash}\"; }
}
")
