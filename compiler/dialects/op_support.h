// All that an op's ir.td and ir.cpp may use.
#pragma once

#include "compiler/dialects/calls.h"
#include "compiler/dialects/geometry.h"
#include "compiler/dialects/verifiers.h"
#include "compiler/passes/rewriting.h"
#include "compiler/spmd/rule.h"
