#include "compiler/import/ttnn/attribute_reader.h"

#include <llvm/ADT/StringExtras.h>

#include "compiler/import/ttir/raw_op.h"
#include "sim/board/mesh.h"

namespace tensim::compiler {
namespace {

using kernels::Argument;

constexpr size_t kLongestAttribute = size_t{1} << 20;
constexpr int kDeepestAlias = 100;
constexpr int kUsualGridWidth = 8;

std::string text_of(auto value) {
  std::string text;
  llvm::raw_string_ostream(text) << value;
  return text;
}

std::optional<Dims> integers_in(ArrayRef<Term> field) { return field.size() == 1 ? field[0].integers() : std::nullopt; }

MeshShape mesh_from(ArrayRef<int64_t> sides) {
  const std::optional<MeshShape> mesh =
      sim::parse_mesh(sides.size() == 1 ? fmt::format("1x{}", sides[0]) : fmt::format("{}", fmt::join(sides, "x")));
  if (!mesh)
    throw Error("the mesh {} must have two sides, and at most {} chips", fmt::join(sides, "x"), sim::kMostChips);
  return *mesh;
}

}  // namespace

bool is_data(Type type) {
  const auto tensor = dyn_cast<RankedTensorType>(type);
  const auto encoding = tensor ? llvm::dyn_cast_if_present<mlir::OpaqueAttr>(tensor.getEncoding()) : nullptr;
  return tensor && !(encoding && encoding.getAttrData().starts_with("trace_id"));
}

AttributeReader::AttributeReader(ModuleOp file, StringRef text, Aliases aliases) : aliases_(std::move(aliases)) {
  Attribute descriptor;
  file.walk([&](ModuleOp module) {
    for (const StringRef name : {"ttcore.system_desc", "tt.system_desc"}) {
      if (!descriptor) descriptor = module->getAttr(name);
    }
  });
  if (descriptor) read_system(descriptor);
  read_mesh(file, text);
}

void AttributeReader::read_system(Attribute descriptor) {
  // Lists of the hosts, of the kinds of chip, and of each chip's kind.
  const Term lists = term_of(descriptor);
  const auto describes_chips = [](const Term::Entry& list) {
    return !list[0].entries.empty() && !list[0].entries[0][0].field("arch").empty();
  };
  const auto kinds = std::ranges::find_if(lists.entries, describes_chips);
  if (kinds == lists.entries.end()) throw Error("the system descriptor describes no chip");
  const Term& chip = (*kinds)[0].entries[0][0];
  system_.architecture = chip.field("arch").back().enumerator();
  const std::optional<Dims> grid = integers_in(chip.field("grid"));
  constexpr int64_t kLongestSide = 1024;
  if (!grid || grid->size() != 2 || std::ranges::min(*grid) < 1 || std::ranges::max(*grid) > kLongestSide)
    throw Error("the system descriptor's grid must be rows x columns, such as 8x8");
  system_.grid = {static_cast<int>((*grid)[1]), static_cast<int>((*grid)[0])};
  system_.dram_channels = static_cast<int>(integers_in(chip.field("num_dram_channels")).value_or(Dims{0})[0]);
  if (const auto chips = std::next(kinds); chips != lists.entries.end())
    system_.chips = std::max(static_cast<int>((*chips)[0].entries.size()), 1);
}

void AttributeReader::read_mesh(ModuleOp file, StringRef text) {
  const StringRef line = text.substr(text.find("ttcore.device @")).split('\n').first;
  const std::optional<Term> device = parse_entries(line.split('=').second);
  if (device && !device->entries.empty()) {
    const Term& fields = device->entries[0][0];
    if (const std::optional<Dims> sides = integers_in(fields.field("meshShape"))) system_.mesh = mesh_from(*sides);
    if (const ArrayRef<Term> topology = fields.field("meshTopology"); !topology.empty()) {
      for (auto [is_ring, axis] : llvm::zip(system_.rings, topology[0].entries)) is_ring = axis[0].is("ring");
    }
  }
  if (system_.mesh.chips() > 1) return;
  Attribute opened;
  file.walk([&](Operation* op) {
    if (!opened && op->getName().getStringRef() == "ttnn.get_device") opened = attribute_of(op, "mesh_shape");
  });
  const Term shape = opened ? term_of(opened) : Term();
  if (shape.entries.empty()) return;
  if (const std::optional<Dims> sides = integers_in(shape.entries[0])) system_.mesh = mesh_from(*sides);
}

void AttributeReader::expand(StringRef text, std::string& into, int depth) const {
  while (!text.empty()) {
    if (into.size() > kLongestAttribute) throw Error("an attribute is longer than {} bytes", kLongestAttribute);
    const size_t mark = text.find_first_of("#!");
    into += text.take_front(mark);
    if (mark == StringRef::npos) return;
    const StringRef name = text.drop_front(mark + 1).take_while(
        [](char character) { return llvm::isAlnum(character) || character == '_' || character == '.'; });
    const StringRef spelled = text.substr(mark, name.size() + 1);
    text = text.drop_front(mark + spelled.size());
    if (const auto alias = aliases_.find(spelled); alias != aliases_.end()) {
      if (depth == kDeepestAlias) throw Error("the alias {:.40} stands for itself", spelled.str());
      expand(std::visit([](auto value) { return text_of(value); }, alias->second), into, depth + 1);
    } else {
      into += spelled;
    }
  }
}

Term AttributeReader::term_of(Attribute attribute) {
  const auto opaque = dyn_cast<mlir::OpaqueAttr>(attribute);
  if (opaque) expand(opaque.getAttrData(), texts_.emplace_back());
  const std::optional<Term> term = opaque ? parse_named(texts_.back()) : std::nullopt;
  if (!term) throw Error("{:.80} is not an attribute of the TTNN dialect", text_of(attribute));
  return *term;
}

const PlacedSpec& AttributeReader::spec_of(RankedTensorType type) {
  if (const auto known = specs_.find(type.getAsOpaquePointer()); known != specs_.end()) return known->second;
  PlacedSpec placed;
  if (type.getEncoding()) {
    placed = layout_of(term_of(type.getEncoding()), system_.architecture.empty() ? kUsualGridWidth : system_.grid.x);
  } else {
    placed.spec.dtype = data_type_named(text_of(type.getElementType()));
  }
  placed.spec.shape = type.getShape().vec();
  if (!type.hasStaticShape()) throw Error("{:.80} has a dimension of unknown size", text_of(type));
  return specs_.emplace(type.getAsOpaquePointer(), std::move(placed)).first->second;
}

const Argument& AttributeReader::argument_of(Attribute attribute) {
  if (const auto known = arguments_.find(attribute.getAsOpaquePointer()); known != arguments_.end())
    return known->second;
  return arguments_.emplace(attribute.getAsOpaquePointer(), convert(attribute)).first->second;
}

Argument AttributeReader::convert(Attribute attribute) {
  if (const auto truth = dyn_cast<mlir::BoolAttr>(attribute)) return truth.getValue();
  if (const std::optional<int64_t> whole = as_integer(attribute)) return *whole;
  if (const auto number = dyn_cast<mlir::FloatAttr>(attribute)) return number.getValueAsDouble();
  if (const auto text = dyn_cast<mlir::StringAttr>(attribute)) return text.str();
  if (const auto wide = dyn_cast<mlir::DenseI64ArrayAttr>(attribute)) return kernels::integer_list(wide.asArrayRef());
  if (const auto narrow = dyn_cast<mlir::DenseI32ArrayAttr>(attribute))
    return kernels::integer_list(kernels::Shape(narrow.asArrayRef().begin(), narrow.asArrayRef().end()));
  if (const auto array = dyn_cast<mlir::ArrayAttr>(attribute)) {
    kernels::List list;
    for (const Attribute item : array) list.items.push_back(convert(item));
    return list;
  }
  return config_of(term_of(attribute));
}

}  // namespace tensim::compiler
