import maskc

inputs = {"key": bytes(range(16)), "plaintext": bytes.fromhex("00112233445566778899aabbccddeeff")}

aes = maskc.load("aes128")
build = maskc.compile(aes, maskc.Options(shares=3))
assert build.report["security"]["order"] == 2
assert maskc.run(build, inputs) == maskc.evaluate(aes, inputs)
build.write("out")
