// A list that holds each distinct value once. A long profile repeats the same few hundred rows.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/iterator/indirect_iterator.hpp>
#include <memory>
#include <unordered_set>
#include <vector>

namespace tensim::runtime {

// A value keeps its address for as long as the list lives, even once it is replaced. Equal values have one address.
template <typename T>
class SharedList {
 public:
  void push_back(T value) { items_.push_back(held(std::move(value))); }
  void set(size_t index, T value) { items_[index] = held(std::move(value)); }

  [[nodiscard]] size_t size() const { return items_.size(); }
  [[nodiscard]] bool empty() const { return items_.empty(); }
  const T& operator[](size_t index) const { return *items_[index]; }
  [[nodiscard]] const T& at(size_t index) const { return *items_.at(index); }
  [[nodiscard]] const T& front() const { return *items_.front(); }
  [[nodiscard]] const T& back() const { return *items_.back(); }
  [[nodiscard]] auto begin() const { return boost::make_indirect_iterator(items_.begin()); }
  [[nodiscard]] auto end() const { return boost::make_indirect_iterator(items_.end()); }

 private:
  using Distinct = std::unordered_set<T, boost::hash<T>>;

  const T* held(T value) { return &*distinct_->insert(std::move(value)).first; }

  std::shared_ptr<Distinct> distinct_ = std::make_shared<Distinct>();
  std::vector<const T*> items_;
};

}  // namespace tensim::runtime
