// Keccak-f[1600] (FIPS 202), the permutation of SHA-3 and SHAKE.
//
// The standard's lane A[x, y] is a[y][x], so the state's 200 bytes are in the standard's order.

const ROUND_CONSTANTS: u64[24] = [
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a, 0x8000000080008000,
    0x000000000000808b, 0x0000000080000001, 0x8000000080008081, 0x8000000000008009,
    0x000000000000008a, 0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089, 0x8000000000008003,
    0x8000000000008002, 0x8000000000000080, 0x000000000000800a, 0x800000008000000a,
    0x8000000080008081, 0x8000000000008080, 0x0000000080000001, 0x8000000080008008,
];

const ROTATIONS = [
    [ 0,  1, 62, 28, 27],
    [36, 44,  6, 55, 20],
    [ 3, 10, 43, 25, 39],
    [41, 45, 15, 21,  8],
    [18,  2, 61, 56, 14],
];

// Every bit takes in the parities of two columns near it.
fn theta(a: u64[5][5]) -> (a: u64[5][5]) {
    let parity = a[0] ^ a[1] ^ a[2] ^ a[3] ^ a[4];
    for x in 0..5 {
        let d = parity[(x - 1) % 5] ^ (parity[(x + 1) % 5] <<< 1);
        for y in 0..5 {
            a[y][x] ^= d;
        }
    }
}

// Rho rotates each lane, and pi takes it from (x, y) to (y, 2x + 3y).
fn rho_pi(a: u64[5][5]) -> (b: u64[5][5]) {
    for y in 0..5 {
        for x in 0..5 {
            b[(2 * x + 3 * y) % 5][y] = a[y][x] <<< ROTATIONS[y][x];
        }
    }
}

// W S-boxes at once, in 5 ANDs: row[x] holds input x of each.
fn chi<W>(row: u<W>[5]) -> (mixed: u<W>[5]) {
    for x in 0..5 {
        mixed[x] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
    }
}

export fn f1600(secret state: u64[5][5]) -> (state: u64[5][5]) {
    for round in 0..24 {
        state = rho_pi(theta(state));
        for y in 0..5 {
            state[y] = chi(state[y]);
        }
        state[0][0] ^= ROUND_CONSTANTS[round];  // iota
    }
}

// From XKCP's intermediate values (github.com/XKCP/XKCP): the second application to a zero state.
test f1600(state = "
    e7dde140798f25f1 8a47c033f9ccd584 eea95aa61e2698d5 4d49806f304715bd 57d05362054e288b
    d46f8e7f2da497ff c44746a4a0e5fe90 762e19d60cda5b8c 9c05191bf7a630ad 64fc8fd0b75a9330
    35d617233fa95aeb 0321710d26e6a6a9 5f55cfdb167ca581 26c84703cd31b843 9f56a5111a2ff201
    61aed9215a63e505 f270c98cf2febe64 1166c47b95703661 cb0ed04f555a7cb8 c832cf1c8ae83e8c
    14263aae22790c94 e409c5a224f94118 c26504e72635f516 3ba1307fe944f675 49a2ec5c7bfff1ea
") -> (state = "
    3ccb6ef94d955c2d 6db55770d02c336a 6c6bd770128d3d09 94d06955b2d9208a 56f1e7e5994f9c4f
    38fb65daa2b957f9 0daf7512ae3d7785 f710d8c347f2f4fa 59879af7e69e1b1f 25b498ee0fccfee4
    a168ceb9b661ce68 4f978fbac466eade f5b1af6e833dc433 d9db1927045406e0 65128309f0a9f87c
    434717bfa64954fd 404b99d833addd97 74e70b5dfcd5ea48 3cb0b755eec8b8e3 e9429e646e22a091
    7bddbae729310e90 e8cca3fac59e2a20 b63d1c4e4602345b 59104ca4624e9f60 5cbf8f6ad26cd020
");
