// Expressions in Python and in C++ at once. TTNN's two APIs take the same things, one by keyword and one by place.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernels/core/tensor_spec.h"

namespace tensim::compiler::codegen {

// Where a spelling is empty, that language leaves the expression out.
struct Code {
  std::string python;
  std::string cpp;
};

Code both(const std::string& text);
Code only_cpp(const std::string& text);
Code only_python(const std::string& text);
// An optional argument that is not given. C++ must still fill its place.
inline Code unset() { return only_cpp("std::nullopt"); }
Code keyword(const std::string& name, const Code& value);

Code flag(bool value);
Code integer(int64_t value);
Code real(double value);
// A number beside a tensor of this type.
Code number(double value, kernels::DataType dtype);
Code quoted(const std::string& plain_text);
Code list(const std::vector<Code>& items, const std::string& cpp_type = "");
Code integers(std::span<const int64_t> values, const std::string& cpp_type = "");
inline Code shape(const kernels::Shape& sizes) { return integers(sizes, "ttnn::Shape"); }

// "ttnn.transformer.x", and the same with "::" unless C++ has another name for it.
Code name(const std::string& python, const std::string& cpp = "");
// The arguments are in C++'s order.
Code call(const Code& function, const std::vector<Code>& arguments);
// A struct, from keywords in the order of its fields.
Code record(const Code& type, const std::vector<std::pair<std::string, Code>>& fields);

// A model's text is never copied into code: these keep only harmless characters.
std::string identifier(std::string_view text);
std::string comment_text(std::string_view text);

// Breaks a statement between its arguments. Each line ends with a newline.
std::string wrapped(const std::string& statement, size_t indent);

}  // namespace tensim::compiler::codegen
