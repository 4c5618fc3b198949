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
