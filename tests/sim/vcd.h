// Reads a value change dump.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace tensim::sim::test {

struct ValueChange {
  double ns = 0;
  int64_t value = 0;
};
using Trace = std::vector<ValueChange>;

// By dotted name, without SystemC's outermost scope. The file counts picoseconds.
inline std::map<std::string, Trace> read_vcd(const std::filesystem::path& path) {
  std::ifstream file(path);
  const auto next = [&] {
    std::string word;
    file >> word;
    return word;
  };
  std::map<std::string, Trace> traces;
  std::map<std::string, Trace*> by_code;
  std::vector<std::string> scopes;
  double ns = 0;
  for (std::string word = next(); file; word = next()) {
    if (word == "$scope") {
      next();
      const std::string name = next();
      scopes.push_back(scopes.empty() ? "" : scopes.back() + name + ".");
    } else if (word == "$upscope") {
      scopes.pop_back();
    } else if (word == "$var") {
      next();
      next();
      const std::string code = next();
      by_code[code] = &traces[scopes.back() + next()];
    } else if (word[0] == '#') {
      ns = std::stod(word.substr(1)) / 1000;
    } else if (word[0] == 'b') {
      by_code.at(next())->push_back({ns, std::stoll(word.substr(1), nullptr, 2)});
    } else if (word[0] != '$') {
      by_code.at(word.substr(1))->push_back({ns, word[0] - '0'});
    }
    if (word[0] != '$' || word == "$dumpvars") continue;
    while (file && word != "$end") word = next();
  }
  return traces;
}

// How long the value is not zero.
inline double nonzero_ns(const Trace& trace) {
  double total = 0;
  for (size_t index = 1; index < trace.size(); ++index) {
    if (trace[index - 1].value != 0) total += trace[index].ns - trace[index - 1].ns;
  }
  return total;
}

}  // namespace tensim::sim::test
