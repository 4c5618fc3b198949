// The parts of ML-KEM (FIPS 203) that are not linear modulo Q, besides its hashes.
// A polynomial has arithmetic shares, so the NTT can run on each share alone.

const Q = 3329;

// ByteEncode1(Compress1(poly)).
export fn to_message(secret poly: mod<Q>[256]) -> (message: u8[32]) {
    message = split(join(compress(poly, 1)), 8);
}

// Decompress1(ByteDecode1(message)).
export fn from_message(secret message: u8[32]) -> (poly: mod<Q>[256]) {
    let planes = [resize(0, 256); 11];
    for bit in 0..11 {
        if (Q + 1) / 2 >> bit & 1 {
            planes[bit] = join(message);
        }
    }
    poly = to_mod<Q>(transpose(planes));
}

fn full_adder<W>(a: u<W>, b: u<W>, c: u<W>) -> (sum: u<W>, carry: u<W>) {
    let half = a ^ b;
    return (half ^ c, a ^ half & (a ^ c));
}

// SamplePolyCBD. A bit that is subtracted counts as its inverse, less 1.
export fn noise(secret coins: u8[128]) -> (poly: mod<Q>[256]) {
    let bits = transpose(split(join(coins), 4));
    let (ones, twos) = full_adder(bits[0], bits[1], ~bits[2]);
    let carry = ones & ~bits[3];
    poly = to_mod<Q>(transpose([ones ^ ~bits[3], twos ^ carry, twos & carry])) - 2;
}

export fn noise3(secret coins3: u8[192]) -> (poly: mod<Q>[256]) {
    let bits = transpose(split(join(coins3), 6));
    let (a, twice_a) = full_adder(bits[0], bits[1], bits[2]);
    let (b, twice_b) = full_adder(~bits[3], ~bits[4], ~bits[5]);
    let (twos, fours) = full_adder(twice_a, twice_b, a & b);
    poly = to_mod<Q>(transpose([a ^ b, twos, fours])) - 3;
}

// Clears a bit of `same` unless these coefficients compress to these bytes. 128 fill any register.
fn match<N, M>(same: u128, poly: mod<Q>[N], bytes: u8[M]) -> (same: u128) {
    const BITS = 8 * M / N;
    let expected = split(join(bytes), BITS);
    for part in 0..N / 128 {
        let ours = transpose(compress(poly[128 * part..128 * part + 128], BITS));
        let theirs = transpose(expected[128 * part..128 * part + 128]);
        for bit in 0..BITS {
            same &= ours[bit] ^ ~theirs[bit];
        }
    }
}

// Only the verdict is revealed: that of any part would be a decryption oracle.
fn compare<N, M>(u: mod<Q>[N], v: mod<Q>[256], ciphertext: u8[M], v_bytes: int) -> u1 {
    let same = match(~resize(0, 128), v, ciphertext[M - v_bytes..M]);
    return reveal(match(same, u, ciphertext[0..M - v_bytes]) == ~0);
}

// Whether (u, v), compressed and encoded, is the ciphertext. `poly` is v.
export fn compare512(secret u512: mod<Q>[512], secret poly: mod<Q>[256], public c512: u8[768])
    -> (equal: u1) {
    equal = compare(u512, poly, c512, 128);
}

export fn compare768(secret u768: mod<Q>[768], secret poly: mod<Q>[256], public c768: u8[1088])
    -> (equal: u1) {
    equal = compare(u768, poly, c768, 128);
}

export fn compare1024(secret u1024: mod<Q>[1024], secret poly: mod<Q>[256], public c1024: u8[1568])
    -> (equal: u1) {
    equal = compare(u1024, poly, c1024, 160);
}

// By way of from_message.
test to_message(message = "0008101820283038404850586068707880889098a0a8b0b8c0c8d0d8e0e8f0f8")
    -> (message = "0008101820283038404850586068707880889098a0a8b0b8c0c8d0d8e0e8f0f8");

// The coins are PRF2 of zeros.
test noise(coins = "
    c03fcc81e73609875b3b98cb941c7806585af7ce3676be1ac5f5ef96dcd52c5ae895509c6aec6c352f90777eff9984d1
    c52d30b34d9fb508a9d15453456a974bf60db638b52a93854626ea269409a32650a61d42a8c61a8a39277ceb26869cd0
    75db2425053a5260edecf33267fde978ee8e44da8aed0c2ff3ba1584825bc7f3")
    -> (poly = "
    0000ff0c00000200ff0cff0c0100000d0100000d00000200000000000100000d0100000001000200000d00000100ff0c
    000d0000ff0c0100000d010000000000000d00000000000001000000000dff0c0000020000000100000d010000000100
    0000ff0c000000000000000d00000000ff0c000d0000000dff0c010000000000000d000d0000000000000000ff0c0000
    00000000ff0c000dff0c000000000200000001000000000001000100000d01000000000000000000000d000d0100000d
    0000ff0c000d01000000020002000100000d000d0000000000000100000d0000000000000100000d000d000002000000
    0000000d00000000010000000100000d00000000000d000000000100000d02000000010000000100020000000000000d
    0000000d000001000000000d00000100000d00000000000002000000000001000000000000000000000d01000100000d
    000d00000000ff0c000001000000000d0000020001000100ff0c01000100000d000001000000000dff0c00000000000d
    000001000100000d000d01000000010000000000000002000100000000000000000d000dff0c000d0200000001000200
    01000000000d00000000000d000d0100000d000d000d000d000d000d0000000d0000000d000d000dff0c000000000100
    020000000000010000000100000d000d0100000d010000000100ff0c02000000");
