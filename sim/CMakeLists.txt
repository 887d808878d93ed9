tensim_folder(sim)
target_link_libraries(tensim_sim PUBLIC fmt::fmt)
