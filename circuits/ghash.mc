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

// The first step of test case 2 in McGrew and Viega's specification of GCM.
test absorb_one(
    h = "66e94bd4ef8a2c3b884cfa59ca342b2e",
    hash = "00000000000000000000000000000000",
    block = "0388dace60b6a392f328c2b971b2fe78",
) -> (hash = "5e2ec746917062882c85b0685353deb7");
