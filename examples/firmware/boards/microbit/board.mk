TARGET = cortex-m0plus
CROSS = arm-none-eabi-
CPU = -mcpu=cortex-m0 -mthumb
CORE_FILES = cortex_m.c
# 8 KiB, which leaves half of the RAM for the rest.
POOL_WORDS = 2048
