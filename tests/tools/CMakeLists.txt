find_package(Python3 REQUIRED COMPONENTS Interpreter)

foreach(suite IN ITEMS Usage Devices Run Compare)
  add_test(NAME CommandLine.${suite} COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/test_command_line.py ${suite})
  set_tests_properties(CommandLine.${suite} PROPERTIES ENVIRONMENT TENSIM=$<TARGET_FILE:tensim>)
endforeach()
