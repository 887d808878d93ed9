// Reads a file, and does what must be done before MLIR's parser sees it.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/MemoryBuffer.h>

#include <array>

#include "base/error.h"
#include "compiler/import/ttir/stages.h"

namespace tensim::compiler {
namespace {

constexpr uintmax_t kLargestFile = uintmax_t{1} << 30;
// The parser recurses at each bracket.
constexpr int kDeepestNesting = 100;
constexpr int64_t kMostAliasesInOne = 10'000;
constexpr size_t kLongestResultNumber = 6;

struct Respelling {
  StringRef from;
  StringRef to;
};

// Ops whose custom form is that of an op which we do register.
constexpr std::array kSameSyntax = {Respelling{"tensor.empty", "ttir.empty"},
                                    Respelling{"tt.device_module", "ttcore.device_module"},
                                    Respelling{"tt.cpu_module", "ttcore.cpu_module"}};

bool is_word_character(char character) {
  return llvm::isAlnum(character) || llvm::is_contained({'_', '.', '$', '#', '!', '%', '@'}, character);
}

size_t string_length(StringRef rest) {
  size_t end = 1;
  while (end < rest.size() && rest[end] != '"' && rest[end] != '\n') end += rest[end] == '\\' ? 2 : 1;
  return std::min(end + 1, rest.size());
}

// The next string, comment, word, arrow or single character.
StringRef next_token(StringRef rest) {
  if (rest.starts_with("\"")) return rest.take_front(string_length(rest));
  if (rest.starts_with("//")) return rest.take_front(rest.find('\n'));
  if (rest.starts_with("->")) return rest.take_front(2);
  return is_word_character(rest[0]) ? rest.take_while(is_word_character) : rest.take_front(1);
}

bool is_op_of(StringRef dialect, StringRef token, StringRef rest) {
  return token.consume_front("\"") && token.split('.').first == dialect && rest.ltrim().starts_with("(");
}

// Takes what stands in the braces that `rest` has just opened, and gives its line ends.
std::string take_region(StringRef& rest) {
  const StringRef start = rest;
  for (int depth = 0; !rest.empty() && (depth > 0 || rest[0] != '}');) {
    const StringRef token = next_token(rest);
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
    rest = rest.drop_front(token.size());
  }
  std::string line_ends(start.drop_back(rest.size()).count('\n'), '\n');
  return line_ends;
}

// Measures the text as if each alias were written out, since a few lines of them can stand for a type of any size.
class Nesting {
 public:
  // Fails if `token`, which `rest` follows, takes the text past a limit.
  LogicalResult add(StringRef token, StringRef rest) {
    if (token.size() == 1 && StringRef("([{<").contains(token)) ++depth_;
    if (token.size() == 1 && StringRef(")]}>").contains(token)) depth_ = std::max(depth_ - 1, 0);
    const bool is_alias = token.starts_with("#") || token.starts_with("!");
    if (depth_ == 0 && token == "\n") defining_ = nullptr;
    if (depth_ == 0 && is_alias && rest.ltrim().starts_with("=")) {
      // Locations are never printed whole, and a call stack may be deep.
      defining_ = rest.ltrim(" =").starts_with("loc") ? nullptr : &aliases_[token];
      return success();
    }
    const Alias used = is_alias ? aliases_.lookup(token) : Alias{};
    if (defining_ != nullptr) {
      defining_->depth = std::max(defining_->depth, depth_ + used.depth);
      defining_->uses += is_alias ? 1 + used.uses : 0;
    }
    return success(depth_ + used.depth <= kDeepestNesting && used.uses <= kMostAliasesInOne);
  }

 private:
  struct Alias {
    int depth = 0;
    int64_t uses = 0;  // Of other aliases.
  };

  int depth_ = 0;
  llvm::StringMap<Alias> aliases_;
  Alias* defining_ = nullptr;
};

// TT-XLA's debug log has each stage's module between two lines of its own. Gives the last stage that is read here, on
// the lines that it has in the log. Any other text stays as it is.
std::string without_log(StringRef text, const std::string& name) {
  for (const StringRef stage : {"ttnn", "ttir"}) {
    const std::string heading = "| MLIR Module " + stage.str() + ":";
    const size_t start = text.find(heading);
    if (start == StringRef::npos) continue;
    if (const size_t count = text.count(heading); count > 1)
      throw Error("{} is a log of {} graphs. Cut one out, or have TT-XLA write each with export_path", name, count);
    const StringRef module = text.drop_front(start + heading.size()).split("------------------ END OF MLIR").first;
    return std::string(text.take_front(start).count('\n'), '\n') + module.str();
  }
  return text.str();
}

}  // namespace

bool has_ops_of(StringRef dialect, StringRef text) {
  while (!text.empty()) {
    const StringRef token = next_token(text);
    text = text.drop_front(token.size());
    if (token.split('.') == std::pair(dialect, StringRef("empty")) || is_op_of(dialect, token, text)) return true;
  }
  return false;
}

std::string prepare_text(StringRef rest, const std::string& name) {
  std::string text;
  text.reserve(rest.size());
  Nesting nesting;
  while (!rest.empty()) {
    StringRef token = next_token(rest);
    rest = rest.drop_front(token.size());
    if (failed(nesting.add(token, rest))) {
      throw Error(
          "{}:{}: brackets nest more than {} deep, or one alias stands for more than {} others; no model needs that",
          name, llvm::count(text, '\n') + 1, kDeepestNesting, kMostAliasesInOne);
    }
    // The parser makes room for as many results as the number says.
    if (token.starts_with("#") || token.starts_with("%")) {
      if (token.split('#').second.take_while(llvm::isDigit).size() > kLongestResultNumber)
        throw Error("{}:{}: no op has as many results as {:.40} needs", name, llvm::count(text, '\n') + 1, token.str());
    }
    // A device's description is a line in a syntax of its own. The board takes its place.
    if ((token == "ttcore.device" || token == "tt.device") && rest.starts_with(" @")) {
      rest = rest.substr(rest.find('\n'));
      continue;
    }
    if (is_op_of("ttir", token, rest)) {
      text += '"' + kRawPrefix.str();
      token = token.split('.').second;
    }
    for (const auto& [from, to] : kSameSyntax) {
      if (token == from) token = to;
    }
    text += token;
    // The host's functions are in any dialect, and are never timed.
    if (token == "ttcore.cpu_module" && rest.consume_front(" {")) {
      text += " {" + take_region(rest) + "}";
      rest.consume_front("}");
    }
  }
  return text;
}

GraphText read_graph(const std::filesystem::path& path) {
  const std::string name = path.string();
  std::error_code problem;
  if (std::filesystem::exists(path, problem) && !std::filesystem::is_regular_file(path, problem)) {
    throw Error("{} is not a regular file; give the path of a TTIR file", name);
  }
  const uintmax_t size = std::filesystem::file_size(path, problem);
  if (problem) throw Error("cannot read {}: {}", name, problem.message());
  if (size > kLargestFile) {
    throw Error("{} has {} MiB, and the limit is {}. Timing needs no weights: make them arguments, or elide them", name,
                size >> 20, kLargestFile >> 20);
  }
  const auto buffer = llvm::MemoryBuffer::getFile(name);
  if (!buffer) throw Error("cannot read {}: {}", name, buffer.getError().message());

  StringRef text = (*buffer)->getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  if (text.trim().empty()) throw Error("{} is empty; it should hold a func.func of TTIR ops", name);
  if (text.starts_with("ML\xEFR")) throw Error("{} is MLIR bytecode; print it as text with ttmlir-opt", name);
  if (text.contains('\0')) throw Error("{} is not UTF-8 text; give a TTIR file in MLIR's text form", name);
  return {name, without_log(text, name)};
}

std::string without_large_constants(StringRef text) {
  constexpr size_t kLongestKept = 4096;
  std::string kept;
  while (!text.empty()) {
    const StringRef token = next_token(text);
    if (text.starts_with("{-#")) break;  // The resources, at the file's end.
    const bool is_literal = token == "dense" && text.drop_front(token.size()).starts_with("<");
    const size_t length = is_literal ? std::min(text.find('>'), text.size() - 1) + 1 : token.size();
    const StringRef taken = text.take_front(length);
    if (is_literal && length > kLongestKept) {
      kept += "dense_resource<__elided__>" + std::string(taken.count('\n'), '\n');
    } else {
      kept += taken;
    }
    text = text.drop_front(length);
  }
  return kept;
}

}  // namespace tensim::compiler
