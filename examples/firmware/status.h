/* The byte in an acknowledgement. */
#ifndef STATUS_H
#define STATUS_H

typedef enum {
    STATUS_OK = 0,
    STATUS_BAD_COMMAND = 1,
    STATUS_BAD_CRC = 2,
    STATUS_TIMEOUT = 3,
    STATUS_BAD_LENGTH = 4,
    STATUS_STRAY_ZERO = 5,
    /* SimpleSerial keeps the values below for itself. */
    STATUS_NO_RANDOMNESS = 0x10,
    STATUS_NO_KEY = 0x11,
    STATUS_UNSUPPORTED = 0x12,
    STATUS_OUT_OF_ORDER = 0x13
} status_t;

#endif
