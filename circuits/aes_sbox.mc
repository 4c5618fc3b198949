// The AES S-box (FIPS 197, section 5.1.1) in 32 ANDs and 81 XORs.
//
// The equations are Boyar and Peralta's (2010), with the gate numbers and the shorter bottom layer
// of NIST's circuit collection (github.com/usnistgov/Circuits).

// W bytes at once, as bit planes: x[b] holds bit b of every byte.
fn sub_planes<W>(x: u<W>[8]) -> u<W>[8] {
    // The published listing counts from the most significant bit.
    let (x0, x1, x2, x3, x4, x5, x6, x7) = (x[7], x[6], x[5], x[4], x[3], x[2], x[1], x[0]);

    // Top linear layer.
    let t1 = x3 ^ x5;
    let t2 = x0 ^ x6;
    let t3 = x0 ^ x3;
    let t4 = x0 ^ x5;
    let t5 = x1 ^ x2;
    let t6 = t5 ^ x7;
    let t7 = t6 ^ x3;
    let t8 = t2 ^ t1;
    let t9 = t6 ^ x0;
    let t10 = t6 ^ x6;
    let t11 = t10 ^ t4;
    let t12 = x4 ^ t8;
    let t13 = t12 ^ x5;
    let t14 = t12 ^ x1;
    let t15 = t13 ^ x7;
    let t16 = t13 ^ t5;
    let t17 = t14 ^ t3;
    let t18 = x7 ^ t17;
    let t19 = t16 ^ t17;
    let t20 = t16 ^ t4;
    let t21 = t5 ^ t17;
    let t22 = t2 ^ t21;
    let t23 = x0 ^ t21;

    // Inversion in GF(2^8): all 32 ANDs.
    let t24 = t8 & t13;
    let t25 = t11 & t15;
    let t26 = t25 ^ t24;
    let t27 = t7 & x7;
    let t28 = t27 ^ t24;
    let t29 = t2 & t21;
    let t30 = t10 & t6;
    let t31 = t30 ^ t29;
    let t32 = t9 & t18;
    let t33 = t32 ^ t29;
    let t34 = t3 & t17;
    let t35 = t1 & t19;
    let t36 = t35 ^ t34;
    let t37 = t4 & t16;
    let t38 = t37 ^ t34;
    let t39 = t26 ^ t36;
    let t40 = t28 ^ t38;
    let t41 = t31 ^ t36;
    let t42 = t33 ^ t38;
    let t43 = t39 ^ t14;
    let t44 = t40 ^ t20;
    let t45 = t41 ^ t22;
    let t46 = t42 ^ t23;
    let t47 = t43 ^ t44;
    let t48 = t43 & t45;
    let t49 = t46 ^ t48;
    let t50 = t47 & t49;
    let t51 = t50 ^ t44;
    let t52 = t45 ^ t46;
    let t53 = t44 ^ t48;
    let t54 = t53 & t52;
    let t55 = t54 ^ t46;
    let t56 = t45 ^ t55;
    let t57 = t49 ^ t55;
    let t58 = t46 & t57;
    let t59 = t58 ^ t56;
    let t60 = t49 ^ t58;
    let t61 = t51 & t60;
    let t62 = t47 ^ t61;
    let t63 = t62 ^ t59;
    let t64 = t51 ^ t55;
    let t65 = t51 ^ t62;
    let t66 = t55 ^ t59;
    let t67 = t64 ^ t63;
    let t68 = t66 & t13;
    let t69 = t59 & t15;
    let t70 = t55 & x7;
    let t71 = t65 & t21;
    let t72 = t62 & t6;
    let t73 = t51 & t18;
    let t74 = t64 & t17;
    let t75 = t67 & t19;
    let t76 = t63 & t16;
    let t77 = t66 & t8;
    let t78 = t59 & t11;
    let t79 = t55 & t7;
    let t80 = t65 & t2;
    let t81 = t62 & t10;
    let t82 = t51 & t9;
    let t83 = t64 & t3;
    let t84 = t67 & t1;
    let t85 = t63 & t4;

    // Bottom linear layer, with the affine map.
    let t86 = t83 ^ t84;
    let t87 = t78 ^ t86;
    let t88 = t77 ^ t87;
    let t89 = t68 ^ t70;
    let t90 = t69 ^ t68;
    let t91 = t71 ^ t72;
    let t92 = t80 ^ t89;
    let t93 = t75 ^ t91;
    let t94 = t76 ^ t92;
    let t95 = t93 ^ t94;
    let t96 = t91 ^ t90;
    let t97 = t71 ^ t73;
    let t98 = t81 ^ t86;
    let t99 = t89 ^ t97;
    let s3 = t88 ^ t96;
    let t100 = t74 ^ t93;
    let t101 = t82 ^ t95;
    let t102 = t98 ^ t99;
    let s7 = ~(t80 ^ t102);
    let t103 = t83 ^ t100;
    let t104 = t87 ^ t79;
    let s0 = t88 ^ t100;
    let s6 = ~(t95 ^ t102);
    let s4 = t99 ^ s3;
    let s1 = ~(s3 ^ t100);
    let t105 = t101 ^ t103;
    let s2 = ~(t105 ^ t85);
    let s5 = t104 ^ t101;

    return [s7, s6, s5, s4, s3, s2, s1, s0];
}

// Undoes the affine map of FIPS 197, equation 5.1.
fn inv_affine<W>(y: u<W>[8]) -> (x: u<W>[8]) {
    for i in 0..8 {
        x[i] = y[(i + 2) % 8] ^ y[(i + 5) % 8] ^ y[(i + 7) % 8];
        if (0x05 >> i) & 1 {
            x[i] = ~x[i];
        }
    }
}

// The S-box is an inversion followed by the affine map, so its inverse needs no further AND.
fn inv_sub_planes<W>(y: u<W>[8]) -> u<W>[8] {
    return inv_affine(sub_planes(inv_affine(y)));
}

export fn sbox(secret x: u8) -> (y: u8) {
    y = join(sub_planes(split(x, 1)));
}

// From FIPS 197, figure 7.
test sbox(x = "00") -> (y = "63");
test sbox(x = "01") -> (y = "7c");
test sbox(x = "53") -> (y = "ed");
test sbox(x = "ff") -> (y = "16");
