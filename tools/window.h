// The viewer needs OpenGL, and no other command does. So there are two programs with the same commands: `tensim`, and
// `tensim-viewer` which also has the window.
#pragma once

#include "viz/view_request.h"

namespace tensim {

// Called before any work. In `tensim` it hands the command line to `tensim-viewer`, and never returns.
void prepare_window(char** command_line);
void show_window(viz::ViewRequest&& request);

}  // namespace tensim
