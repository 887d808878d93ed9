"""Settings for the FileCheck tests. ctest passes the three folders."""

import os

import lit.formats

config.name = "compiler"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = lit_config.params["scratch"]
config.environment["PATH"] = os.pathsep.join(
    [lit_config.params["tensim_tools"], lit_config.params["llvm_tools"], os.environ["PATH"]]
)
