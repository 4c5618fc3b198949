field gf256 = 0x11b;  // x^8 + x^4 + x^3 + x + 1

export fn cubes(secret x: gf256[4]) -> (y: gf256[4]) {
    y = x * x ** 2 + 1;
}

test cubes(x = "00010203") -> (y = "0100090e");
