TARGET = cortex-m4
CROSS = arm-none-eabi-
CPU = -mcpu=cortex-m4 -mthumb
CORE_FILES = cortex_m.c systick.c
# 96 KiB, which leaves a quarter of the RAM for the rest.
POOL_WORDS = 24576
