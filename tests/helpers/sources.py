"""Circuits that several tests use."""

SIMON = """
// Simon64 with 6 rounds and no key schedule.
const ROUNDS = 6;
const RC: u32[ROUNDS] = [0x9e3779b9, 0x3c6ef372, 0xdaa66d2b, 0x78dde6e4, 0x1715609d, 0xb54cda56];

fn f(x: u32) -> u32 {
    return ((x <<< 1) & (x <<< 8)) ^ (x <<< 2);
}

export fn encrypt(secret key: u32[4], secret plaintext: u32[2]) -> (ciphertext: u32[2]) {
    let l = plaintext[0];
    let r = plaintext[1];
    for i in 0..ROUNDS {
        let t = r ^ f(l) ^ key[i % 4] ^ RC[i];
        r = l;
        l = t;
    }
    ciphertext = [l, r];
}

test encrypt(key = "000102030405060708090a0b0c0d0e0f", plaintext = "0011223344556677")
    -> (ciphertext = "db2176a68f8fe30d");
"""


def long_simon(rounds):
    return SIMON.replace("0..ROUNDS", f"0..{rounds}").replace("RC[i]", "i")


def function(body, inputs="x y z", width=8, results=1):
    """An export `f` of secret words; an input named `p` is public. Its output is the array `o`."""
    ports = (f"{'public' if name == 'p' else 'secret'} {name}: u{width}" for name in inputs.split())
    return f"export fn f({', '.join(ports)}) -> (o: u{width}[{results}]) {{\n{body}\n}}"


def outputs(*expressions, inputs="x y z", width=8):
    """Expression i is on line i + 2."""
    body = "\n".join(f"o[{i}] = {expression};" for i, expression in enumerate(expressions))
    return function(body, inputs, width, len(expressions))


def sboxes(width):
    """AES S-boxes on bit planes of this width."""
    ports = f"(secret x: u{width}[8]) -> (o: u{width}[8])"
    return f'import sub_planes from "aes_sbox";\nexport fn f{ports} {{ o = sub_planes(x); }}'


def product_in_gf4(width):
    """Three ANDs that leave two sums."""
    body = "let low = a & c;\no = [low ^ b & e, low ^ (a ^ b) & (c ^ e)];"
    return function(body, "a b c e", width, results=2)
