#include "compiler/op_list.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "compiler/dialects/dialects.h"
#include "kernels/core/op_types.h"
#include "kernels/core/signature.h"

namespace tensim::compiler {
namespace {

using Names = std::set<std::string>;

std::string cell(const Names& names) { return names.empty() ? "" : fmt::format("`{}`", fmt::join(names, " ")); }

// By the TTNN function that each becomes.
std::map<std::string, Names> ttir_ops() {
  MLIRContext context(MLIRContext::Threading::DISABLED);
  context.loadDialect<ttir::TTIRDialect>();
  std::map<std::string, Names> ops;
  for (const mlir::RegisteredOperationName op : context.getRegisteredOperationsByDialect("ttir"))
    ops[op.getInterface<TtirOp>()->ttnn_name().str()].insert(op.stripDialect().str());
  return ops;
}

}  // namespace

std::string op_list_page() {
  std::map<std::string, Names> ttir = ttir_ops();
  std::string page =
      "# Ops\n\n`make docs` writes this page from the build.\n\n"
      "Each row is a folder of `kernels/`. [The compiler](compiler.md#ops) reads the `ttir.` ops, and\n"
      "[a TTNN script](silicon.md#ttnn-scripts-on-the-simulator) may call the `ttnn.` functions.\n\n"
      "| Family | Op | `ttir.` | `ttnn.` |\n|---|---|---|---|\n";
  Names called;
  for (const kernels::CallType* type : kernels::call_types()) {
    Names own;
    Names functions;
    for (const kernels::Signature& signature : type->signatures()) {
      if (signature.bind) functions.insert(signature.name);
      own.merge(ttir[signature.name]);
    }
    page += fmt::format("| {} | {} | {} | {} |\n", type->family, type->name, cell(own), cell(functions));
    called.emplace(type->name);
  }
  Names launched;
  for (const kernels::DeviceOpType* type : kernels::device_op_types()) {
    if (!called.contains(std::string(type->name))) launched.emplace(type->name);
  }
  const Names rewritten = std::exchange(ttir[""], {});
  Names on_host;
  for (auto& [function, ops] : ttir) on_host.merge(ops);
  return page + fmt::format(
                    "\nThe importer or a pass writes these `ttir.` ops in terms of those above: {}.\n\n"
                    "The host makes the results of these: {}.\n\n"
                    "These device ops run only within another call, or for a row of a device profile: {}.\n",
                    cell(rewritten), cell(on_host), cell(launched));
}

}  // namespace tensim::compiler
