TARGET = rv32
CROSS = riscv64-unknown-elf-
CPU = -march=rv32i -mabi=ilp32
CORE_FILES = riscv.S
POOL_WORDS = 24576
