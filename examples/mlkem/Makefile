# `make` builds $(OUT)/demo.elf, and `make run` gives it $(INPUT) in QEMU.
HERE := $(patsubst %/,%,$(dir $(lastword $(MAKEFILE_LIST))))

TARGET = cortex-m4
SHARES = 2
INPUT = $(HERE)/input.hex
BUILD = $(HERE)/../../build/mlkem
MASKC = maskc
CFLAGS = -O2 -g

ifeq ($(TARGET),cortex-m4)
COMPILE = arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb --specs=rdimon.specs \
	-Wl,--section-start=.vectors=0,--undefined=vectors
QEMU = qemu-system-arm -M mps2-an386 -display none -serial none -monitor none -semihosting -kernel
else ifeq ($(TARGET),neon)
COMPILE = arm-linux-gnueabihf-gcc -mfpu=neon -static
QEMU = qemu-arm
else ifeq ($(TARGET),neon64)
COMPILE = aarch64-linux-gnu-gcc -static
QEMU = qemu-aarch64
else
$(error TARGET must be cortex-m4, neon or neon64)
endif

# A folder for each choice, so that no file of another is ever linked.
OUT := $(BUILD)/$(TARGET)-$(SHARES)
GENERATE = $(MASKC) compile --target $(TARGET) -o $(OUT)
GENERATED := $(addprefix $(OUT)/,mlkem.h keccak.h plain.h kem_shares.h)

.PHONY: all run
.DELETE_ON_ERROR:
.NOTPARALLEL: # the three builds write the same common headers

all: $(OUT)/demo.elf

run: $(OUT)/demo.elf
	$(QEMU) $< < $(INPUT)

# No -flto: it could merge the work on two shares.
$(OUT)/demo.elf: $(wildcard $(HERE)/*.[ch]) $(GENERATED)
	$(COMPILE) -std=c11 -Wall -Wextra -Wconversion -ffunction-sections -fdata-sections $(CFLAGS) \
		-I$(OUT) $(HERE)/*.c $(OUT)/*.c $(OUT)/*.S -Wl,--gc-sections -o $@

$(OUT)/mlkem.h:
	$(GENERATE) mlkem --shares $(SHARES)

$(OUT)/keccak.h:
	$(GENERATE) keccak --shares $(SHARES) --mode sha3_512 --mode shake256

$(OUT)/plain.h:
	$(GENERATE) keccak --shares 1 --mode sha3_256 --mode shake128 --name plain

$(OUT)/kem_shares.h: $(OUT)/mlkem.h
	echo '#define KEM_SHARES $(SHARES)' > $@
