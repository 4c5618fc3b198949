"""Print the table of docs/generators.md: AES-128 encryption with `--rng stm32f4`."""

import maskc

PERIODS = (20, 80, 140)
BUILDS = (
    {"shares": 2, "blocks": 2},
    {"shares": 4, "blocks": 2},
    {"shares": 4, "blocks": 2, "harden": "none"},
    {"scheme": "gpss", "shares": 8, "harden": "none"},
    {"scheme": "bdf", "shares": 32, "refresh": "every", "harden": "none"},
)

if __name__ == "__main__":
    aes = maskc.load("aes128")
    paces = (f"A word every {period}" for period in PERIODS)
    print("| Options | Words a call | Always ready |", " | ".join(paces), "|")
    print("|---|" + "--:|" * (2 + len(PERIODS)))
    for options in BUILDS:
        build = maskc.compile(aes, maskc.Options(rng="stm32f4", **options))
        words = build.report["exports"]["encrypt"]["random_bytes"] // 4
        figures = (words, *(build.paced_cycles("encrypt", period) for period in (0, *PERIODS)))
        label = " ".join(f"--{option} {value}" for option, value in options.items())
        print(f"| `{label}` |", " | ".join(f"{figure:,}" for figure in figures), "|", flush=True)
