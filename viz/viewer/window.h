// The viewer on a screen. Only this file knows of GLFW and OpenGL.
#pragma once

#include "viz/view_request.h"

namespace tensim::viz {

// Both throw an Error. `show` returns when the window is closed, or the screenshot is written.
void connect_to_display();
void show(ViewRequest request);

}  // namespace tensim::viz
