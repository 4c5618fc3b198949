// All of GCM (NIST SP 800-38D) that depends on H, but for the block cipher, for a GCM of your own.
//
// It is one circuit, so that one refresh analysis sees every way from one export to another.

import gf128, STRIDE, expand as powers_of, absorb as after_run, absorb_one as after_block
    from "ghash";

// How many blocks the cipher takes at once. `encrypted` is its whole output, of which the first
// block counts: H for `expand`, and the encrypted J0 for the tags.
const BLOCKS = 1;

export fn expand(secret encrypted: u8[BLOCKS][16]) -> (powers: gf128[STRIDE]) {
    powers = powers_of(encrypted[0]);
}

export fn absorb(secret hash: u8[16], secret powers: gf128[STRIDE], public blocks: u8[STRIDE][16])
    -> (hash: u8[16])
{
    hash = after_run(hash, powers, blocks);
}

export fn absorb_one(secret hash: u8[16], secret powers: gf128[STRIDE], public block: u8[16])
    -> (hash: u8[16])
{
    hash = after_block(hash, powers, block);
}

// Modulo 2^32, with Kogge and Stone's carries: each step doubles the span of bits that it covers.
fn add(a: u32, b: u32) -> u32 {
    let generates = a & b;
    let propagates = a ^ b;
    for step in 0..5 {
        generates ^= propagates & generates << (1 << step);
        propagates &= propagates << (1 << step);
    }
    return a ^ b ^ generates << 1;
}

// 6.2: inc32, applied offsets[n] times to the J0 that is the hash of an IV.
export fn count(secret hash: u8[16], public offsets: u32[BLOCKS]) -> (counters: u8[BLOCKS][16]) {
    let first = join(reverse(hash[12..16]));
    for n in 0..BLOCKS {
        counters[n] = concat(hash[0..12], reverse(split(add(first, offsets[n]), 8)));
    }
}

// 7.1, step 6. `kept` has ones in the bytes that are sent, so that the others are never unmasked.
export fn make_tag(secret hash: u8[16], secret encrypted: u8[BLOCKS][16], public kept: u8[16])
    -> (tag: u8[16])
{
    tag = split((join(hash) ^ join(encrypted[0])) & join(kept), 8);
}

// 7.2, step 8. Unmasking more than this one bit would tell a forger how near a guess was.
export fn check_tag(secret hash: u8[16], secret encrypted: u8[BLOCKS][16], public kept: u8[16],
    public received: u8[16]) -> (valid: u1)
{
    let agrees = ~(join(make_tag(hash, encrypted, kept)) ^ join(received) & join(kept));
    for step in 0..7 {
        agrees &= agrees >> (64 >> step);
    }
    valid = agrees[0..1];
}

// McGrew and Viega 2005, test case 2. The powers of its H were computed for this test.
test expand(encrypted = "66e94bd4ef8a2c3b884cfa59ca342b2e") -> (powers = "
    6697d22bf75134dc11325f9a532cd474 a59609d82d8d9160afa0b924623a09b2
    4552cf818689be3e59070be4a3bf8953 53a2379d257a13454f6a87f844601c4d
    b951b1f18d69115a7c43b48da11b4a75 6ec2e71b0e7371e4a49e493030a4eef0
    7c31337a7e54545c1e21cf0e9a71f1ee 164ed00bf4cfb04b4a7c4c79bfaf2649");
test absorb_one(encrypted = "66e94bd4ef8a2c3b884cfa59ca342b2e",
    hash = "00000000000000000000000000000000", block = "0388dace60b6a392f328c2b971b2fe78")
    -> (hash = "5e2ec746917062882c85b0685353deb7");
test absorb(encrypted = "66e94bd4ef8a2c3b884cfa59ca342b2e",
    hash = "00000000000000000000000000000000", blocks = "
    00000000000000000000000000000000 00000000000000000000000000000000
    00000000000000000000000000000000 00000000000000000000000000000000
    00000000000000000000000000000000 00000000000000000000000000000000
    0388dace60b6a392f328c2b971b2fe78 00000000000000000000000000000080")
    -> (hash = "f38cbb1ad69223dcc3457ae5b6b0f885");
test make_tag(hash = "f38cbb1ad69223dcc3457ae5b6b0f885",
    encrypted = "58e2fccefa7e3061367f1d57a4e7455a", kept = "ffffffffffffffffffffffff00000000")
    -> (tag = "ab6e47d42cec13bdf53a67b200000000");
test check_tag(hash = "f38cbb1ad69223dcc3457ae5b6b0f885",
    encrypted = "58e2fccefa7e3061367f1d57a4e7455a", kept = "ffffffffffffffffffffffffffffffff",
    received = "ab6e47d42cec13bdf53a67b21257bddf") -> (valid = "01");

// The last bit of that tag is wrong; and a carry stops after 32 bits.
test check_tag(hash = "f38cbb1ad69223dcc3457ae5b6b0f885",
    encrypted = "58e2fccefa7e3061367f1d57a4e7455a", kept = "ffffffffffffffffffffffffffffffff",
    received = "ab6e47d42cec13bdf53a67b21257bd5f") -> (valid = "00");
test count(hash = "000102030405060708090afffffffffe", offsets = "03000000")
    -> (counters = "000102030405060708090aff00000001");
