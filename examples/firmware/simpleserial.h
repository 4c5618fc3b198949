/* The packets of ChipWhisperer's SimpleSerial v2.1. */
#ifndef SIMPLESERIAL_H
#define SIMPLESERIAL_H

#include <stddef.h>
#include <stdint.h>

#include "status.h"

enum { SIMPLESERIAL_VERSION = 3 /* its number for v2.1 */, SIMPLESERIAL_MOST_DATA = 249 };

typedef struct {
    uint8_t command, subcommand;
    size_t length;
    const uint8_t *data; /* good until the next packet is received */
} request_t;

/* Waits for a packet. Whatever is wrong with one, it is read to its end and gives one status. */
status_t simpleserial_receive(request_t *request);

/* `length` is at most SIMPLESERIAL_MOST_DATA. */
void simpleserial_send(uint8_t command, const uint8_t *data, size_t length);

#endif
