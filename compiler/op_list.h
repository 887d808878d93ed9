// The page of the docs that lists the ops, from what the dialects and the signatures have.
#pragma once

#include <string>

namespace tensim::compiler {

std::string op_list_page();

}  // namespace tensim::compiler
