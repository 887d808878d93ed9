tensim_folder(base)
target_link_libraries(tensim_base PUBLIC fmt::fmt Boost::headers nlohmann_json::nlohmann_json)
set_property(SOURCE python.cpp PROPERTY COMPILE_DEFINITIONS TENSIM_BUILT_WITH_PYTHON="${Python_EXECUTABLE}")
