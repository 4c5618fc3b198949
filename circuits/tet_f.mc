// The function F of TET (Agosta et al. 2016), reconstructed. Its output is biased.
//
//! note: TET is reconstructed from the prose of Agosta et al. 2016, and no published vector or
//!   code was found to check it against.
//! note: TET's function F is measurably biased: an output bit is 1 a quarter of the time, so T
//!   hides a cipher's input and output only in part. It is no substitute for masking the cipher.

// The paper gives these amounts. Their order, and that rotations go left, are maskc's choice.
const RHO = [1, 3, 53];

fn mix_key(key: u64[3], x: u64) -> (x: u64) {
    for i in 0..3 {
        x ^= key[i];
        x &= x <<< RHO[i];
    }
}

// Each bit becomes the sum of 32 neighbours.
fn diffuse(x: u64) -> (x: u64) {
    for i in 0..5 {
        x ^= x <<< (1 << i);
    }
}

export fn f(secret key: u64[3], secret x: u64) -> (y: u64) {
    let spread = diffuse(mix_key(key, x));
    y = spread & (spread <<< 31);
}

// Computed from this reconstruction.
test f(key = "0001020304050607 08090a0b0c0d0e0f 1011121314151617", x = "0011223344556677")
    -> (y = "00f8010e00f8010e");
test f(key = "ba941bf015ff067b ce89ed08df386add 2859f43f6322e3b5", x = "21fac866b6b9e72a")
    -> (y = "2422801090084002");
