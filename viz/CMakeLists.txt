tensim_folder(viz USES runtime)
