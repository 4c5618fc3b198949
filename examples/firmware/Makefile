# Builds $(BUILD)/firmware.elf and firmware.hex. README.md explains the variables.
HERE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

BOARD = mps2-an386
SHARES = 2
SCHEME = isw
ROUNDS = 10
RNG = stream
OPTIONS =
BUILD = $(HERE)/../../build/firmware
MASKC = maskc
PYTHON = python3
CFLAGS = -O2 -g

ifeq ($(wildcard $(HERE)/boards/$(BOARD)/board.c),)
$(error BOARD must be one of: $(notdir $(wildcard $(HERE)/boards/*)))
endif
ifeq ($(and $(wildcard $(HERE)/masks_$(RNG).c),$(filter stream $(BOARD),$(RNG))),)
$(error RNG must be stream, or stm32f4 with BOARD=stm32f4)
endif

include $(HERE)/boards/$(BOARD)/board.mk

KERNEL := $(BUILD)/kernel
KERNEL_OPTIONS := --target $(TARGET) --shares $(SHARES) --scheme $(SCHEME) --rng $(RNG) \
	--define ROUNDS=$(ROUNDS) $(OPTIONS)
SOURCES := $(addprefix $(HERE)/,startup.c main.c simpleserial.c cipher.c masks_$(RNG).c boards/$(BOARD)/board.c \
	$(addprefix cores/,$(CORE_FILES)))
SCRIPTS := $(HERE)/boards/$(BOARD)/memory.ld $(HERE)/sections.ld
COMPILE := $(CROSS)gcc $(CPU) -std=c11 -ffreestanding -Wall -Wextra -Wconversion \
	-ffunction-sections -fdata-sections -DBOARD_POOL_WORDS=$(POOL_WORDS) $(CFLAGS) -I$(HERE) -I$(KERNEL) \
	$(SOURCES) $(KERNEL)/aes128.c $(KERNEL)/aes128_kernel.S \
	-nostdlib -Wl,--gc-sections $(addprefix -T ,$(KERNEL)/kernel_facts.ld $(SCRIPTS))

.PHONY: all always
.DELETE_ON_ERROR:

all: $(BUILD)/firmware.hex

$(BUILD)/firmware.hex: $(BUILD)/firmware.elf
	$(CROSS)objcopy -O ihex $< $@

$(BUILD)/firmware.elf: $(SOURCES) $(SCRIPTS) $(wildcard $(HERE)/*.h) $(KERNEL)/kernel_facts.h $(BUILD)/firmware.settings
	$(COMPILE) -o $@
	$(CROSS)size $@

# This header is written last, and stands for all files of the kernel.
$(KERNEL)/kernel_facts.h: $(HERE)/kernel_facts.py $(BUILD)/kernel.settings
	$(MASKC) compile aes128 $(KERNEL_OPTIONS) -o $(KERNEL)
	$(PYTHON) $< $(KERNEL)

# A file of settings is written only when they change, so that just what they affect is made again.
record = @mkdir -p $(@D); echo '$(1)' | cmp -s - $@ || echo '$(1)' > $@

$(BUILD)/kernel.settings: always
	$(call record,$(KERNEL_OPTIONS))

$(BUILD)/firmware.settings: always
	$(call record,$(COMPILE))
