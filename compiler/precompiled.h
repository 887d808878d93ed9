// The headers that take most of the time to compile each file of this folder.
#pragma once

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/PatternMatch.h>

#include "compiler/dialects/dialects.h"
