// GHASH (NIST SP 800-38D, section 6.4), with H, its powers and the running hash masked.
//
// The blocks are public, so their products with powers of H need no gadget. A run of them takes
// one masked product, which carries the hash over the run, and one reduction.

field gf128 = 1 << 128 | 0x87;

const STRIDE = 8;

// 6.3: the top bit of a block's first byte is the coefficient of x^0.
fn to_field(bytes: u8[16]) -> gf128 {
    return join(transpose(reverse(transpose(bytes))));
}

fn to_block(element: gf128) -> u8[16] {
    return transpose(reverse(transpose(split(element, 8))));
}

fn square(x: gf128) -> gf128 {
    return x ** 2;
}

// powers[k] is H^(k + 1).
export fn expand(secret h: u8[16]) -> (powers: gf128[STRIDE]) {
    powers[0] = to_field(h);
    for k in 1..STRIDE {
        if k % 2 == 1 {
            powers[k] = square(powers[k / 2]);
        } else {
            powers[k] = powers[0] * powers[k - 1];
        }
    }
}

export fn absorb(secret hash: u8[16], secret powers: gf128[STRIDE], public blocks: u8[STRIDE][16])
    -> (hash: u8[16])
{
    let sum = to_field(split(join(hash) ^ join(blocks[0]), 8)) * powers[STRIDE - 1];
    for k in 1..STRIDE {
        sum += powers[STRIDE - 1 - k] * to_field(blocks[k]);
    }
    hash = to_block(sum);
}

export fn absorb_one(secret hash: u8[16], secret powers: gf128[STRIDE], public block: u8[16])
    -> (hash: u8[16])
{
    hash = to_block(to_field(split(join(hash) ^ join(block), 8)) * powers[0]);
}

// McGrew and Viega 2005, test case 2. The powers of its H were computed for this test.
test expand(h = "66e94bd4ef8a2c3b884cfa59ca342b2e") -> (powers = "
    6697d22bf75134dc11325f9a532cd474 a59609d82d8d9160afa0b924623a09b2
    4552cf818689be3e59070be4a3bf8953 53a2379d257a13454f6a87f844601c4d
    b951b1f18d69115a7c43b48da11b4a75 6ec2e71b0e7371e4a49e493030a4eef0
    7c31337a7e54545c1e21cf0e9a71f1ee 164ed00bf4cfb04b4a7c4c79bfaf2649");
test absorb_one(h = "66e94bd4ef8a2c3b884cfa59ca342b2e",
    hash = "00000000000000000000000000000000", block = "0388dace60b6a392f328c2b971b2fe78")
    -> (hash = "5e2ec746917062882c85b0685353deb7");
test absorb(h = "66e94bd4ef8a2c3b884cfa59ca342b2e",
    hash = "00000000000000000000000000000000", blocks = "
    00000000000000000000000000000000 00000000000000000000000000000000
    00000000000000000000000000000000 00000000000000000000000000000000
    00000000000000000000000000000000 00000000000000000000000000000000
    0388dace60b6a392f328c2b971b2fe78 00000000000000000000000000000080")
    -> (hash = "f38cbb1ad69223dcc3457ae5b6b0f885");
