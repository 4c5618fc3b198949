/* Where masks come from: masks_stream.c or masks_stm32f4.c, after the kernel's `--rng`. */
#ifndef MASKS_H
#define MASKS_H

#include <stdbool.h>

#include "maskc.h"
#include "status.h"

enum { MASKS_SEED_BYTES = 32 };

/* Masks are on afterwards, and no seed of the host's is left. */
void masks_reset(void);

status_t masks_seed(const uint8_t seed[MASKS_SEED_BYTES]);

status_t masks_switch(bool on);
bool masks_are_on(void);

/* The source for one command. Returns NULL if there is none. */
maskc_rng *masks_open(void);

/* Makes the words of one encryption, or as many of them as fit in memory. */
bool masks_make_ahead(void);
bool masks_are_all_made_ahead(void);

/* To be called when a function has failed on the source. */
void masks_recover(void);

#endif
