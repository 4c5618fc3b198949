/* Ways to read a peripheral that may stay silent, or fail. */
#ifndef POLLING_H
#define POLLING_H

#include "board.h"

/* Polls up to the board's timeout. The timer runs only in here, so that it is not in a trace. */
static inline bool byte_in_time(bool (*poll)(uint8_t *byte), uint8_t *byte)
{
    uint32_t waited = 0;
    bool arrived;
    board_timer_start();
    while (!(arrived = poll(byte)) && waited < board_timeout_milliseconds)
        if (board_timer_ticked())
            waited += BOARD_TICK_MILLISECONDS;
    board_timer_stop();
    return arrived;
}

/* Fills `words` from a generator. Fails on a repeated word, and on 0, which stands for none. */
static inline bool healthy_words(uint32_t (*next_word)(void), uint32_t *words, unsigned count)
{
    uint32_t previous = next_word(); /* the first is only for comparison */
    bool healthy = previous != 0;
    for (unsigned index = 0; healthy && index < count; index++) {
        words[index] = next_word();
        healthy = words[index] != 0 && words[index] != previous;
        previous = words[index];
    }
    return healthy;
}

#endif
