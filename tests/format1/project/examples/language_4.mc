const CHI = [0, 3, 6, 1, 5, 4, 2, 7];

fn chi<W>(x: u<W>[3]) -> (y: u<W>[3]) {
    for i in 0..3 {
        y[i] = x[i] ^ ~x[(i + 1) % 3] & x[(i + 2) % 3];
    }
}

assert chi<1> == CHI;

export fn rows(secret x: u8[3]) -> (y: u8[3]) {
    y = chi(x);
}

test rows(x = "aaccf0") -> (y = "9ac6b4");
