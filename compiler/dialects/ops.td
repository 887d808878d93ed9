// Every dialect, attribute and op. mlir-tblgen reads this file, and picks one dialect at a time.

include "base.td"
include "ttcore.td"

include "attention.td"
include "collectives.td"
include "creation.td"
include "elementwise.td"
include "indexing.td"
include "matmul.td"
include "normalization.td"
include "reduction.td"
include "shape.td"
include "window.td"
