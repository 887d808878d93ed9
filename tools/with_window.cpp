#include "viz/viewer/window.h"
#include "window.h"

namespace tensim {

void prepare_window(char** /*command_line*/) { viz::connect_to_display(); }
void show_window(viz::ViewRequest&& request) { viz::show(std::move(request)); }

}  // namespace tensim
