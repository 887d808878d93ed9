// The calls that each command of the tensim program makes. They throw an Error for bad input.
#pragma once

#include "arguments.h"

namespace tensim {

void devices(const Arguments& arguments);
void run(const Arguments& arguments);
void compare(const Arguments& arguments);
void explain(const Arguments& arguments);
void diff(const Arguments& arguments);
void view(const Arguments& arguments);
void export_profile(const Arguments& arguments);
void sweep(const Arguments& arguments);
void capacity(const Arguments& arguments);
void kernel(const Arguments& arguments);
void codegen(const Arguments& arguments);
void run_on_silicon(const Arguments& arguments);

}  // namespace tensim
