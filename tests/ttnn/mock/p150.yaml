# One p150, for tt-metal's mock device. The keys are those of tt-umd's cluster descriptors.
arch: {0: blackhole}
chips: {}
ethernet_connections: []
chips_with_mmio: [{0: 0}]
harvesting:
  0: {noc_translation: true, harvest_mask: 3, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 2, l2cpu_harvesting_mask: 0}
boards:
  - [{board_id: 0x0000040100000001}, {board_type: p150}, {chips: [0]}]
chip_unique_ids: {0: 1}
