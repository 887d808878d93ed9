// Help beyond the options' own: examples, and completion in the shell.
#pragma once

namespace CLI {
class App;
}

namespace tensim {

// Both take the program with all its other commands.
void add_completion(CLI::App& app);
void add_examples(CLI::App& app);

}  // namespace tensim
