TARGET = cortex-m4
CROSS = arm-none-eabi-
CPU = -mcpu=cortex-m4 -mthumb
CORE_FILES = cortex_m.c systick.c
POOL_WORDS = 24576
