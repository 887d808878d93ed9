// Lets a host that handles Ctrl-C itself, as Python does, stop long work.
#pragma once

namespace tensim {

// `check` throws if the work should stop. It is called on this process's main thread alone, some times a second.
void set_interrupt_check(void (*check)());

// For loops that may run long. It is cheap.
void stop_if_interrupted();

}  // namespace tensim
