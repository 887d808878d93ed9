// One op for each choice that only some shapes call for. pins.json asks for them.
!x = tensor<1x512x256xbf16>
!deep = tensor<1x8x8x512xbf16>
!wide = tensor<1x416x416x128xbf16>
func.func @main(%x: !x, %w: tensor<256x256xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %b: tensor<256xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %deep: !deep, %dw: tensor<512x512x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>},
    %wide: !wide, %ww: tensor<128x128x3x3xbf16> {ttcore.argument_type = #ttcore.argument_type<parameter>}) -> (!x, !deep, !wide) {
  %0 = "ttir.linear"(%x, %w, %b) : (!x, tensor<256x256xbf16>, tensor<256xbf16>) -> !x loc("minimal")
  %1 = "ttir.gelu"(%0) : (!x) -> !x
  %2 = "ttir.conv2d"(%deep, %dw) <{stride = 1, padding = 1, dilation = 1, groups = 1}> : (!deep, tensor<512x512x3x3xbf16>) -> !deep loc("in_columns")
  %3 = "ttir.conv2d"(%2, %dw) <{stride = 1, padding = 1, dilation = 1, groups = 1}> : (!deep, tensor<512x512x3x3xbf16>) -> !deep loc("whole_window")
  %4 = "ttir.conv2d"(%wide, %ww) <{stride = 1, padding = 1, dilation = 1, groups = 1}> : (!wide, tensor<128x128x3x3xbf16>) -> !wide loc("by_rows")
  %5 = "ttir.conv2d"(%4, %ww) <{stride = 1, padding = 1, dilation = 1, groups = 1}> : (!wide, tensor<128x128x3x3xbf16>) -> !wide loc("by_columns")
  return %1, %3, %5 : !x, !deep, !wide
}
