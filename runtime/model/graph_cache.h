// Imported graphs, kept in this process and on the disk, so that another size, board or option starts no framework.
//
// An entry is keyed by the request and by the Python that served it. It names the files that decided it, such as the
// model's and the importer's, and is stale once one of them has changed.
#pragma once

#include "runtime/model/model.h"
#include "runtime/model/open_graph.h"
#include "runtime/simulate/cache_folder.h"

namespace tensim::runtime {

class GraphCache {
 public:
  explicit GraphCache(const ModelRequest& request);

  [[nodiscard]] std::optional<std::string> find() const;
  // `answer` is what tensim/convert.py says of an import: its `files`, the `seconds` that it holds for, and its
  // `open_graphs`. `text` is for these sizes alone, and is empty if the first of those serves them. Gives the graph,
  // unless its sizes overflow.
  [[nodiscard]] std::optional<std::string> keep(std::string_view answer, std::string text) const;

 private:
  [[nodiscard]] std::string key_of(bool decode, const std::string& slot) const;
  [[nodiscard]] std::optional<nlohmann::json> fresh_entry(const std::string& key) const;
  void keep_entry(const std::string& key, const nlohmann::json& entry) const;

  CacheFolder folder_;
  std::string request_;
  bool decode_;
  GivenSizes sizes_;
};

}  // namespace tensim::runtime
