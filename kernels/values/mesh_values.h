// A tensor's values on every chip of a mesh.
#pragma once

#include "kernels/values/computation.h"

namespace tensim::kernels {

// By mesh axis, the dimension that is split along it, or -1. Where both split one dimension, axis 0 makes the larger
// parts.
using Sharding = std::array<int, 2>;
inline constexpr Sharding kReplicated = {-1, -1};

// Chips that hold the same values share their words, so that their work is done once.
class MeshValues {
 public:
  MeshValues() = default;
  explicit MeshValues(Values everywhere) : chips_{std::move(everywhere)} {}
  explicit MeshValues(std::vector<Values> chips) : chips_(std::move(chips)) {}
  static MeshValues split(const Values& whole, MeshShape mesh, Sharding sharding);

  [[nodiscard]] bool empty() const { return chips_.empty(); }
  [[nodiscard]] const Values& on(int chip) const { return chips_[chips_.size() == 1 ? 0 : chip]; }
  // One for all chips, or one for each.
  [[nodiscard]] const std::vector<Values>& all() const { return chips_; }
  // Along an axis that splits nothing, it takes the first chip's.
  [[nodiscard]] Values joined(MeshShape mesh, Sharding sharding) const;

  template <typename Function>
  [[nodiscard]] MeshValues each(Function function) const {
    std::vector<Values> changed;
    for (size_t chip = 0; chip < chips_.size(); ++chip) {
      size_t same = 0;
      while (chips_[same].words() != chips_[chip].words()) ++same;
      changed.push_back(same < chip ? changed[same] : function(chips_[chip]));
    }
    return MeshValues(std::move(changed));
  }

 private:
  std::vector<Values> chips_;
};

// One chip's shape of a tensor.
Shape local_shape(Shape whole, MeshShape mesh, Sharding sharding);
// Why the chips cannot share the tensor in that way, if they cannot.
std::optional<std::string> split_fault(ShapeRef shape, MeshShape mesh, Sharding sharding);

// Throws an Error unless it is 0 or 1.
void check_mesh_axis(int64_t mesh_axis);
// One chip's shape once the chips along an axis have split one dimension between them, and joined another.
// Throws an Error that gives the fault, if there is one.
Shape exchanged_shape(ShapeRef shape, MeshShape mesh, int mesh_axis, std::optional<int> split,
                      std::optional<int> joined);

// Any computation, on all chips.
std::vector<MeshValues> evaluate(const Computation& computation, std::span<const MeshValues> inputs,
                                 Arithmetic arithmetic);

// The parts of that.
Values part_of(const Values& whole, int dim, int index, int count);
Values joined(std::span<const Values> parts, int dim);
std::vector<MeshValues> evaluate_collective(const DeviceWork& work, std::span<const MeshValues> inputs,
                                            Arithmetic arithmetic);

}  // namespace tensim::kernels
