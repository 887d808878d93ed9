#include "model_file.h"

namespace tensim::compiler {
namespace {

using testing::AllOf;
using testing::HasSubstr;

std::string error_of(const std::string& text) {
  return error_from([&] { compile_text(text); });
}

std::string error_of_type(const std::string& type) {
  return error_of(fmt::format(R"(func.func @main(%x: {0}) -> {0} {{
                                   %y = "ttir.abs"(%x) : ({0}) -> {0}
                                   return %y : {0}
                                 }})",
                              type));
}

std::string error_of_path(const std::filesystem::path& path) {
  return error_from([&] { compile(path, sim::load_board("n150"), {}); });
}

TEST(BadInput, EveryUnsupportedOpIsListedAtOnce) {
  EXPECT_THAT(error_of(R"(!t = tensor<4x8xbf16>
                func.func @main(%x: !t) -> !t {
                  %0 = "ttir.fft"(%x) : (!t) -> !t loc("spectrum")
                  %1 = "ttir.cholesky"(%0) : (!t) -> !t
                  %2 = "stablehlo.add"(%1, %1) : (!t, !t) -> !t
                  %3 = "ttir.fft"(%2) : (!t) -> !t
                  return %3 : !t
                })"),
              AllOf(HasSubstr("model.mlir:3: ttir.fft (4x8xbf16) -> (4x8xbf16) is not supported"),
                    HasSubstr("[spectrum]; also at line 6"), HasSubstr("model.mlir:4: ttir.cholesky"),
                    HasSubstr("model.mlir:5: stablehlo.add")));
}

TEST(BadInput, FilesThatHoldNoModel) {
  EXPECT_THAT(error_of(" \n"), HasSubstr("is empty"));
  EXPECT_THAT(error_of("module {}"), HasSubstr("there is no function"));
  EXPECT_THAT(error_of("func.func @main() {\n  %0 = \"ttir.abs\"(\n}"), HasSubstr("model.mlir:2: expected"));
  EXPECT_THAT(error_of(std::string("PK\3\4\0\0", 6)), HasSubstr("is not UTF-8 text"));
  EXPECT_THAT(error_of("func.func @main() {\n  return %0#2147483647 : i1\n}"),
              HasSubstr("model.mlir:2: no op has as many"));
  EXPECT_THAT(error_of("ML\xEFR"), HasSubstr("bytecode"));
  EXPECT_THAT(error_of_path("no_such_model.mlir"), HasSubstr("cannot read no_such_model.mlir"));
  EXPECT_THAT(error_of_path(TENSIM_SOURCE_DIR), HasSubstr("is not a regular file"));
}

TEST(BadInput, FunctionsThatCannotBeMadeOne) {
  EXPECT_THAT(error_of("func.func @a() { return }\nfunc.func @b() { return }"),
              HasSubstr("name one of them main: a, b"));
  EXPECT_THAT(error_of("func.func @main() { call @main() : () -> ()\n return }"), HasSubstr("recursion"));
  EXPECT_THAT(error_of("func.func private @elsewhere()\nfunc.func @main() { call @elsewhere() : () -> ()\n return }"),
              HasSubstr("@elsewhere must have a body"));
}

TEST(BadInput, TensorsThatTheDeviceCannotHold) {
  EXPECT_THAT(error_of_type("tensor<?x8xbf16>"), AllOf(HasSubstr("argument 0"), HasSubstr("dynamic shape")));
  EXPECT_THAT(error_of_type("tensor<*xbf16>"), HasSubstr("dynamic shape"));
  EXPECT_THAT(error_of_type("tensor<0x8xbf16>"), HasSubstr("has no elements"));
  EXPECT_THAT(error_of_type("tensor<8xcomplex<f32>>"), HasSubstr("unsupported element type"));
  EXPECT_THAT(error_of_type("tensor<8x!quant.uniform<i8:f32, 0.1>>"), HasSubstr("unsupported element type"));
  EXPECT_THAT(error_of_type("f32"), HasSubstr("is not a tensor"));
  EXPECT_THAT(error_of_type("tensor<1x1x1x1x1x1x1x1x1xf32>"), HasSubstr("has rank 9, and the limit is 8"));
  EXPECT_THAT(error_of_type("tensor<2000000000x2000000000x2000000000xf32>"), HasSubstr("is too large"));
}

TEST(BadInput, AbsurdFilesAreRefusedBeforeTheyAreWorkedOn) {
  EXPECT_THAT(error_of("#deep = " + std::string(1'000'000, '[')), HasSubstr("model.mlir:1: brackets nest more than"));

  std::string aliases = "!t0 = f32\n";
  for (int level = 0; level < 60; ++level) aliases += fmt::format("!t{0} = tuple<!t{1}, !t{1}>\n", level + 1, level);
  EXPECT_THAT(error_of(aliases + "func.func @main(%x: !t60) { return }"), HasSubstr("one alias stands for more than"));

  std::string doubling = "func.func private @f40() { return }\n";
  for (int level = 0; level < 40; ++level) {
    doubling += fmt::format("func.func @f{0}() {{ call @f{1}() : () -> ()\n call @f{1}() : () -> ()\n return }}\n",
                            level, level + 1);
  }
  EXPECT_THAT(error_of(doubling), HasSubstr("more than 500000 ops"));

  const ModelFile sparse("");
  std::filesystem::resize_file(sparse.path(), uintmax_t{2} << 30);
  EXPECT_THAT(error_of_path(sparse.path()), HasSubstr("has 2048 MiB, and the limit is 1024"));
}

TEST(BadInput, AModelLargerThanDramNamesItsLargestTensorsAndAFixThatWorks) {
  // Two weights of 8 GiB, for a board of 12 GiB.
  const std::string model = R"(
    !x = tensor<32x65536xbf16>
    !w = tensor<65536x65536xbf16>
    func.func @main(%x: !x, %a: !w {$parameter, ttir.name = "first"}, %b: !w {$parameter, ttir.name = "second"}) -> !x {
      %0 = "ttir.matmul"(%x, %a) : (!x, !w) -> !x
      %1 = "ttir.matmul"(%0, %b) : (!x, !w) -> !x
      return %1 : !x
    })";
  EXPECT_THAT(error_of(model), AllOf(HasSubstr("needs 17.2 GB of DRAM, and n150 has 12.9 GB"),
                                     HasSubstr("8.59 GB  65536x65536 bf16  second"), HasSubstr("--weight-dtype bfp8")));
  EXPECT_EQ(compile_text(model, {.weight_dtype = kernels::DataType::Bfp8}).steps.size(), 2);
  // Each element takes a whole tile.
  EXPECT_THAT(error_of_type("tensor<16777216x1x1xbf16>"), HasSubstr("needs at least 34.4 GB of DRAM"));
}

}  // namespace
}  // namespace tensim::compiler
