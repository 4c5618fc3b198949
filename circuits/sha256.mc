// The compression function of SHA-256 (FIPS 180-4, section 6.2.2). Words are big-endian, so the
// state after the last block is the digest.

const INITIAL: u32[8] = [
    0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19,
];
const K: u32[64] = [
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
];

fn to_words<N>(bytes: u8[N]) -> u32[N / 4] {
    return reverse(split(join(reverse(bytes)), 32));
}

fn to_bytes<N>(words: u32[N]) -> u8[4 * N] {
    return reverse(split(join(reverse(words)), 8));
}

fn compression(hash: u32[8], message: u32[16]) -> u32[8] {
    // Copies lie in registers as the later words do, so the first turns share the others' code.
    (hash, message) = (hash ^ [0; 8], message ^ [0; 16]);
    let w: u32[64];
    w[0..16] = message;
    for t in 16..64 {
        let s0 = (w[t - 15] >>> 7) ^ (w[t - 15] >>> 18) ^ (w[t - 15] >> 3);
        let s1 = (w[t - 2] >>> 17) ^ (w[t - 2] >>> 19) ^ (w[t - 2] >> 10);
        w[t] = s1 + w[t - 7] + s0 + w[t - 16];
    }
    let (a, b, c, d) = (hash[0], hash[1], hash[2], hash[3]);
    let (e, f, g, h) = (hash[4], hash[5], hash[6], hash[7]);
    for t in 0..64 {
        let choice = (e & f) ^ (~e & g);
        let majority = (a & b) ^ (a & c) ^ (b & c);
        let t1 = h + ((e >>> 6) ^ (e >>> 11) ^ (e >>> 25)) + choice + K[t] + w[t];
        let t2 = ((a >>> 2) ^ (a >>> 13) ^ (a >>> 22)) + majority;
        (a, b, c, d, e, f, g, h) = (t1 + t2, a, b, c, d + t1, e, f, g);
    }
    return hash + [a, b, c, d, e, f, g, h];
}

export fn compress(secret state: u8[32], secret block: u8[64]) -> (state: u8[32]) {
    state = to_bytes(compression(to_words(state), to_words(block)));
}

// The one padded block of "abc", from NIST's examples.
test compress(
    state = "6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19",
    block = "
        61626380000000000000000000000000 00000000000000000000000000000000
        00000000000000000000000000000000 00000000000000000000000000000018",
) -> (state = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
