// One AND of two 32-bit secrets, to compare the schemes' multiplications.
export fn multiply(secret a: u32, secret b: u32) -> (c: u32) {
    c = a & b;
}

test multiply(a = "00ff0ff0", b = "12345678") -> (c = "00340670");
