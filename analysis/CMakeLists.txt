tensim_folder(analysis USES runtime)
tensim_precompile(tensim_analysis <nlohmann/json.hpp>)
