// HMAC (FIPS 198-1) calls the circuit's compression function itself. The state is its message block.

import STATE from "primitive";

// A digest, as the start of the next message, or as a tag.
export fn to_block(secret chain: u256) -> (state: u<STATE>) {
    state = resize(chain, STATE);
}
