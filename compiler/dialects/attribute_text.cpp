#include "compiler/dialects/attribute_text.h"

#include <llvm/ADT/StringExtras.h>

namespace tensim::compiler {
namespace {

constexpr int kDeepestNesting = 100;
constexpr StringRef kOpening = "<[{(";
constexpr StringRef kClosing = ">]})";

bool is_word_character(char character) { return llvm::isAlnum(character) || StringRef("_.$#@-").contains(character); }

class Parser {
 public:
  explicit Parser(StringRef text) : rest_(text) {}

  // Reads up to `closing` and past it, or to the end if that is empty.
  bool read_entries(Term& brackets, StringRef closing, int depth) {
    Term::Entry entry;
    while (true) {
      rest_ = rest_.ltrim();
      const bool ends = closing.empty() ? rest_.empty() : rest_.consume_front(closing);
      if (ends || rest_.consume_front(",")) {
        if (!entry.empty()) brackets.entries.push_back(std::exchange(entry, {}));
        if (ends) return true;
      } else if (!read_term(entry.emplace_back(), depth)) {
        return false;
      }
    }
  }

 private:
  StringRef take(size_t length) { return std::exchange(rest_, rest_.drop_front(length)).take_front(length); }

  bool read_term(Term& term, int depth) {
    if (rest_.empty() || kClosing.contains(rest_[0])) return false;
    if (const size_t bracket = kOpening.find(rest_[0]); bracket != StringRef::npos) {
      term = {Term::Kind::Brackets, take(1)};
      return depth < kDeepestNesting && read_entries(term, kClosing.substr(bracket, 1), depth + 1);
    }
    if (rest_.consume_front("\"")) {
      size_t end = 0;
      while (end < rest_.size() && rest_[end] != '"') end += rest_[end] == '\\' ? 2 : 1;
      term = {Term::Kind::String, take(std::min(end, rest_.size()))};
      return rest_.consume_front("\"");
    }
    const size_t word = rest_.take_while(is_word_character).size();
    if (rest_.starts_with("->")) {
      term = {Term::Kind::Symbol, take(2)};
    } else {
      term = {word > 0 ? Term::Kind::Word : Term::Kind::Symbol, take(std::max<size_t>(word, 1))};
    }
    return true;
  }

  StringRef rest_;
};

}  // namespace

ArrayRef<Term> Term::field(StringRef name) const {
  for (const ArrayRef<Term> entry : entries) {
    if (entry.size() > 2 && entry[0].text == name && entry[1].is("=")) return entry.drop_front(2);
  }
  return {};
}

StringRef Term::enumerator() const {
  return entries.size() == 1 && entries[0].size() == 1 && entries[0][0].kind == Kind::Word ? entries[0][0].text : "";
}

std::optional<Dims> Term::integers() const {
  SmallVector<StringRef> words;
  if (kind == Kind::Word) {
    text.split(words, 'x');
  } else if (!is("[")) {
    return std::nullopt;
  }
  for (const Entry& entry : entries) words.push_back(entry.size() == 1 ? entry[0].text : "");
  Dims all;
  for (const StringRef word : words) {
    if (!llvm::to_integer(word, all.emplace_back(), 10)) return std::nullopt;
  }
  return all;
}

std::optional<Term> parse_entries(StringRef text) {
  Term whole{Term::Kind::Brackets};
  if (!Parser(text).read_entries(whole, "", 0)) return std::nullopt;
  return whole;
}

std::optional<Term> parse_named(StringRef text) {
  const StringRef name = text.ltrim().take_while(is_word_character);
  std::optional<Term> whole = parse_entries(text.ltrim().drop_front(name.size()));
  if (!whole) return std::nullopt;
  if (whole->entries.size() == 1 && whole->entries[0].size() == 1 && whole->entries[0][0].is("<"))
    whole = Term(std::move(whole->entries[0][0]));
  whole->text = name.substr(name.rfind('.') + 1);
  return whole;
}

std::optional<Term> parse_named(Attribute attribute) {
  if (const auto opaque = llvm::dyn_cast_if_present<mlir::OpaqueAttr>(attribute))
    return parse_named(opaque.getAttrData());
  const auto string = llvm::dyn_cast_if_present<mlir::StringAttr>(attribute);
  return string ? parse_named(string.strref()) : std::nullopt;
}

}  // namespace tensim::compiler
