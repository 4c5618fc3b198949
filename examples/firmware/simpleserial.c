/*
 * A request is command, subcommand, length, data and CRC; a reply has no subcommand. On the line,
 * a zero goes before these, each zero is replaced by the distance to the next (COBS), and a zero
 * ends the frame.
 */
#include "simpleserial.h"

#include "board.h"
#include "polling.h"

enum { AT_COMMAND = 1, AT_SUBCOMMAND, AT_LENGTH, AT_DATA, OVERHEAD };
enum { LONGEST_FRAME = OVERHEAD + SIMPLESERIAL_MOST_DATA };

static uint8_t crc(const uint8_t *bytes, size_t length)
{
    unsigned sum = 0;
    while (length-- != 0) {
        sum ^= *bytes++;
        for (int bit = 0; bit < 8; bit++)
            sum = sum << 1 ^ (sum >> 7) * 0x14d;
    }
    return (uint8_t)sum;
}

/* Reads up to the next zero, and keeps as much as fits. */
static status_t receive_frame(uint8_t frame[LONGEST_FRAME], size_t *size)
{
    status_t status = STATUS_OK;
    uint8_t byte;
    while (!byte_in_time(board_receive, &byte)) {}
    for (*size = 0; byte != 0;) {
        if (*size < LONGEST_FRAME)
            frame[(*size)++] = byte;
        else
            status = STATUS_BAD_LENGTH;
        if (!byte_in_time(board_receive, &byte))
            return STATUS_TIMEOUT;
    }
    return status;
}

/* Puts the zeros back. Returns false if the last distance points past the end. */
static bool unstuff(uint8_t *frame, size_t size)
{
    size_t at = 0;
    while (at < size) {
        size_t distance = frame[at];
        frame[at] = 0;
        at += distance;
    }
    return at == size;
}

status_t simpleserial_receive(request_t *request)
{
    static uint8_t frame[LONGEST_FRAME];
    size_t size;
    status_t status = receive_frame(frame, &size);
    if (status != STATUS_OK)
        return status;
    if (size < OVERHEAD || !unstuff(frame, size))
        return STATUS_STRAY_ZERO;

    size_t length = frame[AT_LENGTH];
    if (length > SIMPLESERIAL_MOST_DATA || size > OVERHEAD + length)
        return STATUS_BAD_LENGTH;
    if (size < OVERHEAD + length)
        return STATUS_STRAY_ZERO;
    if (crc(frame + AT_COMMAND, size - 2) != frame[size - 1])
        return STATUS_BAD_CRC;

    request->command = frame[AT_COMMAND];
    request->subcommand = frame[AT_SUBCOMMAND];
    request->length = length;
    request->data = frame + AT_DATA;
    return STATUS_OK;
}

void simpleserial_send(uint8_t command, const uint8_t *data, size_t length)
{
    static uint8_t frame[LONGEST_FRAME];
    size_t size = 0;
    frame[size++] = 0;
    frame[size++] = command;
    frame[size++] = (uint8_t)length;
    for (size_t index = 0; index < length; index++)
        frame[size++] = data[index];
    frame[size] = crc(frame + AT_COMMAND, size - 1);
    size++;

    for (size_t next_zero = size, at = size; at-- != 0;)
        if (frame[at] == 0) {
            frame[at] = (uint8_t)(next_zero - at);
            next_zero = at;
        }
    for (size_t at = 0; at < size; at++)
        board_send(frame[at]);
    board_send(0);
}
