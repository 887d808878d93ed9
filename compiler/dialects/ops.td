// Every dialect, attribute and op. The build lists the ir.td of each op's folder in families.td.

include "ttir_ops.td"
include "ttcore.td"
include "families.td"
