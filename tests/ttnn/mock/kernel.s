# What every kernel becomes. The loader wants a relocation, which the call gives it.
.globl _start
_start: call done
done: ret
