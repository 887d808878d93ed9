// Parses the text of an attribute that no dialect here declares, such as #ttir<flattened_compat batch_size = 1, ...>.
#pragma once

#include <optional>
#include <vector>

#include "compiler/dialects/tensors.h"

namespace tensim::compiler {

// It points into the text that was parsed.
struct Term {
  enum class Kind : uint8_t { Word, String, Symbol, Brackets };
  using Entry = std::vector<Term>;  // What stands between two commas.

  Kind kind = Kind::Word;
  StringRef text;              // A string's without its quotes. Of brackets, the opening one.
  std::vector<Entry> entries;  // Of brackets.

  [[nodiscard]] bool is(StringRef symbol) const { return kind != Kind::String && text == symbol; }
  // The terms after `name =` in one of its entries. Empty if there is none.
  [[nodiscard]] ArrayRef<Term> field(StringRef name) const;
  // Its only content, if that is one word: the sum of reduce_type<sum>. Otherwise empty.
  [[nodiscard]] StringRef enumerator() const;
  // Of 3, 2x3 or [2, 3]. Unset for anything else.
  [[nodiscard]] std::optional<Dims> integers() const;
};

// Takes `name<entries>`, `name entries` and `#dialect.name<entries>`, and gives the entries with the name as their
// text. Unset if brackets or quotes do not match.
std::optional<Term> parse_named(StringRef text);
// The same for such an attribute, or for a string that holds one.
std::optional<Term> parse_named(Attribute attribute);
// Any text, as if it stood in brackets.
std::optional<Term> parse_entries(StringRef text);

}  // namespace tensim::compiler
