// The S-box of Fantomas (Grosso, Leurent, Standaert and Varici 2014) in 11 ANDs.
//
// It is made of a 5-bit and a 3-bit S-box, and updates its rows in place.

fn s5<W>(w: u<W>[5]) -> (w: u<W>[5]) {
    w[2] ^= w[0] & w[1];
    w[1] ^= w[2];
    w[3] ^= w[0] & w[4];
    w[2] ^= w[3];
    w[0] ^= w[1] & w[3];
    w[4] ^= w[1];
    w[1] ^= w[2] & w[4];
    w[1] ^= w[0];
}

fn inv_s5<W>(w: u<W>[5]) -> (w: u<W>[5]) {
    w[1] ^= w[0];
    w[1] ^= w[2] & w[4];
    w[4] ^= w[1];
    w[0] ^= w[1] & w[3];
    w[2] ^= w[3];
    w[3] ^= w[0] & w[4];
    w[1] ^= w[2];
    w[2] ^= w[0] & w[1];
}

// Its own inverse.
fn s3<W>(w: u<W>[3]) -> (w: u<W>[3]) {
    let (a, b, c) = (w[0], w[1], w[2]);
    w[0] ^= ~b & c;
    w[1] ^= ~c & a;
    w[2] ^= ~a & b;
}

// W S-boxes at once: w[j] holds bit j of each.
fn sub_rows<W>(w: u<W>[8]) -> (w: u<W>[8]) {
    w[0..5] = s5(w[0..5]);
    w[0..3] ^= w[5..8];
    w[3..5] = ~w[3..5];
    w[5..8] = s3(w[5..8]);
    w[5..8] ^= w[0..3];
    w[0..5] = s5(w[0..5]);
}

fn inv_sub_rows<W>(w: u<W>[8]) -> (w: u<W>[8]) {
    w[0..5] = inv_s5(w[0..5]);
    w[5..8] ^= w[0..3];
    w[5..8] = s3(w[5..8]);
    w[3..5] = ~w[3..5];
    w[0..3] ^= w[5..8];
    w[0..5] = inv_s5(w[0..5]);
}

export fn sbox(secret x: u8) -> (y: u8) {
    y = join(sub_rows(split(x, 1)));
}

// Computed from this circuit, which gives the published vectors in fantomas.mc.
test sbox(x = "00") -> (y = "1e");
test sbox(x = "53") -> (y = "e3");
test sbox(x = "ff") -> (y = "38");
