# Four n300 cards as a t3000, for tt-metal's mock device. The keys are those of tt-umd's cluster descriptors.
arch: {0: wormhole_b0, 1: wormhole_b0, 2: wormhole_b0, 3: wormhole_b0, 4: wormhole_b0, 5: wormhole_b0, 6: wormhole_b0, 7: wormhole_b0}
chips:
  0: [1, 0, 0, 0]
  1: [1, 1, 0, 0]
  2: [2, 1, 0, 0]
  3: [2, 0, 0, 0]
  4: [0, 0, 0, 0]
  5: [0, 1, 0, 0]
  6: [3, 1, 0, 0]
  7: [3, 0, 0, 0]
ethernet_connections:
  - [{chip: 0, chan: 8}, {chip: 4, chan: 0}]
  - [{chip: 0, chan: 9}, {chip: 4, chan: 1}]
  - [{chip: 1, chan: 8}, {chip: 5, chan: 0}]
  - [{chip: 1, chan: 9}, {chip: 5, chan: 1}]
  - [{chip: 2, chan: 8}, {chip: 6, chan: 0}]
  - [{chip: 2, chan: 9}, {chip: 6, chan: 1}]
  - [{chip: 3, chan: 8}, {chip: 7, chan: 0}]
  - [{chip: 3, chan: 9}, {chip: 7, chan: 1}]
  - [{chip: 0, chan: 14}, {chip: 1, chan: 14}]
  - [{chip: 0, chan: 15}, {chip: 1, chan: 15}]
  - [{chip: 2, chan: 14}, {chip: 3, chan: 14}]
  - [{chip: 2, chan: 15}, {chip: 3, chan: 15}]
  - [{chip: 0, chan: 6}, {chip: 3, chan: 6}]
  - [{chip: 0, chan: 7}, {chip: 3, chan: 7}]
  - [{chip: 1, chan: 6}, {chip: 2, chan: 6}]
  - [{chip: 1, chan: 7}, {chip: 2, chan: 7}]
  - [{chip: 4, chan: 6}, {chip: 5, chan: 6}]
  - [{chip: 4, chan: 7}, {chip: 5, chan: 7}]
  - [{chip: 6, chan: 6}, {chip: 7, chan: 6}]
  - [{chip: 6, chan: 7}, {chip: 7, chan: 7}]
chips_with_mmio: [{0: 0}, {1: 1}, {2: 2}, {3: 3}]
harvesting:
  0: &two_rows {noc_translation: true, harvest_mask: 3, dram_harvesting_mask: 0, eth_harvesting_mask: 0, pcie_harvesting_mask: 0, l2cpu_harvesting_mask: 0}
  1: *two_rows
  2: *two_rows
  3: *two_rows
  4: *two_rows
  5: *two_rows
  6: *two_rows
  7: *two_rows
boards:
  - [{board_id: 0x0100014000000001}, {board_type: n300}, {chips: [0, 4]}]
  - [{board_id: 0x0100014000000002}, {board_type: n300}, {chips: [1, 5]}]
  - [{board_id: 0x0100014000000003}, {board_type: n300}, {chips: [2, 6]}]
  - [{board_id: 0x0100014000000004}, {board_type: n300}, {chips: [3, 7]}]
chip_unique_ids: {0: 1, 1: 2, 2: 3, 3: 4, 4: 5, 5: 6, 6: 7, 7: 8}
