// Fills a row's call in from an op's operands, attributes and result.
#include <llvm/ADT/StringExtras.h>

#include "compiler/import/ttnn/op_table.h"
#include "compiler/locations.h"
#include "kernels/core/signature.h"

namespace tensim::compiler {
namespace {

using kernels::Argument;
using kernels::Invocation;

bool is_none(const Argument& value) { return value.as<kernels::None>() != nullptr; }

Argument in_pairs(const Argument& flat) {
  const kernels::Shape all = kernels::Given("padding", flat).integers();
  if (all.size() % 2 != 0) throw Error("padding needs two numbers for each dimension");
  kernels::List pairs;
  for (size_t index = 0; index < all.size(); index += 2)
    pairs.items.emplace_back(kernels::pair_list(all[index], all[index + 1]));
  return pairs;
}

class Filler {
 public:
  Filler(const CallSite& site, AttributeReader& reader) : site_(site), reader_(reader) {}

  Invocation call(StringRef function, const Term& arguments) {
    Invocation invocation{(function == "@op" ? site_.op->getName().stripDialect() : function).str()};
    const auto signature = kernels::all_signatures().find(invocation.function);
    if (signature == kernels::all_signatures().end() || !signature->second.bind) throw Error("is not modelled");
    for (const ArrayRef<Term> entry : arguments.entries) {
      const bool is_named = entry.size() > 2 && entry[1].is("=");
      const bool is_keyword = is_named || (entry.size() == 1 && llvm::isAlpha(entry[0].text[0]));
      Argument given = value(is_named ? entry.drop_front(2) : entry);
      if (is_keyword && is_none(given) && !entry.back().is("none")) continue;
      invocation.arguments.push_back({is_keyword ? entry[0].text.str() : "", std::move(given)});
    }
    return invocation;
  }

  void add_configs(Invocation& invocation) {
    const Argument compute = attribute("compute_config");
    for (const kernels::Parameter& parameter : kernels::signature_of(invocation.function).parameters) {
      const std::string& name = parameter.name;
      if (llvm::is_contained(llvm::map_range(invocation.arguments, std::mem_fn(&kernels::NamedArgument::name)), name))
        continue;
      if (name == "memory_config" && site_.result) invocation.arguments.push_back({name, result().memory});
      if ((name == "compute_config" || name == "compute_kernel_config") && !is_none(compute))
        invocation.arguments.push_back({name, compute});
    }
  }

  [[nodiscard]] const SmallVector<StringRef>& asked() const { return asked_; }
  [[nodiscard]] const std::vector<std::string>& faults() const { return faults_; }

 private:
  [[nodiscard]] const kernels::TensorSpec& result() const {
    if (!site_.result) throw Error("needs a result");
    return site_.result->spec;
  }

  Argument attribute(StringRef name) {
    asked_.push_back(name);
    const Attribute given = attribute_of(site_.op, name);
    try {
      return given ? reader_.argument_of(given) : Argument();
    } catch (const Error& error) {
      faults_.push_back(fmt::format("has an invalid {}: {}", name.str(), error.what()));
      return {};
    }
  }

  [[nodiscard]] Argument operand(StringRef which) const {
    if (size_t index = 0; llvm::to_integer(which, index))
      return index < site_.operands.size() ? site_.operands[index] : nullptr;
    return kernels::List{{site_.operands.begin(), site_.operands.end()}};
  }

  Argument value(ArrayRef<Term> terms) {
    const StringRef word = terms[0].text;
    const ArrayRef<Term> first = terms.take_until([](const Term& term) { return term.is("|"); });
    if (first.size() < terms.size()) {
      Argument given = value(first);
      return is_none(given) ? value(terms.drop_front(first.size() + 1)) : given;
    }
    if (word == "[") {
      kernels::List list;
      for (const Term::Entry& entry : terms[0].entries) list.items.push_back(value(entry));
      return kernels::only_if(llvm::none_of(list.items, is_none), list);
    }
    if (word == "%") return operand(terms[1].text);
    if (word == "(") return value(terms[0].entries[0]);
    if (word == "@pairs") return in_pairs(value(terms[1].entries[0]));
    if (terms.size() == 2) {
      const Invocation inner = call(word, terms[1]);
      return kernels::only_if(llvm::none_of(inner.arguments, [](const auto& each) { return is_none(each.value); }),
                              inner);
    }
    if (word == "@dtype") return result().dtype;
    if (word == "@layout") return result().layout;
    if (word == "@shape") return kernels::integer_list(result().shape);
    if (word == "@origin") return kernels::integer_list(kernels::Shape(result().shape.size()));
    if (word.starts_with("@")) return kernels::Symbol{word.drop_front().str()};
    if (word == "none") return {};
    if (word == "true" || word == "false") return word == "true";
    if (int64_t whole = 0; llvm::to_integer(word, whole)) return whole;
    return attribute(word);
  }

  const CallSite& site_;
  AttributeReader& reader_;
  SmallVector<StringRef> asked_;
  std::vector<std::string> faults_;
};

void add_unknown_attributes(Operation* op, ArrayRef<StringRef> known, std::vector<std::string>& faults) {
  static constexpr std::array<StringRef, 6> kOfTypes = {"dtype",         "output_dtype",        "layout",
                                                        "memory_config", "operandSegmentSizes", "resultSegmentSizes"};
  SmallVector<mlir::NamedAttribute> all(op->getAttrs());
  if (const auto properties = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(op->getPropertiesAsAttribute()))
    llvm::append_range(all, properties);
  for (const mlir::NamedAttribute given : all) {
    const StringRef name = given.getName();
    // One with a dialect's prefix is a pass's own mark.
    if (!name.contains('.') && !llvm::is_contained(known, name) && !llvm::is_contained(kOfTypes, name))
      faults.push_back(fmt::format("has the unknown attribute '{}'", printable(name)));
  }
}

void throw_if_any(const std::vector<std::string>& faults) {
  if (!faults.empty()) throw Error("{}", fmt::join(faults, ", and "));
}

}  // namespace

void check_attributes(Operation* op, ArrayRef<StringRef> known) {
  std::vector<std::string> faults;
  add_unknown_attributes(op, known, faults);
  throw_if_any(faults);
}

Invocation invocation_of(const OpRow& row, const CallSite& site, AttributeReader& reader) {
  const Term::Entry call = parse_entries(row.call).value().entries.at(0);
  Filler filler(site, reader);
  Invocation invocation = filler.call(call[0].text, call[1]);
  filler.add_configs(invocation);
  SmallVector<StringRef> known = filler.asked();
  row.ignored.split(known, ' ');
  std::vector<std::string> faults = filler.faults();
  add_unknown_attributes(site.op, known, faults);
  throw_if_any(faults);
  return invocation;
}

}  // namespace tensim::compiler
